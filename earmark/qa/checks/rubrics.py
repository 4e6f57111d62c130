"""Checks of the rubrics by which a judge scores reasoning and edits."""

from collections import Counter
from collections.abc import Iterator

from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.audio_references import reference_faults
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.benchmark.rubrics.rubric import RubricQuestion, ScoringPoint
from earmark.qa.check import Check
from earmark.qa.subject import Subject
from earmark.qa.wording import quoted


def _questions(item: Item) -> list[RubricQuestion]:
    return [rubric for rubric in item.rubrics or () if isinstance(rubric, RubricQuestion)]


def _input_durations_s(item: Item, subject: Subject) -> list[float | None]:
    files = subject.audio.files
    return [files[c.path].shape.duration_s if c.path in files else c.duration_s for c in item.audio]


def _broken_references(item: Item, subject: Subject) -> Iterator[str]:
    for number, rubric in enumerate(_questions(item), 1):
        for fault in reference_faults(rubric, _input_durations_s(item, subject)):
            yield f"rubric {number}: {fault}"


def _sentence(fault: str) -> str:
    return f"{fault[0].upper()}{fault[1:]}."


class RubricReferences(Check):
    """A rubric that names a clip or a time span that does not exist."""

    SEVERITY = "error"

    def faults(self, item: Item) -> Iterator[str]:
        for fault in _broken_references(item, self.subject):
            yield f"{_sentence(fault)} Correct the rubric."


class RubricFaults(Check):
    """Rubrics that are missing, are repeated, ask two things at once or cannot be scored."""

    def faults(self, item: Item) -> Iterator[str]:
        if item.kind == "edit":
            needs_consistency = not self.subject.traits(item).may_change_everything
            durations_s = _input_durations_s(item, self.subject)
            reported = set(_broken_references(item, self.subject))
            faults = rubric_faults(_questions(item), durations_s, needs_consistency)
            yield from (_sentence(fault) for fault in faults if fault not in reported)
        points = [rubric for rubric in item.rubrics or () if isinstance(rubric, ScoringPoint)]
        for text, count in Counter(point.scoring_point.strip() for point in points).items():
            if not text:
                yield "A rubric has no scoring point. Write it."
            elif count > 1:
                yield f"The scoring point {quoted(text)} counts {count} times. Keep one."
        for point in points:
            if max(point.choices, default=0) <= 0:
                yield (
                    f"The rubric {quoted(point.name)} can earn no point. Set its choices to [0, 1]."
                )
