"""The protocol of open answers, numbers, spans and sets, so that no suite has to know them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.evaluate.asking.option_labels import option_labels, without_own_letters
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, choice_prompt, numbered
from earmark.evaluate.scoring import open_answers
from earmark.evaluate.scoring.depth_curves import probe_metrics
from earmark.evaluate.scoring.metrics import Metric, sliced_means, slicing_tags
from earmark.evaluate.scoring.results import Result, Trial
from earmark.evaluate.scoring.value_answers import METRIC_OF_VALUE, grade_value, request_for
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
        if choices:
            return choice_prompt(
                audio, item.question, choices, request_for(item, option_labels(choices))
            )
        request = open_answers.REQUEST if item.kind == "open" else request_for(item)
        return Prompt((*audio, f"{item.question}\n{request}"))

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        grade = open_answers.grade_open if trial.item.kind == "open" else grade_value
        return grade(trial, reply)

    def can_judge(self, items: Sequence[Item]) -> bool:
        return any(item.kind == "open" for item in items)

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        work = partial(open_answers.judge_open, judge=Judge(judge))
        asked = [result for result in results if result.item.kind == "open"]
        judged = iter(judge.run(work, asked, "Judging the open answers"))
        return [next(judged) if result.item.kind == "open" else result for result in results]

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        tags = slicing_tags(results)
        names = (open_answers.EXACT_MATCH, open_answers.TOKEN_F1, open_answers.JUDGED)
        for name in (*names, *METRIC_OF_VALUE.values()):
            yield from sliced_means(name, "strict", results, partial(_score, name), tags)
        yield from probe_metrics(results)

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        if any(open_answers.JUDGED in result.further_scores for result in results):
            return
        if partly := sum(
            0 < result.further_scores.get(open_answers.TOKEN_F1, 0) < 1 for result in results
        ):
            yield (
                f"Exact match gives 0 to {counted(partly, 'reply', 'replies')} with some of the "
                "answer's words. To have a model decide which are right, add --judge."
            )


def without_options(benchmark: Benchmark) -> tuple[Benchmark, list[str]]:
    """The benchmark with its multiple-choice items as open ones, and notes on that."""
    if not any(item.choices or item.answer_kind for item in benchmark):
        raise InputError(f"{benchmark.name} has no options to leave out. Remove answers=open.")
    changed = [item for item in benchmark if item.choices]
    if not changed:
        return benchmark, []
    notes = ["The questions were asked without options, so the scores are not the paper's."]
    if ids := [i.id for i in changed if _POINTS_AT_OPTIONS.search(f"{i.question} {i.answer}")]:
        notes.append(
            f"In {counted(len(ids), 'item')}, such as '{ids[0]}', the question or the answer "
            "refers to the options. Such an item may have no clear answer without them."
        )
    items = tuple(_without_options(item) if item.choices else item for item in benchmark)
    return replace(benchmark, items=items), notes


def _without_options(item: Item) -> Item:
    if item.kind == "set":
        return item.replace(choices=())
    bare = dict(zip(item.choices, without_own_letters(item.choices), strict=True))
    return item.replace(
        choices=(), answer_kind="open", answer=bare.get(item.answer or "", item.answer)
    )


def _score(name: str, result: Result) -> float | None:
    return result.further_scores.get(name)
