"""Drawing a scene: when each event starts, and how loud it is.

Three rules let a listener be sure of what happens. Every event is audible. Events start far enough
apart to hear their order. Events with the same label do not overlap.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from earmark.audio.loudness import STEP_S
from earmark.builders.scenes.places import Pan, Place
from earmark.builders.scenes.scene import Element, Scene
from earmark.builders.scenes.stems import Stem
from earmark.core.records import Grid

#: Settings that list the grades of difficulty.
SnrGrades = Grid[Annotated[float, Field(ge=0, le=40)]]
OverlapGrades = Grid[Literal[0, 50, 100]]

BACKGROUND = "background"

_LAYOUTS = 40
_DRAWS_OF_A_START = 30


@dataclass(frozen=True)
class Entry:
    """An event that a scene should have."""

    key: str
    stem: Stem
    #: Its loudness above the background's. Where the background swells, it is louder by as much.
    snr_db: float
    #: The earliest and the latest start. The default is anywhere, after a moment of background.
    starts_s: tuple[float, float] | None = None
    place: Place | None = None
    #: How much of it other events should cover. The scene says how much they really do.
    overlap_percent: int | None = None


@dataclass(frozen=True)
class Composer:
    background_lufs: float = -36
    #: The least time between the starts of two events.
    onset_gap_s: float = 0.7
    #: The least time between two events with the same label.
    pause_s: float = 0.15
    #: How long the background is heard alone at the start.
    lead_in_s: float = 0.3
    #: Starts are multiples of this.
    step_s: float = 0.1

    def compose(
        self, background: Stem, entries: Sequence[Entry], generator: random.Random
    ) -> Scene | None:
        """A scene as long as the background, or None if the entries cannot keep the rules."""
        is_stereo = any(entry.place for entry in entries)
        centre = Pan() if is_stereo and background.recipe.shape.channels == 1 else None
        bed = Element(BACKGROUND, background, self.background_lufs, 0, True, place=centre)
        if is_stereo:
            entries = [replace(entry, place=entry.place or Pan()) for entry in entries]
        best: tuple[int, Scene] | None = None
        for _ in range(_LAYOUTS):
            scene = self._layout(Scene((bed,), background.duration_s), entries, generator)
            if scene and all(map(scene.is_audible, scene.events)):
                misses = sum(
                    abs(scene.overlap_percent(scene[entry.key]) - entry.overlap_percent)
                    for entry in entries
                    if entry.overlap_percent is not None
                )
                best = (misses, scene) if best is None or misses < best[0] else best
                if not misses:
                    break
        return best[1].turned_down(best[1].excess_db) if best else None

    def placed(
        self, entry: Entry, scene: Scene, generator: random.Random, avoid: Sequence[Element] = ()
    ) -> Element | None:
        """The entry as one more event of the scene. It also keeps its distance from `avoid`."""
        latest_s = scene.duration_s - entry.stem.duration_s
        first_s, last_s = entry.starts_s or (self.lead_in_s, latest_s)
        first = math.ceil(round(first_s / self.step_s, 6))
        last = math.floor(round(min(last_s, latest_s) / self.step_s, 6))
        for _ in range(_DRAWS_OF_A_START if first <= last else 0):
            start_s = round(generator.randint(first, last) * self.step_s, 3)
            loudness_lufs = round(_masking_lufs(scene, start_s, entry.stem) + entry.snr_db, 1)
            event = Element(
                entry.key,
                entry.stem,
                loudness_lufs,
                start_s,
                snr_db=entry.snr_db,
                place=entry.place,
            )
            if self.fits(event, [*scene.events, *avoid], scene.duration_s):
                return event
        return None

    def fits(self, event: Element, others: Sequence[Element], duration_s: float) -> bool:
        """Whether it lies inside the scene, and can be told apart from the other events."""
        around = (event.start_s - self.pause_s, event.end_s + self.pause_s)
        return (
            event.start_s >= 0
            and event.end_s <= duration_s + 1e-6
            and all(
                round(abs(event.start_s - other.start_s), 6) >= self.onset_gap_s
                and not (other.label == event.label and other.overlaps(*around))
                for other in others
                if other.key != event.key
            )
        )

    def _layout(
        self, scene: Scene, entries: Sequence[Entry], generator: random.Random
    ) -> Scene | None:
        for entry in entries:
            if (event := self.placed(entry, scene, generator)) is None:
                return None
            scene = scene.changed(added=[event])
        return scene


def _masking_lufs(scene: Scene, start_s: float, stem: Stem) -> float:
    """The background's loudness while the stem plays, but no less than its overall loudness."""
    background = scene.background
    powers = background.stem.powers[round(start_s / STEP_S) :][: len(stem.powers)]
    return background.loudness_lufs + 10 * math.log10(max(1, float(powers.mean())))
