"""Checks of the rubrics by which a judge scores reasoning and edits."""

from collections import Counter
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.audio_references import reference_faults
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import TARGET, judged_rubrics, terms_in
from earmark.benchmark.header import Header
from earmark.benchmark.item import Item
from earmark.benchmark.rubric_lint import rubric_faults
from earmark.benchmark.rubrics import RubricQuestion, ScoringPoint
from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.qa.check import Check
from earmark.qa.findings import Finding, Moment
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
    """A rubric that names a clip or a stretch that does not exist."""

    SEVERITY = "error"

    def faults(self, item: Item) -> Iterator[str]:
        for fault in _broken_references(item, self.subject):
            yield f"{_sentence(fault)} Mend the rubric."


class RubricFaults(Check):
    """Rubrics that are missing, repeated, double-barrelled or cannot be scored."""

    def faults(self, item: Item) -> Iterator[str]:
        if item.kind == "edit":
            operations = terms_in(item.tags.get("operation"))
            durations_s = _input_durations_s(item, self.subject)
            reported = set(_broken_references(item, self.subject))
            faults = rubric_faults(_questions(item), durations_s, operations)
            yield from (_sentence(fault) for fault in faults if fault not in reported)
        points = [rubric for rubric in item.rubrics or () if isinstance(rubric, ScoringPoint)]
        for text, count in Counter(point.scoring_point.strip() for point in points).items():
            if not text:
                yield "A rubric has no scoring point. Write it."
            elif count > 1:
                yield f"The scoring point {quoted(text)} counts {count} times. Keep one."
        for point in points:
            if max(point.choices, default=0) <= 0:
                yield f"The rubric {quoted(point.name)} can earn no point. Give it [0, 1]."


class EditWitness(Check):
    """A procedural edit whose own target fails a rubric, when measured against its stems."""

    SEVERITY = "error"
    NEEDS_AUDIO = True

    def findings(self) -> Iterator[Finding]:
        audio, root = self.subject.audio, self.subject.benchmark.root.absolute()
        jobs = {}
        for item in self.subject.items:
            is_checkable = any(rubric.check for rubric in judged_rubrics(item).values())
            is_whole = all(clip.path in audio.files for clip in item.clips)
            if is_checkable and is_whole and TARGET in (item.references or {}):
                digests = [audio.files[clip.path].sha256 for clip in item.clips]
                jobs[digest_of([item.id, item.digest, digests])] = (root, item)
        kind = f"edit-witness/{metadata.version('earmark')}"
        failures = dict(audio.computed(kind, _failures, jobs, "Measuring edits"))
        for key, (_, item) in jobs.items():
            if failures[key] and not isinstance(failures[key], UnreadableAudio):
                target = audio.files[(item.references or {})[TARGET].path]
                yield self.finding(
                    f"Its target should pass every rubric, but {'; '.join(failures[key])}. Build "
                    "it again, or mend the rubric.",
                    [item],
                    moments=[Moment(path=target.path)],
                )


def _failures(job: tuple[Path, Item]) -> list[str]:
    from earmark.suites.mmae.signal_checks import check_edit

    root, item = job
    alone = Benchmark(root, Header(name=""), (item,))
    try:
        results = check_edit(alone, item, alone.audio_path((item.references or {})[TARGET]))
    except UnreadableAudio:
        raise
    except InputError:
        return ["it lacks stems that its rubrics name"]
    return [f"{id_} fails ({each.evidence})" for id_, each in results.items() if not each.passes]
