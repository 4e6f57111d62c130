"""The eight operations, each as a change to a scene with the words that ask for it.

Whatever an edit puts in is a beep, or can be heard in an input. So an editor has all that it needs
to make the target, and the signal checks know what to look for.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from earmark.audio.samples import to_frames
from earmark.audio.synthesis import Tone
from earmark.suites.mmae.builder.scenes import Part, Scene
from earmark.suites.mmae.builder.stems import EVENT_LUFS, softened

ADDITION, REMOVAL, REPLACEMENT = "local addition", "local removal", "local replacement"
EXTRACTION, ALTERATION = "local extraction", "local alteration"
BACKGROUND, FOREGROUND = "global background change", "global foreground change"
OVERALL = "global alteration"

_GAIN_DB = 10
_SEMITONES = 5
_TEMPOS = {"Speed up {} to 1.25 times its speed": 1.25, "Slow {} down to 0.8 times its speed": 0.8}
_BEEPS_HZ = (800, 1000, 1500)
_BEEP_S = 1
_SINE_PEAK_ABOVE_LOUDNESS_DB = 3


@dataclass(frozen=True)
class EditContext:
    """What an operation is given."""

    scene: Scene
    generator: random.Random
    #: The sounds to work on, and how the instruction refers to them.
    targets: Sequence[Part]
    wording: str
    #: What a second clip holds, if the new sound is to come from one.
    donor: Part | None = None


@dataclass(frozen=True)
class SceneEdit:
    scene: Scene
    instruction: str
    #: The sounds that it made or changed, as they are now.
    touched: Sequence[Part] = ()


def addition(request: EditContext) -> SceneEdit:
    """A repeat of the target, or with no target a beep."""
    scene, (start_s,) = request.scene, request.scene.free_starts_s
    if new := request.donor:
        words = f"Put the sound of the second clip into the first, starting at {start_s:.1f} s."
    elif request.targets:
        new = request.targets[0]
        words = f"Play {request.wording} once more, starting at {start_s:.1f} s."
    else:
        new = _beep(request, _BEEP_S)
        words = f"Add a {new.label} from {start_s:.1f} s to {start_s + _BEEP_S:.1f} s."
    new = replace(new, key="added", start_s=start_s)
    return SceneEdit(scene.changed(added=[new]), words, [new])


def removal(request: EditContext) -> SceneEdit:
    return SceneEdit(request.scene.changed(request.targets), f"Remove {request.wording}.")


def replacement(request: EditContext) -> SceneEdit:
    targets = request.targets
    if request.donor:
        substitutes = [request.donor for _ in targets]
        words = "the sound of the second clip, starting at the same time"
    else:
        beep = _beep(request, _BEEP_S)
        substitutes = [beep for _ in targets]
        each = " each" if len(targets) > 1 else ""
        words = f"a {_BEEP_S} s {beep.label}{each}, starting at the same time"
    added = [
        replace(new, key=f"for {old.key}", start_s=old.start_s)
        for old, new in zip(targets, substitutes, strict=True)
    ]
    scene = request.scene.changed(targets, added)
    return SceneEdit(scene, f"Replace {request.wording} with {words}.", added)


def extraction(request: EditContext) -> SceneEdit:
    scene = replace(request.scene, parts=tuple(request.targets))
    words = f"Keep only {request.wording}. Silence all else, and move nothing in time."
    return SceneEdit(scene, words, request.targets)


def alteration(request: EditContext) -> SceneEdit:
    """Of level or pitch, whichever the targets still have as it was."""
    level = [
        (f"Make {{}} {_GAIN_DB} dB louder.", "gain_db", _GAIN_DB),
        (f"Make {{}} {_GAIN_DB} dB softer.", "gain_db", -_GAIN_DB),
    ]
    pitch = [
        (f"Raise the pitch of {{}} by {_SEMITONES} semitones.", "semitones", _SEMITONES),
        (f"Lower the pitch of {{}} by {_SEMITONES} semitones.", "semitones", -_SEMITONES),
    ]
    targets = request.targets
    open_ = [each for each in level + pitch if not any(getattr(p, each[1]) for p in targets)]
    words, field, amount = request.generator.choice(open_)
    changed = [replace(part, **{field: amount}) for part in targets]  # type: ignore[arg-type]
    return SceneEdit(
        request.scene.changed(targets, changed), words.format(request.wording), changed
    )


def background_change(request: EditContext) -> SceneEdit:
    scene, old = request.scene, request.scene.background
    if new := request.donor:
        words = "Replace the background of the first clip with the second clip."
        return SceneEdit(scene.changed([old], [new]), words, [new])
    behind = replace(request, targets=[old], wording=old.name)
    return request.generator.choice([removal, alteration])(behind)


def foreground_change(request: EditContext) -> SceneEdit:
    wording = f"everything but {request.scene.background.name}"
    return alteration(replace(request, targets=request.scene.events, wording=wording))


def overall_alteration(request: EditContext) -> SceneEdit:
    scene, wording = request.scene, "the whole clip"
    if request.generator.random() < 0.5:
        return alteration(replace(request, targets=scene.parts, wording=wording))
    words, tempo = request.generator.choice(list(_TEMPOS.items()))
    parts = tuple(replace(p, tempo=tempo, start_s=round(p.start_s / tempo, 3)) for p in scene.parts)
    changed = replace(scene, parts=parts, duration_s=scene.duration_s / tempo)
    return SceneEdit(changed, f"{words.format(wording)}, keeping the pitch.", parts)


def _beep(request: EditContext, duration_s: float) -> Part:
    rate_hz, frequency_hz = request.scene.rate_hz, request.generator.choice(_BEEPS_HZ)
    tone = Tone(
        rate_hz=rate_hz,
        frames=to_frames(duration_s, rate_hz),
        frequency_hz=frequency_hz,
        peak_dbfs=EVENT_LUFS + _SINE_PEAK_ABOVE_LOUDNESS_DB,
    )
    return Part("beep", f"beep at {frequency_hz} Hz", softened(tone))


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
