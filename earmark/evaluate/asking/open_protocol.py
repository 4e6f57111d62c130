"""The protocol of questions without options, so that no suite has to know about them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, numbered
from earmark.evaluate.scoring import open_answers
from earmark.evaluate.scoring.metrics import Metric, sliced_means, slicing_tags
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.judge import Judge
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner

_POINTS_AT_OPTIONS = re.compile(
    r"\b(?:of the (?:following|above)|of these|(?:options?|choices) (?:below|above|given))\b",
    re.IGNORECASE,
)


class OpenProtocol(Protocol):
    HAS_JUDGE = True

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        audio = numbered([playback.original(clip) for clip in item.audio])
        return Prompt((*audio, f"{item.question}\n{open_answers.REQUEST}"))

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        return open_answers.grade_open(trial, reply)

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        work = partial(open_answers.judge_open, judge=Judge(judge))
        return judge.run(work, results, "Judging the open answers")

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        tags = slicing_tags(results)
        for name in (open_answers.EXACT_MATCH, open_answers.TOKEN_F1, open_answers.JUDGED):
            yield from sliced_means(name, "strict", results, partial(_score, name), tags)

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        if any(open_answers.JUDGED in result.further_scores for result in results):
            return
        if partly := sum(
            0 < result.further_scores[open_answers.TOKEN_F1] < 1 for result in results
        ):
            yield (
                f"Exact match gives 0 to {counted(partly, 'reply', 'replies')} with some of the "
                "answer's words. To have a model decide which are right, add --judge."
            )


def without_options(benchmark: Benchmark) -> tuple[Benchmark, list[str]]:
    """The benchmark with its multiple-choice items as open ones, and notes on that."""
    if not any(item.kind in ("choice", "open") for item in benchmark):
        raise InputError(f"{benchmark.name} has no options to leave out. Remove answers=open.")
    changed = [item for item in benchmark if item.kind == "choice"]
    if not changed:
        return benchmark, []
    notes = ["The questions were asked without options, so the scores are not the paper's."]
    if ids := [i.id for i in changed if _POINTS_AT_OPTIONS.search(f"{i.question} {i.answer}")]:
        notes.append(
            f"In {counted(len(ids), 'item')}, such as '{ids[0]}', the question or the answer "
            "refers to the options. Such an item may have no clear answer without them."
        )
    items = tuple(
        item.replace(choices=(), answer_kind="open") if item.kind == "choice" else item
        for item in benchmark
    )
    return replace(benchmark, items=items), notes


def _score(name: str, result: Result) -> float | None:
    return result.further_scores.get(name)
