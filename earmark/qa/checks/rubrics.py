"""Checks of the rubrics by which a judge scores reasoning and edits."""

from collections import Counter
from collections.abc import Iterator

from pydantic import Field

from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.audio_references import reference_faults
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.benchmark.rubrics.rubric import RubricQuestion, ScoringPoint
from earmark.core.errors import counted
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.shortcuts.rubric_cues import guessings, rubric_questions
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


class RubricShortcut(Check):
    """Rubrics of edits whose right option can be guessed from the text alone."""

    class Options(Settings):
        #: The probability that the check gives a false alarm for a task.
        alpha: float = Field(0.01, gt=0, lt=1)
        #: By how much a cue must beat chance to matter. Some rubrics, such as the one on sound
        #: quality, always have the same answer.
        least_gain: float = Field(0.15, ge=0, le=1)
        #: A task with fewer rubrics is not tried, because its score would be mostly luck.
        least_rubrics: int = Field(200, ge=10)

    def findings(self) -> Iterator[Finding]:
        remarks = []
        for task, items in self.subject.tasks.items():
            questions = rubric_questions(items)
            if len(questions) < self.options.least_rubrics or not (tried := guessings(questions)):
                continue
            of_them = f"of {counted(len(questions), 'rubric')}"
            remarks.append(
                f"in {task}, the best cue answers {tried[0].score:.1%} {of_them}, where chance is "
                f"{tried[0].chance:.1%}"
            )
            for cue, attempt, score, chance in tried:
                if score - chance >= self.options.least_gain and (
                    shortcut := attempt.shortcut(self.options.alpha / len(tried))
                ):
                    yield self.finding(
                        f"In {task}, {cue} predicts the right option in {score:.1%} {of_them}, "
                        f"where chance is {chance:.1%}. So a judge can pass an edit without "
                        f"listening. For example, {shortcut.example}. Ask each kind of rubric with "
                        "each of its answers.",
                        task=task,
                        cue=cue,
                        score=round(score, 4),
                        chance=round(chance, 4),
                        questions=len(questions),
                    )
                    break
        self.remark = "; ".join(remarks) or None
