"""Fit audio to a model's limits if the user allows that, and record what was sent."""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import soundfile

from earmark.audio.edits import Join, Span, converted
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Block, BlockCursor, Shape, as_float, encode, to_frames
from earmark.audio.sources import examined_span
from earmark.audio.synthesis import Silence
from earmark.audio.transcode import mp3_bytes, mp3_rate_hz
from earmark.audio.wav import wav_header, wav_size_bytes
from earmark.models.chat.profiles import Limits
from earmark.models.model import Adaptation, RequestError
from earmark.models.prompt import AudioPart, Prompt, Sent

ONE_CHANNEL_ONLY = "as its first channel alone, because its channels cancel"

_SPEECH_RATE_HZ = 16000
_JOIN_GAP_S = 1
_HALF_A_16_BIT_STEP = 0.5 / 2**15
_OVER_16_BITS = {"PCM_24", "PCM_32", "FLOAT", "DOUBLE"}
_MP3_COMPRESSIONS = (0.2, 0.5, 0.8)
_MP3_MAX_BYTES_PER_S = 40_000


def describe_conversion(before: Shape, after: Shape, codec: str, *more_changes: str) -> Sent:
    changes = [
        *([f"resampled to {after.rate_hz} Hz"] if after.rate_hz != before.rate_hz else []),
        *(["mixed down to mono"] if after.channels < before.channels else []),
        *more_changes,
    ]
    return Sent(
        duration_s=round(after.duration_s, 3),
        rate_hz=after.rate_hz,
        channels=after.channels,
        codec=codec,
        changes=tuple(changes),
    )


@dataclass(frozen=True)
class Outgoing:
    """A clip as it will be sent. Creating this object does not read any samples."""

    source: Recipe
    rate_hz: int
    channels: int
    cut_at_s: float | None = None
    is_chunk: bool = False
    format: Literal["wav", "mp3"] = "wav"
    #: Every endpoint accepts 16-bit WAV.
    encoding: Literal["pcm16", "float32"] = "pcm16"

    @classmethod
    def of(cls, source: Recipe) -> "Outgoing":
        return cls(source, *source.shape[:2])

    @property
    def shape(self) -> Shape:
        whole = converted(self.source, self.rate_hz, self.channels).shape
        if self.cut_at_s is None:
            return whole
        return whole._replace(frames=min(whole.frames, to_frames(self.cut_at_s, self.rate_hz)))

    @property
    def most_file_bytes(self) -> int:
        """The size of the file. It is exact for WAV, and an upper bound for MP3."""
        if self.format == "mp3":
            return round(self.shape.duration_s * _MP3_MAX_BYTES_PER_S)
        return wav_size_bytes(self.shape, self.encoding)

    def blocks(self) -> Iterator[Block]:
        locations = {span.digest: Path(span.digest) for span in self.source.find(Span)}
        whole = converted(self.source, self.rate_hz, self.channels).blocks(locations)
        return whole if self.cut_at_s is None else BlockCursor(whole).take(self.shape.frames)

    def record(self, codec: str | None = None) -> Sent:
        before, after = self.source.shape, self.shape
        changes = {
            ONE_CHANNEL_ONLY: after.channels == 1
            and isinstance(self.source, Span)
            and self.source.cancels,
            "joined into one clip": isinstance(self.source, Join),
            "as one of several chunks": self.is_chunk,
            f"cut to {after.duration_s:.0f} s": after.duration_s < before.duration_s - 0.001,
            "compressed to MP3": self.format == "mp3",
        }
        codec = codec or ("mp3" if self.format == "mp3" else self.encoding)
        return describe_conversion(before, after, codec, *(c for c in changes if changes[c]))


