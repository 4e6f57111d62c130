"""Checks of the sound itself. They ignore any property that the item is asking about."""

import re
from collections.abc import Iterator
from statistics import median

from pydantic import Field, PositiveFloat

from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.item import Clip, Item
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.files import AudioFile
from earmark.qa.findings import Finding, Moment
from earmark.qa.measuring import Measurements, decibels, measure_joins
from earmark.qa.shortcuts.topics import DAMAGE, LEVEL, is_about, is_synthesised
from earmark.qa.subject import grouped
from earmark.qa.wording import quoted

_NO_SOUND = re.compile(
    r"\bno (?:sound|tone|audio)|\bsilen(?:ce|t)\b|\bnothing\b|not present|absent|静音|没有声音",
    re.I,
)
_SIDE = re.compile(r"\b(?:left|right)\b|[左右]", re.IGNORECASE)
_BOTH_SIDES = re.compile(r"(?is)(?=.*(?:\bleft\b|左))(?=.*(?:\bright\b|右))")
_LEAST_CLIPS_FOR_OUTLIERS = 8
#: Nothing is recorded below a telephone's rate, so a lower cutoff belongs to the sound itself.
_LOWEST_CUTOFF_HZ = 3300
_DEVIATIONS_PER_MAD = 1.4826


class _OfSound(Check):
    NEEDS_AUDIO = True


class SilentClips(_OfSound):
    """Clips that are silent or nearly so, unless that is the answer."""

    class Options(Settings):
        #: A clip with a lower peak is reported.
        lowest_peak_dbfs: float = Field(-60, le=0)
        #: A clip with a larger share of silence is reported.
        most_silent_share: float = Field(0.9, ge=0, le=1)

    def findings(self) -> Iterator[Finding]:
        for item in self.subject.items:
            if item.choices and _NO_SOUND.search(item.answer or ""):
                continue
            measured = list(self.subject.audio.measured(item))
            is_all_zero = not any(measurements.peak for *_, measurements in measured)
            for clip, file, measurements in measured:
                if fault := self._fault(item, clip, measurements):
                    yield self.finding(
                        f"The clip {quoted(clip.path)} {fault}. Listen, and replace it.",
                        [item],
                        severity="error" if is_all_zero else None,
                        moments=[Moment(path=file.path)],
                    )

    def _fault(self, item: Item, clip: Clip, measurements: Measurements) -> str | None:
        if not measurements.peak:
            return "holds only zeros"
        if is_synthesised(clip) or is_about(item, LEVEL):
            return None
        if (peak_dbfs := decibels(measurements.peak**2)) < self.options.lowest_peak_dbfs:
            return f"is almost silent, with its peak at {peak_dbfs:.0f} dBFS"
        if measurements.silent_share > self.options.most_silent_share:
            return f"is silent {measurements.silent_share:.0%} of the time"
        return None


class Clipping(_OfSound):
    """Runs of samples at full scale."""

    class Options(Settings):
        #: The share of samples that may lie in runs of three or more at full scale.
        most_share: float = Field(0.001, ge=0, le=1)

    def findings(self) -> Iterator[Finding]:
        for item in self.subject.items:
            for clip, file, measurements in self.subject.audio.measured(item):
                share, at_s = measurements.clipped_share, measurements.first_clipped_s or 0
                if share > self.options.most_share and not is_about(item, DAMAGE):
                    yield self.finding(
                        f"In {quoted(clip.path)}, {share:.2%} of the samples are clipped, first at "
                        f"{at_s:.2f} s. Lower the gain, or find a cleaner source.",
                        [item],
                        moments=[Moment(path=file.path, start_s=at_s)],
                    )


class DcOffset(_OfSound):
    """A waveform that is not centred on zero."""

    class Options(Settings):
        #: The largest mean of the waveform, as a share of full scale.
        most_offset: PositiveFloat = 0.02

    def faults(self, item: Item) -> Iterator[str]:
        for clip, _, measurements in self.subject.audio.measured(item):
            if abs(measurements.offset) > self.options.most_offset and not is_about(item, DAMAGE):
                yield (
                    f"The clip {quoted(clip.path)} is off centre by {measurements.offset:+.1%} of "
                    "full scale. Remove the offset with a high-pass filter at 20 Hz."
                )


