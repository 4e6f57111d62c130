"""Rubrics that follow from the difference between a scene and its edit.

Each Instruction Following rubric states a difference, so the untouched input fails it. Each
Consistency rubric holds for the input and the target alike.
"""

import math
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from earmark.audio.edits import excerpt
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark.rubrics.audio_references import OUTPUT, AudioReference
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, SignalCheck
from earmark.builders.scenes.scene import Element, Scene, Treatment
from earmark.suites.mmae.builder.made_edits import StemClips
from earmark.suites.mmae.builder.rubric_forms import WHOLE_INPUT, WHOLE_OUTPUT, RubricWriter
from earmark.suites.mmae.measuring.signal_checks import GONE_DB

#: A level within this range of the original counts as the same, not as louder or softer.
SAME_DB = 4.0
#: The key of the noise that an edit adds or removes.
NOISE = "noise"

#: Editors differ in how much of a filter, a room or a fade they apply. So the changed form of the
#: sound need only have this level, and the old form may remain beside it.
_PARTLY_DB = -9.0
_GRADUAL = ("reverb", "brightness", "fade", "side")
#: What may be asked of a changed sound with the answer "about the same".
_STAYS = {
    "level": ("pitch", "reverb"),
    "pitch": ("level", "speed"),
    "speed": ("pitch", "level"),
    "reverb": ("pitch", "speed"),
}
_SHARE_ASKED_FOR_SAMENESS = 0.1
_SHORTEST_WINDOW_S = 0.4
_WRONG_NAMES = 2


@dataclass
class SceneEdit:
    before: Scene
    after: Scene
    #: For each changed sound, the qualities that changed, each with the direction 1 or -1.
    changes: dict[str, dict[str, int]] = field(default_factory=dict)
    #: Where each added sound can be heard in an input, if it can.
    origins: dict[str, AudioReference] = field(default_factory=dict)


class Naming(Protocol):
    def name(self, element: Element) -> str:
        """What a rubric calls the sound."""

    def description(self, element: Element) -> tuple[str, Sequence[str]] | None:
        """The phrase that asks which sound it is, and names of sounds that are not heard there."""


def window(element: Element, clip: str) -> AudioReference:
    """The stretch in which the sound is heard, rounded outwards to tenths of a second."""
    if element.is_background:
        return AudioReference(clip)
    end_s = max(element.end_s, element.start_s + _SHORTEST_WINDOW_S)
    first, last = math.floor(round(element.start_s * 10, 6)), math.ceil(round(end_s * 10, 6))
    return AudioReference(clip, first / 10, last / 10)


