"""Where a sound of a scene comes from. Either kind of place gives it two channels."""

import math
from dataclasses import dataclass

from earmark.audio.edits import Remix
from earmark.audio.geometry import Point, Position
from earmark.audio.loudness import AtLoudness
from earmark.audio.motion import Moving, PastHead
from earmark.audio.recipe import Recipe
from earmark.audio.rooms import InRoom, Room


@dataclass(frozen=True)
class Pan:
    """A place between two loudspeakers, as on a mixing desk."""

    #: From -1, which is fully left, to 1, which is fully right.
    side: float = 0

    def placed(self, sound: Recipe, loudness_lufs: float) -> Recipe:
        angle = (self.side + 1) * math.pi / 4
        return Remix(of=sound, gains=((round(math.cos(angle), 4),), (round(math.sin(angle), 4),)))


@dataclass(frozen=True)
class Direction:
    """A place around the listener's head, for headphones."""

    position: Position
    #: Where the sound is when it ends, if it moves. It can move only in the open air.
    end: Position | None = None
    #: A room and the listener's place in it. Without one, the sound is in the open air.
    room: tuple[Room, Point] | None = None
    #: The digest of a SOFA file. The default is the KEMAR head.
    head_digest: str | None = None

    def __post_init__(self) -> None:
        if self.room and self.end:
            raise ValueError("a sound cannot move in a room; leave out the room or the end")

    def placed(self, sound: Recipe, loudness_lufs: float) -> Recipe:
        """The loudness is set at the ears, so that it tells nothing about the place."""
        start_m, head = self.position.offset_m, self.head_digest
        at_ears: Recipe
        if self.room:
            room, listener_m = self.room
            at_ears = InRoom(
                of=sound, room=room, listener_m=listener_m, offset_m=start_m, head_digest=head
            )
        else:
            moving = Moving(of=sound, start_m=start_m, end_m=(self.end or self.position).offset_m)
            at_ears = PastHead(of=moving, head_digest=head)
        return AtLoudness(of=at_ears, loudness_lufs=round(loudness_lufs, 1))


Place = Pan | Direction
