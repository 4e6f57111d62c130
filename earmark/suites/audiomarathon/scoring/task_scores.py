"""Macro-F1 and the mean over tasks, with intervals from resampling each task's groups."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import get_args

import numpy as np

from earmark.core.digests import seeded_random
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.formulas import Floats, Mark, MarkedItem, Tally, over_tasks, ratio
from earmark.evaluate.scoring.metrics import Metric, Slice
from earmark.evaluate.scoring.population import item_count
from earmark.evaluate.scoring.results import AnyScorer, Result, Scorer
from earmark.evaluate.scoring.statistics import estimate_fraction
from earmark.suites.audiomarathon.scoring.published import PAPER_TASKS

_RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 50
# The other tasks' options differ from item to item, so their only classes are the letters.
_TASKS_WITH_CLASSES = {"asc", "mc", "sed", "er", "sd", "sar", "sgr", "count"}
_OFFICIALLY_OVER_EVERY_LETTER = {"scr", "mc"}
_OFFICIALLY_OVER_ANSWERS_ONLY = {"sar"}


@dataclass(frozen=True)
class _TaskScore:
    task: str
    #: The results that the scorer counts.
    results: Sequence[Result]
    is_f1: bool
    #: The score itself, and then that of each resample.
    values: Floats


def task_metrics(results: Sequence[Result]) -> Iterator[Metric]:
    tasks = sorted({result.item.task for result in results})
    by_task = {task: [result for result in results if result.item.task == task] for task in tasks}
    by_scorer = {
        scorer: [_task_score(task, by_task[task], scorer) for task in tasks]
        for scorer in get_args(Scorer)
    }
    for scorer, scores in by_scorer.items():
        f1_scores = [score for score in scores if score.is_f1]
        yield from _mean("macro_f1", scorer, {}, f1_scores)
        for score in f1_scores:
            yield from _mean("macro_f1", scorer, {"task": score.task}, [score])
    for scorer, scores in by_scorer.items():
        yield from _mean("task_mean", scorer, {}, [s for s in scores if s.task in PAPER_TASKS])


def _task_score(task: str, results: Sequence[Result], scorer: Scorer) -> _TaskScore:
    is_f1 = results[0].item.kind == "choice"
    kept = [r for r in results if scorer == "strict" or r.official_score is not None]
    if not kept:
        return _TaskScore(task, kept, is_f1, np.zeros(1 + _RESAMPLES))
    scores = (r.score if scorer == "strict" else r.official_score for r in kept)
    marks = [
        Mark(score, result.trial.prompt.choices, result.trial.answer, result.parsed)
        for score, result in zip(scores, kept, strict=True)
    ]
    counts, value_of, _ = _task_tally(task, marks, scorer)
    values = [value_of(weights @ counts) for weights in _resampled(task, kept)]
    return _TaskScore(task, kept, is_f1, np.concatenate(values))


def _resampled(task: str, results: Sequence[Result]) -> Iterator[Floats]:
    """Blocks of rows that say how often each result counts: first once, and then as drawn."""
    groups, group_of = np.unique([result.item.group for result in results], return_inverse=True)
    generator = np.random.default_rng(seeded_random(0, task).getrandbits(64))
    chances = np.full(len(groups), 1 / len(groups))
    yield np.ones((1, len(results)))
    for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
        drawn = generator.multinomial(len(groups), chances, _RESAMPLES_AT_ONCE)
        yield drawn.astype(float)[:, group_of]


def _task_tally(task: str, marks: Sequence[Mark], scorer: AnyScorer) -> Tally:
    if any(mark.choices and mark.score is not None for mark in marks):
        return _macro_f1(task, marks, scorer)
    return ratio((0, 0) if mark.score is None else (mark.score, 1) for mark in marks)


def _macro_f1(task: str, marks: Sequence[Mark], scorer: AnyScorer) -> Tally:
    by_text = scorer != "official" and task in _TASKS_WITH_CLASSES

    def class_of(option: str | None, mark: Mark) -> Hashable:
        return option if by_text or option not in mark.choices else mark.choices.index(option)

    kept = [mark for mark in marks if mark.score is not None]
    answers = [class_of(mark.answer, mark) for mark in kept]
    chosen = [class_of(mark.chosen, mark) for mark in kept]
    classes: list[Hashable] = list(answers)
    if scorer == "official" and task not in _OFFICIALLY_OVER_ANSWERS_ONLY:
        classes += chosen
    if scorer == "official" and task in _OFFICIALLY_OVER_EVERY_LETTER:
        classes += range(max(len(mark.choices) for mark in kept))
    labels = list(dict.fromkeys(classes))
    is_answer = np.array([[answer == label for label in labels] for answer in answers])
    is_chosen = np.array([[c == label and c is not None for label in labels] for c in chosen])
    is_never_named = ~(is_answer | is_chosen).any(axis=0)
    counts = np.zeros((len(marks), 2 * len(labels)))
    counts[[mark.score is not None for mark in marks]] = np.hstack(
        [is_answer & is_chosen, is_answer.astype(float) + is_chosen]
    )

    def macro_f1(totals: Floats) -> Floats:
        hits, mentions = np.hsplit(totals, 2)
        is_named = mentions > 1e-9
        f1 = 2 * hits / np.where(is_named, mentions, 1)
        # A class that is missing from a resample by accident does not count as failed.
        mean: Floats = f1.sum(axis=1) / np.maximum((is_named | is_never_named).sum(axis=1), 1)
        return mean

    return Tally(counts, macro_f1, np.ones(len(marks)))


def _mean(
    name: str, scorer: Scorer, slice_: Slice, scores: Sequence[_TaskScore]
) -> Iterator[Metric]:
    """All tasks have the same weight. A task in which every reply was dropped counts as 0."""
    if not (results := [result for score in scores for result in score.results]):
        return
    value = fmean(score.values[0] for score in scores)
    low, high = np.quantile(np.mean([s.values[1:] for s in scores], axis=0), [0.025, 0.975])
    if np.isclose(low, high):  # resampling gives no interval for a perfect score or one group
        groups = [result.item.group for result in results]
        _, low, high = estimate_fraction([value] * len(results), groups)
    low, high = min(low, value), max(high, value)
    yield Metric(
        name=name,
        scorer=scorer,
        slice=dict(slice_),
        value=value,
        low=low,
        high=high,
        n=item_count(results),
    )


def _mean_over(tasks: Collection[str], items: Sequence[MarkedItem], scorer: AnyScorer) -> Tally:
    """The protocol asks each item once."""

    def tally_of(members: Sequence[MarkedItem]) -> Tally:
        marks = [item.marks[0] if item.marks else Mark(None) for item in members]
        return _task_tally(members[0].task, marks, scorer)

    return over_tasks(items, tally_of, lambda found: {task: 1 for task in found if task in tasks})


TABLE = SuiteTable(
    titles={task: task.upper() for task in PAPER_TASKS},
    column_metrics=PAPER_TASKS,
    main_metric=lambda tasks: "task_mean" if len(tasks) > 1 and tasks <= {*PAPER_TASKS} else None,
    formulas={
        "task_mean": lambda items, scorer: _mean_over(PAPER_TASKS, items, scorer),
        "macro_f1": lambda items, scorer: _mean_over(
            {item.task for item in items if item.measure == "accuracy"}, items, scorer
        ),
    },
)
