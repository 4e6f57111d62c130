"""The check that a procedural edit's own target passes its rubrics."""

from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import TARGET, judged_rubrics
from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import Header
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted
from earmark.models.transcribing import transcribe_files
from earmark.qa.check import Check
from earmark.qa.findings import Finding, Moment
from earmark.suites.mmae.details import is_spoken
from earmark.suites.mmae.measuring.signal_checks import check_edit

#: Raise this when a signal check measures something new.
_MEASURES_VERSION = 3


class EditWitness(Check):
    """A procedural edit whose own target fails a rubric, when measured against its stems."""

    SEVERITY = "error"
    NEEDS_AUDIO = True

    def findings(self) -> Iterator[Finding]:
        audio, root = self.subject.audio, self.subject.benchmark.root.absolute()
        items = list(filter(self._is_checkable, self.subject.items))
        transcripts = self._transcripts(list(filter(is_spoken, items)))
        jobs = {}
        for item in items:
            digests = [audio.files[clip.path].sha256 for clip in item.clips]
            transcript = transcripts.get(item.id)
            jobs[digest_of([item.id, item.digest, digests, transcript])] = (root, item, transcript)
        kind = f"edit-witness/{_MEASURES_VERSION}/{metadata.version('earmark')}"
        failures = dict(audio.computed(kind, _failures, jobs, "Measuring edits"))
        for cache_key, (_, item, _) in jobs.items():
            if failures[cache_key] and not isinstance(failures[cache_key], UnreadableAudio):
                target = audio.files[(item.references or {})[TARGET].path]
                yield self.finding(
                    f"Its target should pass every rubric, but {'; '.join(failures[cache_key])}. "
                    "Build it again, or correct the rubric.",
                    [item],
                    moments=[Moment(path=target.path)],
                )

    def _is_checkable(self, item: Item) -> bool:
        has_checks = any(rubric.check for rubric in judged_rubrics(item).values())
        is_whole = all(clip.path in self.subject.audio.files for clip in item.clips)
        return has_checks and is_whole and TARGET in (item.references or {})

    def _transcripts(self, spoken: Sequence[Item]) -> dict[str, str]:
        """What the recogniser hears in each speech item's target, by the item's id."""
        transcripts = {}
        if spoken and (recogniser := self.subject.recogniser):
            files = self.subject.audio.files
            paths = {i.id: files[(i.references or {})[TARGET].path].path for i in spoken}
            replies = transcribe_files(paths.values(), recogniser)
            transcripts = {id_: replies[p].text for id_, p in paths.items() if not replies[p].error}
        if unheard := len(spoken) - len(transcripts):
            self.remark = (
                f"the words of {counted(unheard, 'speech item')} were not checked; "
                "that needs a working --recogniser"
            )
        return transcripts


def _failures(job: tuple[Path, Item, str | None]) -> list[str]:
    root, item, transcript = job
    alone = Benchmark(root, Header(name=""), (item,))
    try:
        target = alone.audio_path((item.references or {})[TARGET])
        results = check_edit(alone, item, target, transcript)
    except UnreadableAudio:
        raise
    except InputError:
        return ["its stems are missing, or do not add up to it"]
    return [f"{id_} fails ({each.evidence})" for id_, each in results.items() if not each.passes]
