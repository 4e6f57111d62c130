"""A source in a rectangular room, rendered binaurally.

Pyroomacoustics finds the image sources. For each one, we add the head's response for its direction
at the nearest whole frame. The delay between the ears is part of that response, so the rounding
does not change it.
"""

import math
from collections.abc import Hashable
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import Field, PositiveFloat, model_validator

from earmark.audio.geometry import SPEED_OF_SOUND_M_S, Point
from earmark.audio.hrtf import LONGEST_RESPONSE_S, Binaural, Head, convolved
from earmark.audio.samples import Block, Shape, to_frames
from earmark.core.records import Settings


class Room(Settings):
    #: The length (in the direction that the listener faces), the width and the height.
    size_m: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    #: The share of energy that each surface absorbs, at all frequencies.
    absorption: float = Field(0.25, gt=0, le=1)
    #: The most surfaces from which one path of the sound is reflected.
    max_order: int = Field(10, ge=0, le=40)
    #: Scales the reflections that arrive more than `late_after_s` after the direct sound.
    late_gain: float = Field(0.5, ge=0, le=1)
    #: When the late reflections begin.
    late_after_s: PositiveFloat = 0.08

    def holds(self, point_m: Point, clearance_m: float = 0) -> bool:
        return all(
            clearance_m < place < size - clearance_m
            for place, size in zip(point_m, self.size_m, strict=True)
        )

    @property
    def ring_s(self) -> float:
        """An upper limit on the length of any impulse response in this room."""
        *others, longest = sorted(self.size_m)
        farthest_m = math.hypot((self.max_order + 1) * longest, *others)
        return farthest_m / SPEED_OF_SOUND_M_S + LONGEST_RESPONSE_S


def shifted(point_m: Point, offset_m: Point) -> Point:
    x, y, z = (place + offset for place, offset in zip(point_m, offset_m, strict=True))
    return x, y, z


class InRoom(Binaural):
    """A source in a room. The gain of the direct sound is 1 / distance in metres.

    The direct sound always starts at the first frame, and the clip's length does not depend on the
    position. So neither the silence before a sound nor the size of its file reveals where it is.
    """

    STEP = "room/1"

    room: Room
    listener_m: Point
    #: The vector from the listener to the source.
    offset_m: Point

    @model_validator(mode="after")
    def _can_be_simulated(self) -> Self:
        if self.of.shape.channels != 1:
            raise ValueError("a source in a room must be mono")
        if not any(self.offset_m):
            raise ValueError("the source is at the centre of the head")
        source_m = shifted(self.listener_m, self.offset_m)
        for name, point_m in (("listener", self.listener_m), ("source", source_m)):
            if not self.room.holds(point_m):
                raise ValueError(f"the {name} at {point_m} is outside the room {self.room.size_m}")
        return self

    @property
    def shape(self) -> Shape:
        rate_hz, _, frames = self.of.shape
        return Shape(rate_hz, 2, frames + to_frames(self.room.ring_s, rate_hz))

    @property
    def shared_work(self) -> Hashable:
        return self.room, self.listener_m, self.offset_m, self.head_digest

    def at_ears(self, dry: Block, head: Head) -> Block:
        response = room_response(
            self.room, self.listener_m, self.offset_m, head, self.shape.rate_hz
        )
        return convolved(dry, response)


@lru_cache(maxsize=512)
def room_response(
    room: Room, listener_m: Point, offset_m: Point, head: Head, rate_hz: int
) -> Block:
    """Return the binaural room impulse response, with the shape (frames, ears)."""
    import pyroomacoustics

    shoebox = pyroomacoustics.ShoeBox(
        room.size_m,
        fs=rate_hz,
        materials=pyroomacoustics.Material(room.absorption),
        max_order=room.max_order,
    )
    shoebox.add_source(shifted(listener_m, offset_m))
    shoebox.add_microphone(listener_m)
    shoebox.image_source_model()
    source = shoebox.sources[0]
    offsets_m = source.images.T.astype(np.float64) - listener_m
    distances_m = np.sqrt((offsets_m**2).sum(axis=1))
    delays_s = (distances_m - distances_m.min()) / SPEED_OF_SOUND_M_S
    gains = source.damping[0] / distances_m
    gains[delays_s > room.late_after_s] *= room.late_gain
    arrivals = head.responses[head.nearest(offsets_m)]
    arrivals *= gains.astype(np.float32)[:, np.newaxis, np.newaxis]
    response = np.zeros((to_frames(room.ring_s, rate_hz) + 1, 2), np.float32)
    for start, arrival in zip(
        np.rint(delays_s * rate_hz).astype(int).tolist(), arrivals, strict=True
    ):
        response[start : start + len(arrival)] += arrival
    return response
