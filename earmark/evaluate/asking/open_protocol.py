"""Open answers beside any protocol, so that no suite has to know about them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, numbered
from earmark.evaluate.scoring import open_answers
from earmark.evaluate.scoring.metrics import Metric, sliced_means, slicing_tags
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.judge import Judge
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner
from earmark.report.blocks import Section

_POINTS_AT_OPTIONS = re.compile(
    r"\b(?:of the (?:following|above)|of these|(?:options?|choices) (?:below|above|given))\b",
    re.IGNORECASE,
)


class WithOpenAnswers(Protocol):
    """Asks and scores the open items itself, and leaves all others to the suite's protocol."""

    HAS_JUDGE = True

    def __init__(self, own: Protocol) -> None:
        super().__init__(own.benchmark, own.options)
        self._own = own
        self._own_judges = own.HAS_JUDGE and any(item.kind != "open" for item in own.benchmark)

    def trials(self, item: Item, playback: Playback) -> Iterable[Trial]:
        if item.kind != "open":
            return self._own.trials(item, playback)
        audio = numbered([playback.original(clip) for clip in item.audio])
        prompt = Prompt((*audio, f"{item.question}\n{open_answers.REQUEST}"))
        return [Trial(item, prompt, item.answer)]

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        return self._own.prompt(item, choices, playback)

    def rotates(self, item: Item) -> bool:
        return self._own.rotates(item)

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        grade = open_answers.grade_open if trial.item.kind == "open" else self._own.grade
        return grade(trial, reply)

    def explain_official_score(self, result: Result) -> str:
        return self._own.explain_official_score(result)

    def prepare_judging(self, judge: Model) -> dict[str, JsonValue]:
        return self._own.prepare_judging(judge) if self._own_judges else {}

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        opened, others = _divided(results)
        work = partial(open_answers.judge_open, judge=Judge(judge))
        judged = iter(judge.run(work, opened, "Judging the open answers"))
        # A suite's judge scores rubrics, so it has nothing to do for items without any.
        has_rubrics = self._own_judges and any(result.item.rubrics for result in others)
        rest = iter(self._own.judge(others, judge) if has_rubrics else others)
        return [next(judged if result.item.kind == "open" else rest) for result in results]

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        opened, others = _divided(results)
        yield from self._own.metrics(others) if others else ()
        tags = slicing_tags(opened)
        for name in (open_answers.EXACT_MATCH, open_answers.TOKEN_F1, open_answers.JUDGED):
            yield from sliced_means(name, "strict", opened, partial(_score, name), tags)

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        opened, others = _divided(results)
        yield from self._own.notes(others) if others else ()
        if not any(open_answers.JUDGED in result.judged for result in opened) and (
            partly := sum(0 < r.judged[open_answers.TOKEN_F1] < 1 for r in opened)
        ):
            yield (
                f"Exact match gives 0 to {counted(partly, 'reply', 'replies')} with some of the "
                "answer's words. To have a model decide which are right, add --judge."
            )

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterable[Section]:
        others = _divided(results)[1]
        return self._own.sections(others, metrics) if others else ()

    def facets(self, result: Result) -> Mapping[str, str]:
        return {} if result.item.kind == "open" else self._own.facets(result)

    def write_files(self, folder: Path, results: Sequence[Result]) -> None:
        if others := _divided(results)[1]:
            self._own.write_files(folder, others)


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


def _divided(results: Sequence[Result]) -> tuple[list[Result], list[Result]]:
    """The results of the open items, and the others."""
    opened = [result for result in results if result.item.kind == "open"]
    return opened, [result for result in results if result.item.kind != "open"]


def _score(name: str, result: Result) -> float | None:
    return result.judged.get(name)
