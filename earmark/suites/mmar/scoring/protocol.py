"""How MMAR's items are asked and scored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import PositiveInt

from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.core.records import Settings
from earmark.evaluate.metrics import Metric, sliced_means
from earmark.evaluate.playback import Playback
from earmark.evaluate.protocol import Protocol, numbered
from earmark.evaluate.results import Result, Trial
from earmark.models.judge import Judge
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner
from earmark.report.blocks import Section
from earmark.suites.mmar.scoring.official import explain_match, official_match
from earmark.suites.mmar.scoring.published import PUBLISHED
from earmark.suites.mmar.scoring.reasoning import ReasoningJudge, scoring_points

_SLICES = ("modality", "category", "sub-category")


class MmarOptions(Settings):
    #: Ask for reasoning before the answer, as the reasoning score needs.
    think: bool = False
    ratings: PositiveInt = 5
    judge_tries: PositiveInt = 20
    judge_seed: int | Literal["none"] = 42


class MmarProtocol(Protocol):
    OPTIONS = MmarOptions
    HAS_JUDGE = True
    options: MmarOptions
    _was_judged = False

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        """The options have no letters, because the official rule gives a letter no credit."""
        request = "Reply with the exact text of one option and nothing else."
        if self.options.think:
            request = (
                "First reason from what you hear, between <think> and </think>. After that, give "
                "the exact text of one option and nothing else."
            )
        text = "\n".join([item.question, *(f"- {choice}" for choice in choices), request])
        audio = numbered([playback.original(clip) for clip in item.audio])
        return Prompt((*audio, text), tuple(choices))

    def official_text(self, reply: Reply) -> str:
        """Reasoning that was asked for is submitted in a field of its own."""
        return reply.text if self.options.think else super().official_text(reply)

    def official_score(self, trial: Trial, text: str | None) -> float | None:
        if text is None or trial.answer is None:
            return None
        return float(official_match(text, trial.answer, trial.prompt.choices))

    def explain_official_score(self, result: Result) -> str:
        text, trial = self.official_text(result.reply) if result.reply else "", result.trial
        return explain_match(text, trial.answer or "", trial.prompt.choices)

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        if not any(scoring_points(result.item) for result in results):
            raise InputError(
                f"{self.benchmark.name} has no rubrics, like MMAR's first release. Use "
                "MMAR-meta.jsonl, or build with a `draft` model, or leave out --judge."
            )
        self._was_judged = True
        seed = None if self.options.judge_seed == "none" else self.options.judge_seed
        rater = ReasoningJudge(Judge(judge), self.options.ratings, self.options.judge_tries, seed)

        async def judged(result: Result) -> Result:
            if not scoring_points(result.item):
                return result
            if result.score or result.official_score:
                return await rater.judged(result)
            return replace(result, judged={"reasoning": 0.0})

        return judge.run(judged, results, "Judging the reasoning")

    def metrics(self, results: Sequence[Result]) -> Iterable[Metric]:
        yield from sliced_means("accuracy", "strict", results, lambda r: r.score, _SLICES)
        yield from sliced_means(
            "accuracy", "official", results, lambda r: r.official_score, _SLICES
        )
        if self._was_judged:
            rated = [result for result in results if scoring_points(result.item)]
            yield from sliced_means(
                "reasoning", "strict", rated, lambda r: _reasoning(r, r.score), _SLICES
            )
            yield from sliced_means(
                "reasoning", "official", rated, lambda r: _reasoning(r, r.official_score), _SLICES
            )

    def notes(self, results: Sequence[Result]) -> Iterable[str]:
        cases = {
            "The official scores leave out {} without a reply or an answer": [
                r for r in results if r.official_score is None
            ],
            "The official rule rejects the right option on {}": [
                r for r in results if r.score and r.official_score == 0
            ],
            "The official rule accepts a reply that did not choose the right option on {}": [
                r for r in results if r.official_score and not r.score
            ],
        }
        if self._was_judged:
            cases["The reasoning score leaves out {} without rubrics"] = [
                r for r in results if not scoring_points(r.item)
            ]
            cases[
                "Without thinking_prediction or --option think=true, the judge saw only the "
                "answer on {}"
            ] = [r for r in results if r.remarks and r.reply and not r.reply.thinking]
        for sentence, members in cases.items():
            if members:
                count = counted(len(members), "item")
                yield f"{sentence.format(count)}, such as '{members[0].item.id}'."

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterable[Section]:
        yield PUBLISHED.section(metrics, is_folded=len(results) != PUBLISHED.items)


def _reasoning(result: Result, is_right: float | None) -> float | None:
    """A wrong answer scores 0. A right answer that the judge could not rate is not counted."""
    return result.judged.get("reasoning") if is_right else is_right
