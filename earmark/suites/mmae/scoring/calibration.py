"""How often a judge is right about three editors whose right verdicts are known."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.rubrics.rubric import CATEGORIES, CONSISTENCY, NONE_OF_THE_ABOVE
from earmark.core.records import Record
from earmark.core.text import read_own_text
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.scoring.statistics import Estimate, estimate_fraction
from earmark.suites.mmae.scoring.official_files import FILE_NAMES

#: For each editor, whether it passes a procedural rubric of a category. The builder ensures this.
TRUTHS: dict[str, Callable[[str], bool]] = {
    "target": lambda category: True,
    "identity": lambda category: category == CONSISTENCY,
    "noise": lambda category: False,
}
#: The run in which the judge gets no audio.
NO_AUDIO = "no-audio"


class Agreement(Record):
    #: Which verdicts are counted, such as "all" or "identity, Consistency".
    of: str
    rubrics: int
    #: With a 95 % interval, clustered by item.
    rate: Estimate


class Guessed(Record):
    """How the judge does without the audio."""

    rubrics: int
    #: The share of the rubrics for which it chose the right option, with a 95 % interval.
    rate: Estimate
    #: The same share for a random choice among the options other than "None of the above".
    chance: float


class Calibration(Record):
    format_version: int = 1
    benchmark: str
    judge: str
    agreements: tuple[Agreement, ...]
    #: Cohen's kappa: 0 for a judge that does not listen, and 1 for a perfect one.
    kappa: float | None
    #: The number of rubrics on which the judge gave no verdict. No rate includes them.
    unjudged: int
    notes: tuple[str, ...]
    #: None for the judge `signal`, which cannot guess.
    without_audio: Guessed | None = None


class _Case(NamedTuple):
    editor: str
    item: str
    category: str
    should_pass: bool
    passed: bool | None


def calibration_of(benchmark: Benchmark, judge: str, runs: Mapping[str, Run]) -> Calibration:
    """`runs` are those of the editors in TRUTHS, and perhaps NO_AUDIO, by name."""
    every = [case for editor in TRUTHS for case in _cases(benchmark, editor, runs[editor])]
    blind = list(_rows(runs[NO_AUDIO])) if NO_AUDIO in runs else []
    cases = [case for case in every if case.passed is not None]
    groups = {
        "all": cases,
        "should pass": [case for case in cases if case.should_pass],
        "should fail": [case for case in cases if not case.should_pass],
        **{
            f"{editor}, {category}": [
                c for c in cases if (c.editor, c.category) == (editor, category)
            ]
            for editor in TRUTHS
            for category in CATEGORIES
        },
    }
    return Calibration(
        benchmark=benchmark.name,
        judge=judge,
        agreements=tuple(_agreement(name, each) for name, each in groups.items() if each),
        kappa=_kappa(cases),
        unjudged=len(every) - len(cases) + sum(row["score"] is None for row in blind),
        without_audio=_guessed(benchmark, blind),
        notes=tuple(f"{name}: {note}" for name, run in runs.items() for note in run.header.notes),
    )


def _cases(benchmark: Benchmark, editor: str, run: Run) -> Iterator[_Case]:
    """A rubric that a reviewer rewrote is skipped, because its right verdict is no longer known."""
    rubrics = {item.id: judged_rubrics(item) for item in benchmark.items}
    for row in _rows(run):
        id_, category = row["sample_id"], row["category"]
        check = rubrics[id_][row["rubric_id"]].check
        if check and not (editor == "noise" and check.may_hold_for_noise):
            is_known = row["has_prediction"] and row["score"] is not None
            passed = bool(row["score"]) if is_known else None
            yield _Case(editor, id_, category, TRUTHS[editor](category), passed)


def _rows(run: Run) -> Iterator[dict[str, Any]]:
    return map(json.loads, filter(None, read_own_text(run.path / FILE_NAMES[0]).split("\n")))


def _guessed(benchmark: Benchmark, rows: Sequence[Mapping[str, Any]]) -> Guessed | None:
    """Single votes are counted, because a majority of random votes is not right at chance."""
    rubrics = {item.id: judged_rubrics(item) for item in benchmark.items}
    if not (voted := [row for row in rows if row["scores"]]):
        return None
    options = (rubrics[row["sample_id"]][row["rubric_id"]].choices for row in voted)
    shares, ids = [fmean(row["scores"]) for row in voted], [row["sample_id"] for row in voted]
    return Guessed(
        rubrics=len(voted),
        rate=estimate_fraction(shares, ids),
        chance=fmean(1 / len(set(each) - {NONE_OF_THE_ABOVE}) for each in options),
    )


def _agreement(name: str, cases: Sequence[_Case]) -> Agreement:
    agrees = [float(case.passed == case.should_pass) for case in cases]
    rate = estimate_fraction(agrees, [case.item for case in cases])
    return Agreement(of=name, rubrics=len(cases), rate=rate)


def _kappa(cases: Sequence[_Case]) -> float | None:
    if len({case.should_pass for case in cases}) < 2:
        return None
    true = sum(case.should_pass for case in cases) / len(cases)
    judged = sum(bool(case.passed) for case in cases) / len(cases)
    by_chance = true * judged + (1 - true) * (1 - judged)
    observed = sum(case.passed == case.should_pass for case in cases) / len(cases)
    return round((observed - by_chance) / (1 - by_chance), 6) + 0.0