class Clicks(_OfSound):
    """Steps in the waveform where two pieces are joined."""

    class Options(Settings):
        #: A click is a step of at least this share of full scale.
        least_step: PositiveFloat = 0.05
        #: It is also at least this many times as large as any step near it.
        least_ratio: PositiveFloat = 3

    def findings(self) -> Iterator[Finding]:
        audio, jobs, items = self.subject.audio, {}, {}
        for item in (i for i in self.subject.items if not self.subject.traits(i).is_intact):
            times_s = sorted({t for e in item.timeline or () for t in (e.start_s, e.end_s)})
            if times_s[2:] and (file := audio.files.get(item.audio[0].path if item.audio else "")):
                cache_key = digest_of([file.sha256, times_s])
                jobs[cache_key], items[cache_key] = (file, times_s), item
        joins = dict(audio.computed("joins/1", measure_joins, jobs, "Inspecting joins"))
        for cache_key, (file, _) in jobs.items():
            if not isinstance(joins[cache_key], UnreadableAudio):
                yield from self._among(joins[cache_key], items[cache_key], file)

    def _among(
        self, joins: list[tuple[float, float, float]], item: Item, file: AudioFile
    ) -> Iterator[Finding]:
        clicks = [
            (step, time_s)
            for time_s, step, around in joins
            if step > max(self.options.least_step, self.options.least_ratio * around)
        ]
        if clicks:
            step, time_s = max(clicks)
            yield self.finding(
                f"The clip clicks at {len(clicks)} of {counted(len(joins), 'join')}, worst at "
                f"{time_s:.2f} s, with a step of {step:.0%} of full scale. Crossfade the pieces "
                "(`crossfade_s`), so that a model cannot count them.",
                [item],
                moments=[Moment(path=file.path, start_s=time_s)],
            )


class LoudnessOutliers(_OfSound):
    """Clips far louder or quieter than the others of their task."""

    class Options(Settings):
        #: An outlier is at least this many loudness units from the median.
        least_lu: PositiveFloat = 15
        #: It is also at least this many robust standard deviations from it.
        least_deviations: PositiveFloat = 4

    def findings(self) -> Iterator[Finding]:
        for task, items in self.subject.tasks.items():
            levels = [
                (item, clip, measurements.loudness_lufs)
                for item in items
                for clip, _, measurements in self.subject.audio.measured(item)
                if measurements.loudness_lufs is not None and not is_about(item, LEVEL)
            ]
            if len(levels) < _LEAST_CLIPS_FOR_OUTLIERS:
                continue
            usual = median(lufs for *_, lufs in levels)
            deviation = _DEVIATIONS_PER_MAD * median(abs(lufs - usual) for *_, lufs in levels)
            tolerance_lu = max(self.options.least_lu, self.options.least_deviations * deviation)
            for item, clip, lufs in levels:
                if abs(lufs - usual) > tolerance_lu:
                    yield self.finding(
                        f"The clip {quoted(clip.path)} is at {lufs:.0f} LUFS, where the median of "
                        f"{task} is {usual:.0f}. Bring it to that level.",
                        [item],
                    )


class Upsampled(_OfSound):
    """Clips that use much less bandwidth than their sample rate allows."""

    class Options(Settings):
        #: The share of half the sample rate below which the spectrum may not end abruptly.
        least_band_share: float = Field(0.6, gt=0, le=1)

    def findings(self) -> Iterator[Finding]:
        narrow = [
            (item, file.shape.rate_hz, cutoff_hz)
            for item in self.subject.items
            for clip, file, measurements in self.subject.audio.measured(item)
            if (cutoff_hz := measurements.cutoff_hz)
            and _LOWEST_CUTOFF_HZ
            <= cutoff_hz
            < self.options.least_band_share * file.shape.rate_hz / 2
            and not (is_synthesised(clip) or is_about(item, DAMAGE))
        ]
        for (task, rate_hz), each in grouped(narrow, lambda n: (n[0].task, n[1])).items():
            yield self.finding(
                f"{task} has {counted(len(each), 'clip')} at {rate_hz:,} Hz with nothing above "
                f"about {median(cutoff_hz for *_, cutoff_hz in each):,.0f} Hz, as after "
                "upsampling. Find the originals, or state the true bandwidth.",
                (item for item, *_ in each),
            )


class IdenticalChannels(_OfSound):
    """Mono, or two equal channels, where the question is about left and right."""

    class Options(Settings):
        #: Two channels count as equal if their difference is this much quieter than they are.
        difference_db: float = Field(-50, le=0)

    def findings(self) -> Iterator[Finding]:
        for item in self.subject.items:
            traits = self.subject.traits(item)
            names_a_side = bool(_SIDE.search(item.answer or ""))
            if not traits.is_binaural and not (
                names_a_side and _BOTH_SIDES.match(" ".join(item.choices))
            ):
                continue
            measured = list(self.subject.audio.measured(item))
            differences_db = [each.channel_difference_db for *_, each in measured]
            if not measured or any(db and db > self.options.difference_db for db in differences_db):
                continue
            is_mono = None in differences_db
            if names_a_side or is_mono or not traits.may_be_centred:
                yield self.finding(
                    f"The audio {'is mono' if is_mono else 'has two equal channels'}, so no "
                    f"direction can be heard, but the answer is {quoted(item.answer or '')}. Use "
                    "the stereo original.",
                    [item],
                    severity="error" if traits.is_binaural and names_a_side else None,
                )
