"""Checks that each clip is there, and is what the benchmark says it is."""

from collections import Counter
from collections.abc import Iterator

from pydantic import Field, PositiveFloat

from earmark.benchmark.item import Clip, Item
from earmark.core.errors import counted
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.files import AudioFile
from earmark.qa.findings import Finding
from earmark.qa.spans import stated_duration_s, stated_spans
from earmark.qa.subject import grouped
from earmark.qa.wording import quoted


class MissingAudio(Check):
    """Clips that are not on disk, and items that name none."""

    SEES_VARIANTS = True
    SEVERITY = "error"

    def findings(self) -> Iterator[Finding]:
        if self.subject.audio.is_present:
            yield from super().findings()
            return
        clips = [clip for item in self.subject.items for clip in item.clips]
        sought = f", such as {quoted(clips[0].path)}," if clips else ""
        yield self.finding(
            f"The audio is absent: no clip{sought} is in {self.subject.benchmark.root.absolute()}, "
            "so only the text was checked. Put the clips there, or build again.",
            # A digest shows that the folder once held the file.
            severity="error" if any(clip.sha256 for clip in clips) else "warning",
        )

    def faults(self, item: Item) -> Iterator[str]:
        if not item.audio:
            yield "The item has no clip. Add one."
        for path in dict.fromkeys(clip.path for clip in item.clips):
            if path not in self.subject.audio.paths:
                yield f"The clip {quoted(path)} is missing. Restore it, or build again."


class UndecodableAudio(Check):
    """Clips that are empty, truncated or damaged."""

    SEES_VARIANTS = True
    SEVERITY = "error"
    NEEDS_AUDIO = True

    def faults(self, item: Item) -> Iterator[str]:
        for clip in dict.fromkeys(item.clips):
            if reason := self.subject.audio.damage(clip):
                yield f"The clip {quoted(clip.path)} is not usable audio: {reason}. Replace it."


class ChangedAudio(Check):
    """Clips that have changed since the build or the import."""

    SEES_VARIANTS = True
    SEVERITY = "error"
    NEEDS_AUDIO = True

    def faults(self, item: Item) -> Iterator[str]:
        for clip in item.clips:
            file = self.subject.audio.files.get(clip.path)
            if file and clip.sha256 not in (None, file.sha256):
                yield (
                    f"The clip {quoted(clip.path)} has changed: its SHA-256 begins "
                    f"{file.sha256[:12]}, not {clip.sha256:.12}. Build or import again."
                )


class AudioFormat(Check):
    """A length, rate or channel count that differs from the metadata or from the other clips."""

    NEEDS_AUDIO = True

    class Options(Settings):
        #: By how much each span of a timestamp may differ from the audio.
        slack_s: PositiveFloat = 1.5
        #: The share of a task's clips that must have one rate before another rate counts as
        #: unusual.
        usual_share: float = Field(0.9, gt=0.5, le=1)

    def findings(self) -> Iterator[Finding]:
        audio = self.subject.audio
        for task, items in self.subject.tasks.items():
            heard = [(item, clip, file) for item in items for clip, file in audio.heard(item)]
            for item, clip, file in heard:
                if message := _metadata_mismatch(clip, file):
                    yield self.finding(message, [item], severity="error")
            yield from (self.finding(m, [item]) for item in items for m in self.faults(item))
            yield from self._unusual_rates(task, [(item, f.shape.rate_hz) for item, _, f in heard])

    def faults(self, item: Item) -> Iterator[str]:
        lengths_s = [file.shape.duration_s for _, file in self.subject.audio.heard(item)]
        is_imported = not any(clip.recipe_sha256 for clip in item.audio)
        if len(lengths_s) == 1 and is_imported and (stated_s := stated_duration_s(item)):
            slack_s = self.options.slack_s * len(stated_spans(item))
            if abs(lengths_s[0] - stated_s) > slack_s:
                yield (
                    f"The clip lasts {lengths_s[0]:.1f} s, but its timestamp spans {stated_s:g} "
                    "s. Cut it again, or correct the timestamp."
                )

    def _unusual_rates(self, task: str, rates: list[tuple[Item, int]]) -> Iterator[Finding]:
        for usual_hz, count in Counter(rate_hz for _, rate_hz in rates).most_common(1):
            if count < self.options.usual_share * len(rates):
                return
            for rate_hz, members in grouped(rates, lambda pair: pair[1]).items():
                if rate_hz != usual_hz:
                    yield self.finding(
                        f"{task} has {counted(len(members), 'clip')} at {rate_hz:,} Hz and "
                        f"{count:,} at {usual_hz:,} Hz. Resample them to one rate, so that models "
                        "hear all clips in the same way.",
                        (item for item, _ in members),
                    )


def _metadata_mismatch(clip: Clip, file: AudioFile) -> str | None:
    differences = [
        f"{name} {found:,}, not {recorded:,}"
        for name, found in file.shape._asdict().items()
        if (recorded := getattr(clip, name)) not in (None, found)
    ]
    if not differences:
        return None
    return f"The clip {quoted(clip.path)} has {'; '.join(differences)}. Build or import again."
