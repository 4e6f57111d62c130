"""How MMAR's items are asked and scored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import JsonValue, PositiveInt

from earmark.benchmark.item import Item
from earmark.core.errors import InputError
from earmark.core.records import Settings
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.formulas import Mark, item_mean
from earmark.evaluate.scoring.metrics import Metric, sliced_means
from earmark.evaluate.scoring.population import item_count
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.scoring.word_match import WordMatchProtocol
from earmark.models.judge import Judge
from earmark.models.model import Model
from earmark.models.prompt import Reply
from earmark.models.runner import Runner
from earmark.report.blocks import Section
from earmark.suites.mmar.scoring.published import PUBLISHED
from earmark.suites.mmar.scoring.reasoning import ReasoningJudge, scoring_points

_SLICES = ("modality", "category", "sub-category")
_MIXTURES = ("sound-music", "sound-speech", "music-speech", "sound-music-speech")


class MmarOptions(Settings):
    #: Ask for reasoning before the answer, as the reasoning score needs.
    think: bool = False
    ratings: PositiveInt = 5
    judge_tries: PositiveInt = 20
    judge_seed: int | Literal["none"] = 42


class MmarProtocol(WordMatchProtocol):
    SLICES = _SLICES
    OPTIONS = MmarOptions
    HAS_JUDGE = True
    TABLE = SuiteTable(
        by="modality",
        titles={name: name.title() for name in ("sound", "music", "speech")}
        | {f"mix-{name}": name.title() for name in _MIXTURES},
        formulas={"reasoning": item_mean(lambda _, mark: _stored_reasoning(mark))},
        further_metrics={"reasoning"},
    )
    options: MmarOptions
    _was_judged = False

    def request(self) -> str:
        if not self.options.think:
            return super().request()
        return (
            "First reason from what you hear, between <think> and </think>. After that, give "
            "the exact text of one option and nothing else."
        )

    def official_text(self, reply: Reply) -> str:
        """Reasoning that was asked for is submitted in a field of its own."""
        return reply.text if self.options.think else super().official_text(reply)

    def can_judge(self, items: Sequence[Item]) -> bool:
        return any(map(scoring_points, items))

    def prepare_judging(self, judge: Model) -> dict[str, JsonValue]:
        if not self.can_judge(self.benchmark.items):
            raise InputError(
                f"{self.benchmark.name} has no rubrics, like MMAR's first release. Use "
                "MMAR-meta.jsonl, or build with a `draft` model, or leave out --judge."
            )
        return {}

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        self._was_judged = True
        seed = None if self.options.judge_seed == "none" else self.options.judge_seed
        rater = ReasoningJudge(Judge(judge), self.options.ratings, self.options.judge_tries, seed)

        async def judged(result: Result) -> Result:
            if not scoring_points(result.item):
                return result
            if result.score or result.official_score:
                return await rater.judged(result)
            return replace(result, further_scores={"reasoning": 0.0})

        return judge.run(judged, results, "Judging the reasoning")

    def metrics(self, results: Sequence[Result]) -> Iterable[Metric]:
        yield from super().metrics(results)
        if self._was_judged:
            rated = [result for result in results if scoring_points(result.item)]
            yield from sliced_means(
                "reasoning", "strict", rated, lambda r: _reasoning(r, r.score), _SLICES
            )
            yield from sliced_means(
                "reasoning", "official", rated, lambda r: _reasoning(r, r.official_score), _SLICES
            )

    def noted_cases(self, results: Sequence[Result]) -> dict[str, list[Result]]:
        cases = super().noted_cases(results)
        if self._was_judged:
            cases["The reasoning score leaves out {} without rubrics"] = [
                r for r in results if not scoring_points(r.item)
            ]
            cases[
                "Without thinking_prediction or --option think=true, the judge saw only the "
                "answer on {}"
            ] = [r for r in results if _was_rated(r) and r.reply and not r.reply.thinking]
        return cases

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterable[Section]:
        yield PUBLISHED.section(metrics, is_folded=item_count(results) != PUBLISHED.items)


def _was_rated(result: Result) -> bool:
    return bool(result.score or result.official_score) and "reasoning" in result.further_scores


def _reasoning(result: Result, is_right: float | None) -> float | None:
    """A wrong answer scores 0. A right answer that the judge could not rate is not counted."""
    return result.further_scores.get("reasoning") if is_right else is_right


def _stored_reasoning(mark: Mark) -> float | None:
    """The judge also rates an answer that only the other scorer accepts."""
    rating = mark.others.get("reasoning")
    return rating if mark.score or rating is None else 0
