"""The eight operations. Each changes the scene, and writes the instruction for that change."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from earmark.benchmark.rubrics.audio_references import AudioReference
from earmark.builders.scenes.composer import BACKGROUND, Entry
from earmark.builders.scenes.scene import Element
from earmark.builders.scenes.stems import Stem
from earmark.suites.mmae.builder.derived_rubrics import NOISE, window
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.sounds.changes import alter
from earmark.suites.mmae.builder.sounds.drawing import COMPOSER, TARGET
from earmark.suites.mmae.builder.sounds.editing import Editing
from earmark.suites.mmae.details import (
    ADDITION,
    ALTERATION,
    BACKGROUND_CHANGE,
    EXTRACTION,
    FOREGROUND_CHANGE,
    GLOBAL_ALTERATION,
    REMOVAL,
    REPLACEMENT,
)

#: The qualities that can be changed in any number of sounds at once.
COMMON_QUALITIES = ("level", "pitch", "reverb")

_SECOND_CLIP = AudioReference("input2")
#: For each size of the change, how far the noise lies below the rest of the clip.
_NOISE_BELOW_DB = ((10, 11, 12), (7, 8, 9), (4, 5, 6))


class Request(NamedTuple):
    editing: Editing
    #: The sounds to work on, and how the instruction refers to them.
    targets: Sequence[Element] = ()
    text: str = ""
    #: Whether a new sound comes from the second clip.
    has_second_clip: bool = False


#: The instruction, and the sounds that the edit added or changed, as they are after it.
Done = tuple[str, Sequence[Element]]


def addition(request: Request) -> Done:
    """Add the second clip, a copy of the target, or without a target a sound that is described."""
    editing, target = request.editing, request.editing.before[TARGET]
    if request.targets and not request.has_second_clip:
        original = request.targets[0]
        stem, phrase, text = original.stem, "add_copy", request.text
    else:
        original, (stem, text) = None, _new_sound(request)
        phrase = "add_clip" if request.has_second_clip else "add_sound"
    entry = Entry("added", stem, target.snr_db or 0, place=target.place)
    new = COMPOSER.placed(entry, editing.after, editing.drawing.generator, editing.before.events)
    if new is None:
        raise Unfit("room in the scene for a new or moved sound")
    if original:
        new = replace(original, key=new.key, start_s=new.start_s)
        editing.origins[new.key] = window(original, "input1")
    elif request.has_second_clip:
        _shown(editing, new)
    editing.apply([], [new])
    editing.asked += [original.key] if original else [new.key]
    return editing.phrasing.sentence(phrase, sound=text, start=f"{new.start_s:.1f}"), [new]


def removal(request: Request) -> Done:
    request.editing.apply(request.targets)
    request.editing.asked += [target.key for target in request.targets]
    return request.editing.phrasing.sentence("remove", sound=request.text), []


def replacement(request: Request) -> Done:
    """The new sound is the second clip, a copy of another sound, or one that is described."""
    editing, targets = request.editing, request.targets
    labels = {target.label for target in targets}
    models = [
        event
        for event in editing.after.events
        if event.label not in labels and editing.is_unique(event) and event in editing.before.events
    ]
    if not request.has_second_clip and editing.choices.random() < 0.4 and models:
        model = editing.drawing.generator.choice(models)
        stem, text = model.stem, editing.phrasing.say("copy_of", sound=editing.described(model))
    else:
        stem, text = _new_sound(request)
    added = [replace(old, key=f"for {old.key}", stem=stem) for old in targets]
    if request.has_second_clip:
        _shown(editing, added[0])
    editing.apply(targets, added)
    editing.asked += [target.key for target in targets]
    phrase = "replace_each" if targets[1:] else "replace"
    return editing.phrasing.sentence(phrase, sound=request.text, new=text), added


def extraction(request: Request) -> Done:
    editing, keys = request.editing, [target.key for target in request.targets]
    editing.apply([element for element in editing.after.elements if element.key not in keys])
    editing.asked += keys
    return editing.phrasing.sentence("extract", sound=request.text), request.targets


def alteration(request: Request) -> Done:
    editing, qualities = request.editing, list(COMMON_QUALITIES)
    if len(request.targets) == 1:
        qualities += ["brightness", "time", *(["side"] if editing.may_be_stereo else [])]
    editing.asked += [target.key for target in request.targets]
    return alter(editing, request.targets, request.text, qualities)


def background_change(request: Request) -> Done:
    editing, old = request.editing, request.editing.after[BACKGROUND]
    text = editing.described(old)
    if request.has_second_clip:
        stem = editing.drawing.background(unlike={each.label for each in editing.after.elements})
        _shown(editing, new := replace(old, key="new background", stem=stem))
        editing.apply([old], [new])
        return editing.phrasing.sentence("replace_background", sound=text), [new]
    kind = editing.least_used(("noise", "fade", "no background", "other background"))
    if kind == "no background":
        editing.apply([old])
        return editing.phrasing.sentence("remove", sound=text), []
    if kind == "noise":
        return _noise(editing)
    return alter(editing, [old], text, ["fade"] if kind == "fade" else ["level", "brightness"])


def foreground_change(request: Request) -> Done:
    editing = request.editing
    text = editing.phrasing.say("foreground", sound=editing.described(editing.after[BACKGROUND]))
    return alter(editing, editing.after.events, text, COMMON_QUALITIES)


def global_alteration(request: Request) -> Done:
    editing, qualities = request.editing, (*COMMON_QUALITIES, "speed")
    return alter(editing, editing.after.elements, editing.phrasing.say("whole_clip"), qualities)


def _new_sound(request: Request) -> tuple[Stem, str]:
    editing = request.editing
    stem = editing.drawing.new_event(unlike={each.label for each in editing.before.elements})
    if request.has_second_clip:
        return stem, editing.phrasing.say("second_clip")
    if (label := editing.label(stem.label)) is None:
        raise Unfit("a label that says what is heard")
    editing.is_open = True
    return stem, editing.phrasing.say("new_sound", label=label)


def _shown(editing: Editing, new: Element) -> None:
    editing.show(new)
    editing.origins[new.key] = _SECOND_CLIP


def _noise(editing: Editing) -> Done:
    is_added, size = editing.choices.random() < 0.5, editing.choices.randint(1, 3)
    below_db = editing.choices.choice(_NOISE_BELOW_DB[size - 1])
    loudness_lufs = round(editing.after.loudness_lufs - below_db, 1)
    noise = Element(NOISE, editing.noise, loudness_lufs, is_background=True)
    editing.sizes.append(size)
    if is_added:
        editing.apply([], [noise])
        editing.amounts["noise"] = below_db
        return editing.phrasing.sentence("add_noise", amount=below_db), [noise]
    editing.before = editing.before.changed(added=[noise])
    return editing.phrasing.sentence(
        "denoise", sound=editing.described(editing.after[BACKGROUND])
    ), []


OPERATIONS: dict[str, Callable[[Request], Done]] = {
    ADDITION: addition,
    REMOVAL: removal,
    REPLACEMENT: replacement,
    EXTRACTION: extraction,
    ALTERATION: alteration,
    BACKGROUND_CHANGE: background_change,
    FOREGROUND_CHANGE: foreground_change,
    GLOBAL_ALTERATION: global_alteration,
}
