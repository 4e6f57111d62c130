"""The eight operations. Each changes a scene and writes the instruction for that change.

A sound that an edit adds is either a beep or can be heard in an input. So an editor has all that it
needs to make the target, and the signal checks know what to look for.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from earmark.audio.samples import to_frames
from earmark.audio.synthesis import Tone
from earmark.suites.mmae.builder.onsets import BEEP_S, onset_for_addition
from earmark.suites.mmae.builder.scenes import Element, Scene
from earmark.suites.mmae.builder.stems import EVENT_LUFS, softened

ADDITION, REMOVAL, REPLACEMENT = "local addition", "local removal", "local replacement"
EXTRACTION, ALTERATION = "local extraction", "local alteration"
BACKGROUND, FOREGROUND = "global background change", "global foreground change"
OVERALL = "global alteration"

_GAIN_DB = 10
_SEMITONES = 5
_TEMPOS = {"Speed up {} to 1.25 times its speed": 1.25, "Slow {} down to 0.8 times its speed": 0.8}
_BEEPS_HZ = (800, 1000, 1500)
_SINE_PEAK_ABOVE_LOUDNESS_DB = 3


@dataclass(frozen=True)
class EditContext:
    """What an operation is given."""

    scene: Scene
    generator: random.Random
    #: The sounds to work on, and how the instruction refers to them.
    targets: Sequence[Element]
    target_text: str
    #: The sound in the second clip, if the edit takes its new sound from there.
    new_sound: Element | None = None


@dataclass(frozen=True)
class SceneEdit:
    scene: Scene
    instruction: str
    #: The sounds that the edit added or changed, as they are after it.
    touched: Sequence[Element] = ()


def addition(request: EditContext) -> SceneEdit:
    """Add a repeat of the target, or a beep if there is no target."""
    if new := request.new_sound:
        words = "Mix the second clip into the first. Let the added sound start"
    elif request.targets:
        new = request.targets[0]
        words = f"Mix in a copy of {request.target_text}. Let the copy start"
    else:
        new = _beep(request)
        words = f"Mix in a {BEEP_S} s {new.label}. Let it start"
    start_s = onset_for_addition(new, request.scene, request.generator)
    new = replace(new, element_id="added", start_s=start_s)
    return SceneEdit(request.scene.changed(added=[new]), f"{words} at {start_s:.1f} s.", [new])


def removal(request: EditContext) -> SceneEdit:
    return SceneEdit(request.scene.changed(request.targets), f"Remove {request.target_text}.")


def replacement(request: EditContext) -> SceneEdit:
    targets, new = request.targets, request.new_sound or _beep(request)
    new_text = "the second clip" if request.new_sound else f"a {BEEP_S} s {new.label}"
    words = (
        f"Replace {request.target_text} with {new_text}. "
        "Let the new sound start where the old one started."
        if len(targets) == 1
        else f"Replace {request.target_text}, each with {new_text}. "
        "Let each beep start where the sound that it replaces started."
    )
    added = [
        replace(new, element_id=f"for {old.element_id}", start_s=old.start_s) for old in targets
    ]
    return SceneEdit(request.scene.changed(targets, added), words, added)


def extraction(request: EditContext) -> SceneEdit:
    scene = replace(request.scene, elements=tuple(request.targets))
    words = f"Keep only {request.target_text}. Silence everything else, and move nothing in time."
    return SceneEdit(scene, words, request.targets)


def alteration(request: EditContext) -> SceneEdit:
    """Change the level or the pitch, whichever an earlier edit has not changed."""
    level = [
        (f"Make {{}} {_GAIN_DB} dB louder.", "gain_db", _GAIN_DB),
        (f"Make {{}} {_GAIN_DB} dB softer.", "gain_db", -_GAIN_DB),
    ]
    amount_text = f"by {_SEMITONES} semitones, keeping the speed"
    pitch = [
        (f"Raise the pitch of {{}} {amount_text}.", "semitones", _SEMITONES),
        (f"Lower the pitch of {{}} {amount_text}.", "semitones", -_SEMITONES),
    ]
    targets = request.targets
    possible = [each for each in level + pitch if not any(getattr(p, each[1]) for p in targets)]
    words, field, amount = request.generator.choice(possible)
    changed = [replace(element, **{field: amount}) for element in targets]  # type: ignore[arg-type]
    return SceneEdit(
        request.scene.changed(targets, changed), words.format(request.target_text), changed
    )


def background_change(request: EditContext) -> SceneEdit:
    scene, old = request.scene, request.scene.background
    if new := request.new_sound:
        words = "Replace the background of the first clip with the second clip."
        return SceneEdit(scene.changed([old], [new]), words, [new])
    on_background = replace(request, targets=[old], target_text=old.name)
    return request.generator.choice([removal, alteration])(on_background)


def foreground_change(request: EditContext) -> SceneEdit:
    target_text = f"everything except {request.scene.background.name}"
    return alteration(replace(request, targets=request.scene.events, target_text=target_text))


def overall_alteration(request: EditContext) -> SceneEdit:
    scene, target_text = request.scene, "the whole clip"
    if request.generator.random() < 0.5:
        return alteration(replace(request, targets=scene.elements, target_text=target_text))
    words, tempo = request.generator.choice(list(_TEMPOS.items()))
    elements = tuple(
        replace(p, tempo=tempo, start_s=round(p.start_s / tempo, 3)) for p in scene.elements
    )
    changed = replace(scene, elements=elements, duration_s=scene.duration_s / tempo)
    return SceneEdit(changed, f"{words.format(target_text)}, keeping the pitch.", elements)


def _beep(request: EditContext) -> Element:
    rate_hz, frequency_hz = request.scene.rate_hz, request.generator.choice(_BEEPS_HZ)
    tone = Tone(
        rate_hz=rate_hz,
        frames=to_frames(BEEP_S, rate_hz),
        frequency_hz=frequency_hz,
        peak_dbfs=EVENT_LUFS + _SINE_PEAK_ABOVE_LOUDNESS_DB,
    )
    return Element("beep", f"beep at {frequency_hz} Hz", softened(tone))


OPERATIONS: dict[str, Callable[[EditContext], SceneEdit]] = {
    ADDITION: addition,
    REMOVAL: removal,
    REPLACEMENT: replacement,
    EXTRACTION: extraction,
    ALTERATION: alteration,
    BACKGROUND: background_change,
    FOREGROUND: foreground_change,
    OVERALL: overall_alteration,
}
