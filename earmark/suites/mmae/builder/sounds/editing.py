"""One item while it is being written: its scene before and after, and the names of its sounds."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from earmark.builders.scenes.places import Pan
from earmark.builders.scenes.scene import Element, Scene
from earmark.builders.scenes.stems import Stem
from earmark.suites.mmae.builder.derived_rubrics import NOISE, SceneEdit, window
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.phrasing import Phrasing
from earmark.suites.mmae.builder.sounds.drawing import COMPOSER, TARGET, Drawing

#: How far to one side a sound is that is called left or right.
SIDE = 0.8


class Editing(SceneEdit):
    def __init__(
        self,
        scene: Scene,
        drawing: Drawing,
        choices: random.Random,
        phrasing: Phrasing,
        noise: Stem,
        may_be_stereo: bool,
        used: Counter[str] | None,
    ) -> None:
        """`choices` draws what is done. It repeats its draws while other scenes are tried.

        `used` counts the kinds of change that the task's other items have. With None, they are
        drawn at random.
        """
        super().__init__(scene, scene)
        self.drawing, self.choices, self.phrasing = drawing, choices, phrasing
        self.noise, self.may_be_stereo = noise, may_be_stereo
        self.second_clip: Scene | None = None
        self._used = used
        #: What `least_used` has chosen for this item.
        self.kinds: list[str] = []
        #: By quality, the amount that an instruction names.
        self.amounts: dict[str, float] = {}
        #: The grades of the changes, from 1 to 3.
        self.sizes: list[int] = []
        #: The keys of the events that the instructions single out.
        self.asked: list[str] = []
        #: Whether a sound is added that the instruction only describes.
        self.is_open = False

    def least_used(self, kinds: Sequence[str]) -> str:
        """So that even a small task has every kind of change."""
        used = self._used
        kind = self.choices.choice(kinds) if used is None else min(kinds, key=used.__getitem__)
        self.kinds.append(kind)
        return kind

    def prepare(self, elements: Sequence[Element]) -> None:
        """Change the input itself, as when an edit is to remove a reverberation."""
        self.before = self.before.changed(elements, elements)
        self.apply(elements, elements)

    def apply(self, removed: Sequence[Element], added: Iterable[Element] = ()) -> None:
        self.after = self.after.changed(removed, added)

    def make_stereo(self, key: str, side: float) -> None:
        """Put this sound on one side, and every other one in the centre or on the other side."""
        if self.before[TARGET].place:
            return
        places = {e.key: Pan(self.drawing.generator.choice((0, -side))) for e in self.before.events}
        places[key] = Pan(side)
        self.before, self.after = (
            scene.changed(
                scene.elements, (replace(e, place=places.get(e.key, Pan())) for e in scene.elements)
            )
            for scene in (self.before, self.after)
        )

    def show(self, element: Element) -> None:
        """Play this sound alone as the second clip."""
        alone = replace(element, start_s=0, place=None)
        self.second_clip = Scene((alone,), element.stem.duration_s)

    def check(self) -> None:
        """Raise Unfit unless a listener can follow the edit, and keep its peaks from clipping."""
        gone = [event for event in self.before.events if event.key not in self.after]
        for scene in (self.before, self.after):
            if not all(map(scene.is_audible, scene.elements)):
                raise Unfit("a scene in which every sound stays audible")
        for event in self.after.events:
            is_new = event.key not in self.before or "time" in self.changes.get(event.key, ())
            others = [*self.after.events, *(old for old in gone if old.label == event.label)]
            if is_new and not COMPOSER.fits(event, others, self.after.duration_s):
                raise Unfit("room in the scene for a new or moved sound")
        by_db = max(self.before.excess_db, self.after.excess_db)
        self.before, self.after = self.before.turned_down(by_db), self.after.turned_down(by_db)
        self.second_clip = self.second_clip.turned_down(by_db) if self.second_clip else None

    def label(self, label: str) -> str | None:
        return self.phrasing.label(self.drawing.pool[label][0].material)

    def is_unique(self, element: Element) -> bool:
        """Whether its label alone is enough to find it, before and after the edits so far."""
        alike = {
            e.key for e in (*self.before.events, *self.after.events) if e.label == element.label
        }
        return len(alike) == 1 and bool(self.label(element.label))

    def described(self, *elements: Element) -> str:
        """How an instruction names these sounds.

        If one needs its time to be identified, all get theirs. A single time at the end of a list
        could be read as belonging to the whole list.
        """
        say = self.phrasing.say

        def one(element: Element) -> str:
            label, start = self.label(element.label), f"{element.start_s:.1f}"
            if element.is_background:
                return say("background_named", label=label) if label else say("background")
            if all(map(self.is_unique, elements)):
                return say("sound", label=label)
            return (
                say("sound_at", label=label, start=start) if label else say("event_at", start=start)
            )

        return self.phrasing.listed(map(one, elements))

    def name(self, element: Element) -> str:
        """How a rubric names the sound. Its window tells sounds with one label apart."""
        say = self.phrasing.say
        if element.key == NOISE:
            return say("noise")
        if label := self.label(element.label):
            return say("sound", label=label)
        if element.is_background and element.key in self.before:
            return say("background")
        return say("sound_in", clip=self.origins.get(element.key) or window(element, "input1"))

    def description(self, element: Element) -> tuple[str, list[str]] | None:
        """The wrong options are as likely as the right one: events for an event, and so on."""
        if element.key == NOISE or not self.label(element.label):
            return None
        stretch = window(element, "input1").window_s(self.before.duration_s)
        heard = {
            other.label
            for other in (*self.before.elements, *self.after.elements)
            if other.overlaps(*stretch) and (other.is_background or not element.is_background)
        }
        labels = self.drawing.likely_labels(element.is_background)
        names = filter(None, (self.label(label) for label in labels if label not in heard))
        others = dict.fromkeys(self.phrasing.say("sound", label=name) for name in names)
        others.pop(self.name(element), None)
        return "which_background" if element.is_background else "which_sound", list(others)