@dataclass(frozen=True)
class AudioFitter:
    """The parts of a prompt, after they have been fitted to the limits."""

    parts: tuple[str | Outgoing, ...]
    max_bytes: int | None = None
    max_file_bytes: int | None = None

    @property
    def clips(self) -> list[Outgoing]:
        return [part for part in self.parts if isinstance(part, Outgoing)]

    @property
    def most_bytes(self) -> int:
        """The size of all clips as base64."""
        return sum(_base64_bytes(clip.most_file_bytes) for clip in self.clips)

    def fitting_share(self, file_sizes: Sequence[int] | None = None) -> float:
        """Return the share of the audio that fits the byte limits. It is at least 1 if all does."""
        sizes = file_sizes or [clip.most_file_bytes for clip in self.clips] or [1]
        return min(
            (self.max_bytes or math.inf) / sum(map(_base64_bytes, sizes)),
            (self.max_file_bytes or math.inf) / max(sizes),
        )

    def at_rate(self, rate_hz: int) -> "AudioFitter":
        parts = (p if isinstance(p, str) else replace(p, rate_hz=rate_hz) for p in self.parts)
        return replace(self, parts=tuple(parts))

    def with_all_bits(self) -> "AudioFitter":
        """Send floats for the clips that have more than 16 bits, if the byte limits allow that."""
        parts = (
            replace(p, encoding="float32") if isinstance(p, Outgoing) and _has_more_bits(p) else p
            for p in self.parts
        )
        wider = replace(self, parts=tuple(parts))
        return wider if wider.fitting_share() >= 1 else self

    def adaptations(self) -> list[object] | None:
        """Describe the changes to the audio for the request's cache key, or return None if none."""
        records = [clip.record() for clip in self.clips]
        if not any(record.changes for record in records):
            return None
        return [self.max_bytes, *(record.model_dump() for record in records)]

    def encoded(self) -> list[tuple[bytes, Sent]]:
        """Return each clip's encoded bytes, with the record of what was sent."""
        if all(clip.format == "wav" for clip in self.clips):
            return [(_as_wav(clip), clip.record()) for clip in self.clips]
        for compression in _MP3_COMPRESSIONS:
            files = [mp3_bytes(clip.shape, _audible(clip), compression) for clip in self.clips]
            if self.fitting_share(list(map(len, files))) >= 1:
                return [(file, clip.record()) for file, clip in zip(files, self.clips, strict=True)]
        raise RequestError("refused before sending: even as MP3 the audio is over the byte limit")


def plan_delivery(prompt: Prompt, limits: Limits, allowed: Collection[Adaptation]) -> AudioFitter:
    """Apply the allowed adaptations that are needed. Raises RequestError if they are not enough."""

    def require(adaptation: Adaptation, excess: str) -> None:
        if adaptation not in allowed:
            raise _refusal(excess, "chunk or cut" if adaptation == "cut" else adaptation)

    may_mix_down = not {"mono", "mp3"}.isdisjoint(allowed)
    parts = [p if isinstance(p, str) else Outgoing.of(_span(p, may_mix_down)) for p in prompt.parts]
    if limits.max_seconds and "chunk" in allowed:
        parts = [chunk for part in parts for chunk in _chunks(part, limits.max_seconds)]
    if limits.max_clips and len(AudioFitter(tuple(parts)).clips) > limits.max_clips:
        require("join", f"more clips than the {limits.max_clips} that the model takes")
        parts = _joined(parts)
    for index, clip in enumerate(parts):
        if isinstance(clip, str):
            continue
        if limits.max_channels and clip.channels > limits.max_channels:
            require("mono", f"more channels than the {limits.max_channels} that the model hears")
            clip = replace(clip, channels=1)
        if limits.max_seconds and clip.shape.duration_s > limits.max_seconds:
            require(
                "cut", f"a clip is longer than the {limits.max_seconds:g} s that the model hears"
            )
            clip = replace(clip, cut_at_s=limits.max_seconds)
        parts[index] = clip
    return _within_bytes(
        AudioFitter(tuple(parts), limits.max_bytes, limits.max_file_bytes), allowed
    )


def _within_bytes(delivery: AudioFitter, allowed: Collection[Adaptation]) -> AudioFitter:
    """Tries the adaptations from the least harmful to the most."""
    for adaptation in ("resample", "mono", "mp3", "cut"):
        if adaptation in allowed and (share := delivery.fitting_share()) < 1:
            parts = [
                p if isinstance(p, str) else _smaller(p, adaptation, share) for p in delivery.parts
            ]
            delivery = replace(delivery, parts=tuple(parts))
            if adaptation == "mp3":  # its size is known only once it is encoded
                return delivery
    if (limit := delivery.max_bytes) and delivery.most_bytes > limit:
        raise _refusal(f"more audio than the {limit / 1e6:g} MB that the model takes", "mp3")
    if (limit := delivery.max_file_bytes) and delivery.fitting_share() < 1:
        raise _refusal(
            f"a clip is larger than the {limit / 1e6:.3g} MB that the model takes", "mp3"
        )
    return delivery


