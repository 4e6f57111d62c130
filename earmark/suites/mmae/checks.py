"""The check that a procedural edit's own target passes its rubrics."""

from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import TARGET, judged_rubrics
from earmark.benchmark.header import Header
from earmark.benchmark.item import Item
from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.qa.check import Check
from earmark.qa.findings import Finding, Moment
from earmark.suites.mmae.signal_checks import check_edit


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
        for cache_key, (_, item) in jobs.items():
            if failures[cache_key] and not isinstance(failures[cache_key], UnreadableAudio):
                target = audio.files[(item.references or {})[TARGET].path]
                yield self.finding(
                    f"Its target should pass every rubric, but {'; '.join(failures[cache_key])}. "
                    "Build it again, or correct the rubric.",
                    [item],
                    moments=[Moment(path=target.path)],
                )


def _failures(job: tuple[Path, Item]) -> list[str]:
    root, item = job
    alone = Benchmark(root, Header(name=""), (item,))
    try:
        results = check_edit(alone, item, alone.audio_path((item.references or {})[TARGET]))
    except UnreadableAudio:
        raise
    except InputError:
        return ["stems that its rubrics name are missing"]
    return [f"{id_} fails ({each.evidence})" for id_, each in results.items() if not each.passes]
