"""The qualities of a sound that an edit can change. Each has two directions and three sizes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from earmark.builders.scenes.places import Pan
from earmark.builders.scenes.scene import Element
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.sounds.editing import SIDE, Editing

#: For each size, the amounts from which one is drawn.
_Sizes = tuple[Sequence[float], Sequence[float], Sequence[float]]

_GAINS_DB: _Sizes = ((6, 7, 8), (9, 10, 11), (12, 13, 14, 15))
_SEMITONES: _Sizes = ((2, 3), (4, 5), (6, 7, 8))
_FASTER: _Sizes = ((1.15, 1.2), (1.25, 1.3, 1.35), (1.4, 1.5))
_SLOWER: _Sizes = ((0.85,), (0.8, 0.75), (0.7, 0.65))
_RT60S_S: _Sizes = ((0.5, 0.6, 0.7, 0.8), (1.0, 1.2, 1.4), (1.6, 1.8, 2.0))
_SHIFTS_S: _Sizes = ((0.6, 0.7, 0.8, 0.9), (1.0, 1.2, 1.5, 1.7), (2.0, 2.5, 3.0))
_FADES_S: _Sizes = ((2.5, 3.0), (3.5, 4.0), (4.5, 5.0))
#: A filter changes a narrower sound only in level.
_LEAST_OCTAVES = 1.5
_CUTOFFS_HZ = (200, 5000)


class _Change(NamedTuple):
    phrase: str
    amount: float
    changed: list[Element]


class _Request(NamedTuple):
    editing: Editing
    targets: Sequence[Element]
    #: 1 for more of the quality, and -1 for less.
    direction: int
    size: int

    def amount(self, sizes: _Sizes) -> float:
        return self.editing.choices.choice(sizes[self.size - 1])

    def treated(self, more: str, less: str, amount: float, /, **treatment: float) -> _Change:
        changed = [target.treated(**treatment) for target in self.targets]
        return _Change(more if self.direction > 0 else less, amount, changed)


def alter(
    editing: Editing, targets: Sequence[Element], text: str, qualities: Sequence[str]
) -> tuple[str, list[Element]]:
    """Change one of the qualities that no earlier edit has changed. Returns the instruction too."""
    choices = editing.choices
    quality = editing.least_used([each for each in qualities if each not in editing.amounts])
    direction, size = choices.choice((-1, 1)), choices.randint(1, 3)
    phrase, amount, changed = _CHANGES[quality](_Request(editing, targets, direction, size))
    editing.apply(changed, changed)
    editing.amounts[quality] = amount if quality == "speed" else direction * amount
    editing.sizes.append(size)
    for element in changed:
        editing.changes.setdefault(element.key, {})[quality] = direction
    return editing.phrasing.sentence(phrase, sound=text, amount=amount), changed


def _level(request: _Request) -> _Change:
    gain_db = request.amount(_GAINS_DB)
    return request.treated("louder", "softer", gain_db, gain_db=request.direction * gain_db)


def _pitch(request: _Request) -> _Change:
    semitones = request.amount(_SEMITONES)
    return request.treated("higher", "lower", semitones, semitones=request.direction * semitones)


def _speed(request: _Request) -> _Change:
    """Of the whole clip."""
    editing, tempo = request.editing, request.amount(_FASTER if request.direction > 0 else _SLOWER)
    removed = {event.label for event in editing.before.events if event.key not in editing.after}
    if any(target.label in removed for target in request.targets):
        raise Unfit("a removed sound with a label of its own")
    editing.after = replace(editing.after, duration_s=editing.after.duration_s / tempo)
    change = request.treated("faster", "slower", tempo, tempo=tempo)
    moved = [replace(each, start_s=round(each.start_s / tempo, 3)) for each in change.changed]
    return change._replace(changed=moved)


def _reverb(request: _Request) -> _Change:
    """To remove a reverberation, it is put into the input."""
    editing, rt60_s = request.editing, request.amount(_RT60S_S)
    change = request.treated("reverberate", "dry", rt60_s, rt60_s=rt60_s)
    if request.direction > 0:
        return change
    if any(target not in editing.before.elements for target in request.targets):
        raise Unfit("a sound that no earlier edit has changed")
    editing.prepare(change.changed)
    return change._replace(changed=list(request.targets))


def _brightness(request: _Request) -> _Change:
    """The filter removes half, 65 % or 80 % of the sound's power."""
    quantiles_hz = request.targets[0].stem.quantiles_hz
    cutoff_hz = float(f"{quantiles_hz[2 + request.direction * (request.size - 1)]:.2g}")
    highest_hz = min(_CUTOFFS_HZ[1], 0.4 * request.targets[0].stem.recipe.shape.rate_hz)
    is_wide = quantiles_hz[-1] >= quantiles_hz[0] * 2**_LEAST_OCTAVES
    if not (is_wide and _CUTOFFS_HZ[0] <= cutoff_hz <= highest_hz):
        raise Unfit("a sound with a wide spectrum")
    setting = "highpass_hz" if request.direction > 0 else "lowpass_hz"
    return request.treated("high_pass", "low_pass", cutoff_hz, **{setting: cutoff_hz})


def _fade(request: _Request) -> _Change:
    fade_s = request.amount(_FADES_S)
    setting = "fade_in_s" if request.direction > 0 else "fade_out_s"
    return request.treated("fade_in", "fade_out", fade_s, **{setting: fade_s})


def _time(request: _Request) -> _Change:
    [target], shift_s = request.targets, request.amount(_SHIFTS_S)
    if not request.editing.is_unique(target):
        raise Unfit("a sound with a name of its own")
    moved = replace(target, start_s=round(target.start_s + request.direction * shift_s, 1))
    return _Change("later" if request.direction > 0 else "earlier", shift_s, [moved])


def _side(request: _Request) -> _Change:
    """From one side to the centre, from the centre to one side, or across."""
    editing, key, towards = request.editing, request.targets[0].key, request.direction * SIDE
    old, new = {1: (-towards, 0), 2: (0, towards), 3: (-towards, towards)}[request.size]
    was_stereo = bool(editing.after[key].place)
    editing.make_stereo(key, old or SIDE)
    if not was_stereo:
        editing.prepare([replace(editing.after[key], place=Pan(old))])
    elif editing.after[key].place != Pan(old):
        raise Unfit("a sound on the other side")
    phrase = "to_the_centre" if not new else "to_the_right" if new > 0 else "to_the_left"
    return _Change(phrase, abs(new - old), [replace(editing.after[key], place=Pan(new))])


_CHANGES: dict[str, Callable[[_Request], _Change]] = {
    "level": _level,
    "pitch": _pitch,
    "speed": _speed,
    "reverb": _reverb,
    "brightness": _brightness,
    "fade": _fade,
    "time": _time,
    "side": _side,
}