def _smaller(clip: Outgoing, adaptation: str, share: float) -> Outgoing:
    if adaptation == "resample":
        return replace(clip, rate_hz=min(clip.rate_hz, _SPEECH_RATE_HZ))
    if adaptation == "mono":
        return replace(clip, channels=1)
    if adaptation == "mp3":
        channels = 2 if clip.channels == 2 else 1
        return replace(clip, format="mp3", rate_hz=mp3_rate_hz(clip.rate_hz), channels=channels)
    return replace(clip, cut_at_s=clip.shape.duration_s * share * 0.99)  # room for the header


def _chunks(part: str | Outgoing, max_seconds: float) -> list[str | Outgoing]:
    """Split a long clip into chunks of equal length, so that the last one is not very short."""
    if isinstance(part, str) or part.shape.duration_s <= max_seconds:
        return [part]
    (span,) = part.source.find(Span)
    count = math.ceil(span.frames / int(max_seconds * span.rate_hz))
    edges = [span.frames * index // count for index in range(count + 1)]
    cuts = (span.cut(start, end - start) for start, end in itertools.pairwise(edges))
    return [replace(part, source=cut, is_chunk=True) for cut in cuts]


def _joined(parts: Sequence[str | Outgoing]) -> list[str | Outgoing]:
    """Join all clips into one at the front, and put a text reference where each clip was."""
    clips = [part for part in parts if isinstance(part, Outgoing)]
    rate_hz, channels = max(c.rate_hz for c in clips), max(c.channels for c in clips)
    gap = Silence(rate_hz=rate_hz, channels=channels, frames=_JOIN_GAP_S * rate_hz)
    pieces = [piece for clip in clips for piece in (gap, converted(clip.source, rate_hz, channels))]
    places = (f"(part {number} of the recording)" for number in range(1, len(clips) + 1))
    return [
        f"This recording has {len(clips)} parts, with a second of silence between them.",
        Outgoing.of(Join(parts=tuple(pieces[1:]))),
        *(part if isinstance(part, str) else next(places) for part in parts),
    ]


def _span(part: AudioPart, may_mix_down: bool) -> Span:
    """Make a span with the path in place of the digest. This recipe is never stored."""
    rate_hz, channels, frames = part.shape
    if may_mix_down and channels > 1:
        return examined_span(part.path)
    return Span(
        digest=str(part.path), rate_hz=rate_hz, channels=channels, start_frame=0, frames=frames
    )


def _has_more_bits(clip: Outgoing) -> bool:
    for span in clip.source.find(Span):
        with suppress(soundfile.SoundFileError):  # The formats that it cannot read are lossy.
            if soundfile.info(span.digest).subtype in _OVER_16_BITS:
                return clip.format == "wav"
    return False


def _as_wav(clip: Outgoing) -> bytes:
    blocks = _audible(clip) if clip.encoding == "pcm16" else clip.blocks()
    samples = (encode(block, clip.encoding)[0] for block in blocks)
    return b"".join([wav_header(clip.shape, clip.encoding), *samples])


def _audible(clip: Outgoing) -> Iterator[Block]:
    """The clip's blocks. Raises RequestError at their end if 16 bits would leave only silence."""
    peak = 0.0
    for block in clip.blocks():
        if peak <= _HALF_A_16_BIT_STEP and len(block):
            peak = max(peak, float(abs(as_float(block)).max()))
        yield block
    if 0 < peak <= _HALF_A_16_BIT_STEP:
        raise RequestError(
            "refused before sending: a clip is so faint that it would arrive as silence in 16 "
            "bits. Use a profile whose server takes floats, such as vllm, or a louder clip."
        )


def _base64_bytes(size_bytes: int) -> int:
    return -(-size_bytes // 3) * 4


def _refusal(excess: str, remedy: str) -> RequestError:
    return RequestError(f"refused before sending: {excess}. Use --adapt {remedy} to send it.")
