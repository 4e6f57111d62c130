"""Recipe steps that cut, convert and combine audio. All of them stream."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
import soxr
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from earmark.audio.decode import decode
from earmark.audio.downmix import ChannelFacts, Gains, surround_gains
from earmark.audio.recipe import AnyRecipe, Effect, Locations, Recipe
from earmark.audio.samples import BLOCK_FRAMES, Block, BlockCursor, Shape, as_float, to_amplitude
from earmark.audio.source_locations import while_unchanged
from earmark.core.records import CompactRecord, Record, added_field


class Span(Recipe, CompactRecord):
    """A range of frames in a source file. The file is identified by its digest, not by its path."""

    STEP = "span/1"

    digest: str
    rate_hz: PositiveInt
    channels: PositiveInt
    start_frame: NonNegativeInt
    frames: PositiveInt
    #: From this frame on, the file's timestamps or further streams decide where its sound lies.
    #: It counts in the digest, because decoders differ in what they make of such a file.
    retimed_from_frame: NonNegativeInt | None = added_field(None)
    #: `converted` needs these. They are not a part of the recipe, because they change no sample.
    channel_facts: ChannelFacts | None = Field(None, exclude=True)

    @property
    def shape(self) -> Shape:
        return Shape(self.rate_hz, self.channels, self.frames)

    @property
    def cancels(self) -> bool:
        """Whether the mean of the channels would lose the sound."""
        facts = self.channel_facts
        return bool(facts and facts.cancel_in(self.start_frame, self.frames, self.rate_hz))

    def as_fields(self) -> dict[str, Any]:
        """JSON values from which `Span(**fields)` restores all that is known about the span."""
        fields = self.model_dump(exclude={"step"})
        if self.channel_facts:
            fields["channel_facts"] = self.channel_facts.model_dump(mode="json")
        return fields

    @property
    def files(self) -> tuple[str, ...]:
        return (self.digest,)

    def cut(self, start_frame: int, frames: int) -> Self:
        """Return a part of this span. `start_frame` counts from the start of the span."""
        if start_frame < 0 or frames < 1 or start_frame + frames > self.frames:
            raise ValueError(f"{frames} frames from {start_frame} do not fit in {self.frames}")
        start_frame += self.start_frame
        retimed = self.retimed_from_frame
        if retimed is not None and start_frame + frames <= retimed:
            retimed = None
        return self.replace(start_frame=start_frame, frames=frames, retimed_from_frame=retimed)

    def blocks(self, locations: Locations) -> Iterator[Block]:
        path = locations[self.digest]
        blocks = decode(path, self.start_frame, self.start_frame + self.frames)
        return while_unchanged(blocks, path, self.digest)


class Excerpt(Effect):
    """A range of frames in the output of any recipe."""

    STEP = "excerpt/1"

    start_frame: NonNegativeInt
    frames: PositiveInt

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.start_frame + self.frames > self.of.shape.frames:
            raise ValueError("the excerpt runs past the clip's end")
        return self

    @property
    def shape(self) -> Shape:
        return self.of.shape._replace(frames=self.frames)

    def blocks(self, locations: Locations) -> Iterator[Block]:
        cursor = BlockCursor(self.of.blocks(locations))
        cursor.skip(self.start_frame)
        return cursor.take(self.frames)


def excerpt(recipe: Recipe, start_frame: int, frames: int) -> Recipe:
    """Return these frames of the recipe. For a source file, decoding then starts at that frame."""
    if isinstance(recipe, Span):
        return recipe.cut(start_frame, frames)
    return Excerpt(of=recipe, start_frame=start_frame, frames=frames)


class Convert(Effect):
    """Resamples, and changes the number of channels by taking the mean of the channels."""

    STEP = "convert/1"

    rate_hz: PositiveInt
    channels: PositiveInt

    @property
    def shape(self) -> Shape:
        before = self.of.shape
        frames = max(1, round(before.frames * self.rate_hz / before.rate_hz))
        return Shape(self.rate_hz, self.channels, frames)

    def blocks(self, locations: Locations) -> Iterator[Block]:
        before = self.of.shape
        blocks, channels = self.of.blocks(locations), before.channels
        if channels not in (1, self.channels):
            blocks, channels = map(_mixed_down, blocks), 1
        if before.rate_hz != self.rate_hz:
            resampled = _resampled(blocks, before.rate_hz, self.rate_hz, channels)
            blocks = BlockCursor(resampled).take(self.shape.frames)
        if channels != self.channels:
            blocks = (np.repeat(block, self.channels, axis=1) for block in blocks)
        return blocks


class Remix(Effect):
    """Makes each new channel as a weighted sum of the old ones."""

    STEP = "remix/1"

    gains: Gains = Field(min_length=1)

    @model_validator(mode="after")
    def _gains_fit(self) -> Self:
        if any(len(row) != self.of.shape.channels for row in self.gains):
            raise ValueError("each row of gains needs one gain for each channel of the clip")
        return self

    @property
    def shape(self) -> Shape:
        return self.of.shape._replace(channels=len(self.gains))

    def blocks(self, locations: Locations) -> Iterator[Block]:
        for block in map(as_float, self.of.blocks(locations)):
            mixed = np.zeros((len(block), len(self.gains)))
            for channel, gains in enumerate(np.array(self.gains).T):  # not BLAS: see `_mixed_down`
                mixed += block[:, [channel]] * gains
            yield mixed


def converted(recipe: Recipe, rate_hz: int, channels: int) -> Recipe:
    """Return the recipe at this sample rate and channel count, or unchanged if it has them.

    Surround sound is mixed down by its layout. Of channels that cancel, only the first is used.
    """
    if gains := _downmix_gains(recipe, channels):
        recipe = Remix(of=recipe, gains=gains)
    if recipe.shape[:2] == (rate_hz, channels):
        return recipe
    return Convert(of=recipe, rate_hz=rate_hz, channels=channels)


def _downmix_gains(recipe: Recipe, channels: int) -> Gains | None:
    if (before := recipe.shape.channels) in (1, channels):
        return None
    facts = recipe.channel_facts if isinstance(recipe, Span) else None
    gains = surround_gains(facts.speakers if facts else (), before, channels)
    if isinstance(recipe, Span) and recipe.cancels and (channels == 1 or not gains):
        return ((1.0, *[0.0] * (before - 1)),)
    return gains


def _mixed_down(block: Block) -> Block:
    # Adding column by column is several times faster than mean(axis=1). It also avoids BLAS, whose
    # results differ between machines.
    is_float = block.dtype.kind == "f"
    total = block[:, 0].astype(block.dtype if is_float else np.float32)
    for channel in range(1, block.shape[1]):
        total += block[:, channel].astype(total.dtype, copy=False)
    total /= block.shape[1] * (1 if is_float else -np.iinfo(block.dtype).min)
    return total[:, np.newaxis]


def _resampled(blocks: Iterable[Block], from_hz: int, to_hz: int, channels: int) -> Iterator[Block]:
    resampler = soxr.ResampleStream(from_hz, to_hz, channels, dtype="float32", quality="HQ")
    for block in blocks:
        yield resampler.resample_chunk(np.ascontiguousarray(as_float(block), dtype=np.float32))
    yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)
    yield np.zeros((1, channels), np.float32)  # soxr may round the length down where we round up


class Channels(Effect):
    """Selects channels by index: `(0,)` is the left channel, and `(1, 0)` swaps left and right."""

    STEP = "channels/1"

    picks: tuple[NonNegativeInt, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _picks_exist(self) -> Self:
        if max(self.picks) >= self.of.shape.channels:
            raise ValueError(f"the clip has no channel {max(self.picks)}, counting from 0")
        return self

    @property
    def shape(self) -> Shape:
        return self.of.shape._replace(channels=len(self.picks))

    def blocks(self, locations: Locations) -> Iterator[Block]:
        return (block.take(self.picks, axis=1) for block in self.of.blocks(locations))


class Gain(Effect):
    STEP = "gain/1"

    gain_db: float

    def blocks(self, locations: Locations) -> Iterator[Block]:
        amplitude = to_amplitude(self.gain_db)
        return (as_float(block) * amplitude for block in self.of.blocks(locations))


class Fade(Effect):
    """Fades in and out along a quarter sine, so that a crossfade keeps the power constant."""

    STEP = "fade/1"

    in_frames: NonNegativeInt = 0
    out_frames: NonNegativeInt = 0

    @model_validator(mode="after")
    def _fades_fit(self) -> Self:
        if self.in_frames + self.out_frames > self.shape.frames:
            raise ValueError("the fades are longer than the clip")
        return self

    def blocks(self, locations: Locations) -> Iterator[Block]:
        cursor = BlockCursor(self.of.blocks(locations))
        if self.in_frames:
            yield cursor.take_as_float(self.in_frames) * _fade_in_curve(self.in_frames)
        yield from cursor.take(self.shape.frames - self.in_frames - self.out_frames)
        if self.out_frames:
            yield cursor.take_as_float(self.out_frames) * _fade_in_curve(self.out_frames)[::-1]


def _fade_in_curve(frames: int) -> Block:
    return np.sin(np.pi / 2 * (np.arange(frames) + 0.5) / frames)[:, np.newaxis]


class Join(Recipe):
    """Plays the parts one after another, without changing any sample."""

    STEP = "join/1"

    parts: tuple[AnyRecipe, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _parts_match(self) -> Self:
        _require_one_format(self.parts)
        return self

    @cached_property
    def shape(self) -> Shape:
        return self.parts[0].shape._replace(frames=sum(part.shape.frames for part in self.parts))

    @property
    def inputs(self) -> tuple[Recipe, ...]:
        return self.parts

    def blocks(self, locations: Locations) -> Iterator[Block]:
        for part in self.parts:
            yield from part.blocks(locations)


class Layer(Record):
    of: AnyRecipe
    start_frame: NonNegativeInt = 0

    @property
    def end_frame(self) -> int:
        return self.start_frame + self.of.shape.frames


class Mix(Recipe):
    """Adds the layers together. The mix lasts until the last layer ends."""

    STEP = "mix/1"

    layers: tuple[Layer, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _layers_match(self) -> Self:
        _require_one_format(self.inputs)
        return self

    @cached_property
    def shape(self) -> Shape:
        frames = max(layer.end_frame for layer in self.layers)
        return self.layers[0].of.shape._replace(frames=frames)

    @property
    def inputs(self) -> tuple[Recipe, ...]:
        return tuple(layer.of for layer in sorted(self.layers, key=lambda layer: layer.start_frame))

    def blocks(self, locations: Locations) -> Iterator[Block]:
        _, channels, frames = self.shape
        playing: dict[int, BlockCursor] = {}
        for start in range(0, frames, BLOCK_FRAMES):
            end = min(start + BLOCK_FRAMES, frames)
            total = np.zeros((end - start, channels))
            for index, layer in enumerate(self.layers):
                first, last = max(start, layer.start_frame), min(end, layer.end_frame)
                if first >= last:
                    continue
                if index not in playing:
                    playing[index] = BlockCursor(layer.of.blocks(locations))
                total[first - start : last - start] += playing[index].take_as_float(last - first)
                if last == layer.end_frame:
                    del playing[index]  # closes its file
            yield total


def _require_one_format(recipes: Iterable[Recipe]) -> None:
    formats = {recipe.shape[:2] for recipe in recipes}
    if len(formats) > 1:
        raise ValueError(
            f"convert the parts to one rate and channel count first: {sorted(formats)}"
        )