class DerivedRubrics:
    def __init__(
        self,
        edit: SceneEdit,
        naming: Naming,
        writer: RubricWriter,
        generator: random.Random,
        qualities: Collection[str] = tuple(_STAYS),
    ) -> None:
        """`qualities` are those that other items change, so asking about them tells nothing."""
        self._qualities = qualities
        self._edit, self._name, self._naming = edit, naming.name, naming
        self._writer, self._generator = writer, generator
        self.stems = StemClips()
        self._names = {e: self._stem(e, edit.before) for e in edit.before.elements}
        self._names |= {e: self._stem(e, edit.after) for e in edit.after.elements}
        self._untouched = [e for e in edit.before.elements if e in edit.after.elements]

    def write(self) -> None:
        before, after = self._edit.before, self._edit.after
        removed = [old for old in before.elements if old.key not in after]
        added = [new for new in after.elements if new.key not in before]
        for old in removed:
            self._gone(old, is_replaced=any(_takes_the_place(new, old) for new in added))
        for new in added:
            self._added(new)
        subjects = []
        for key, qualities in self._edit.changes.items():
            old = before[key] if key in before else replace(after[key], treatment=Treatment())
            subject = self._name(old), [self._clips(old, after[key], each) for each in qualities]
            if subject in subjects:  # a repeated sound, where a rubric names the whole clip
                continue
            subjects.append(subject)
            for quality, direction in qualities.items():
                self._changed(old, after[key], quality, direction)
            if key in before:
                self._still_there(old, after[key], qualities)
        self._kept(is_sameness_due=bool(removed and added))
        if all(new.key != NOISE for new in added):
            self._writer.quality()

    def _gone(self, old: Element, is_replaced: bool) -> None:
        left_in = self._if_left_in(old)
        check = self._check([old, left_in], highest_db=GONE_DB)
        heard, moved = window(old, OUTPUT), window(left_in, OUTPUT)
        if is_replaced:
            self._writer.sameness(self._name(old), (window(old, "input1"), heard), False, check)
            return
        if moved != heard:
            starts_s, ends_s = zip(*((w.start_s, w.end_s) for w in (heard, moved)), strict=True)
            heard = AudioReference(OUTPUT, min(starts_s), max(ends_s))
        self._writer.presence(FOLLOWING, self._name(old), heard, False, check)

    def _added(self, new: Element) -> None:
        if new.key == NOISE:
            check = self._check([new], _PARTLY_DB, -_PARTLY_DB).replace(may_hold_for_noise=True)
            clips = {"input": WHOLE_INPUT, "output": WHOLE_OUTPUT}
            self._writer.yes_or_no(FOLLOWING, "is_noisier", True, check, **clips)
        else:
            check = self._check([new, replace(new, treatment=Treatment())], GONE_DB)
            self._writer.presence(FOLLOWING, self._name(new), window(new, OUTPUT), True, check)

    def _changed(self, old: Element, new: Element, quality: str, direction: int) -> None:
        if quality == "level":
            bounds_db = (SAME_DB, None) if direction > 0 else (GONE_DB, -SAME_DB)
            check = self._check([new, old], *bounds_db)
        elif quality in _GRADUAL:
            check = self._check([new], _PARTLY_DB + min(0, new.treatment.gain_db))
        else:
            check = self._check([new], GONE_DB, instead_of=[old])
        clips = self._clips(old, new, quality)
        self._writer.comparison(quality, direction, check, clips, sound=self._name(old))

    def _still_there(self, old: Element, new: Element, changed: Mapping[str, int]) -> None:
        unchanged = set(self._qualities).difference(changed)
        staying = [each for q in changed for each in _STAYS.get(q, ()) if each in unchanged]
        if staying and self._generator.random() < 0.5:
            quality = self._generator.choice(staying)
            bounds_db = (-SAME_DB, SAME_DB) if quality == "level" else (GONE_DB, None)
            check, clips = self._check([old, new], *bounds_db), self._clips(old, new, quality)
            self._writer.comparison(quality, 0, check, clips, sound=self._name(old))
        else:
            _, heard = self._clips(old, new, "")
            check = self._check([old, new], GONE_DB)
            self._writer.presence(CONSISTENCY, self._name(old), heard, True, check)

    def _kept(self, is_sameness_due: bool) -> None:
        """One rubric for each untouched sound, in a form whose other answers are being used."""
        qualities = [quality for each in self._edit.changes.values() for quality in each]
        due = [quality for quality in qualities if self._generator.random() < 0.5]
        for element in self._generator.sample(self._untouched, len(self._untouched)):
            name, check = self._name(element), self._check([element], -SAME_DB, SAME_DB)
            described = self._naming.description(element)
            if due and not (element.is_background and due[-1] == "time"):
                clips = self._clips(element, element, due[-1])
                self._writer.comparison(due.pop(), 0, check, clips, sound=name)
            elif (
                is_sameness_due
                or not (described and described[1])
                or self._generator.random() < _SHARE_ASKED_FOR_SAMENESS
            ):
                self._writer.sameness(name, self._clips(element, element, ""), True, check)
                is_sameness_due = False
            else:
                (phrase, others), (before, after) = described, self._clips(element, element, "")
                options = [name, *others[:_WRONG_NAMES]]
                self._writer.description(
                    CONSISTENCY, phrase, options, check, input=before, output=after
                )

    def _clips(
        self, old: Element, new: Element, quality: str
    ) -> tuple[AudioReference, AudioReference]:
        """A window would give the answer away if the sound has moved, or might have."""
        has_moved = (old.start_s, old.end_s) != (new.start_s, new.end_s)
        if origin := self._edit.origins.get(old.key):
            return origin, window(new, OUTPUT)
        if has_moved or quality in ("time", "speed"):
            return WHOLE_INPUT, WHOLE_OUTPUT
        return window(old, "input1"), window(new, OUTPUT)

    def _if_left_in(self, removed: Element) -> Element:
        """How the sound is heard if an editor forgets to remove it, but changes all the rest."""
        events = self._edit.after.events
        treatments = {replace(event.treatment, gain_db=0) for event in events}
        if removed.is_background or len(treatments) != 1 or len(events) < 2:
            return removed
        [treatment] = treatments
        start_s = round(removed.start_s / treatment.tempo, 3)
        return replace(removed, treatment=treatment, start_s=start_s)

    def _check(
        self,
        forms: Sequence[Element],
        lowest_db: float | None = None,
        highest_db: float | None = None,
        instead_of: Sequence[Element] = (),
    ) -> SignalCheck:
        def names(elements: Sequence[Element]) -> tuple[str, ...]:
            found = (self._names.get(e) or self._stem(e, self._edit.after) for e in elements)
            return tuple(dict.fromkeys(found))

        return SignalCheck(
            stems=names(forms),
            lowest_db=lowest_db,
            highest_db=highest_db,
            instead_of=names(instead_of),
            beside=names(self._untouched),
        )

    def _stem(self, element: Element, scene: Scene) -> str:
        sound = element.sound
        rate_hz, _, frames = sound.shape
        left = to_frames(scene.duration_s, rate_hz) - to_frames(element.start_s, rate_hz)
        heard = excerpt(sound, 0, left) if frames > left else sound
        return self.stems.add(ClipPlan(recipe=heard, sources=element.stem.sources), element.start_s)


def _takes_the_place(new: Element, old: Element) -> bool:
    return (new.start_s, new.is_background) == (old.start_s, old.is_background)
