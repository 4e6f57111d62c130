"""Ways to point at a sound without naming it. Each raises Unfit if it could mean another sound."""

from collections.abc import Callable

from earmark.builders.scenes.scene import Element
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.sounds.drawing import TARGET
from earmark.suites.mmae.builder.sounds.editing import SIDE, Editing

_CLEARLY_DB = 5
_CLEARLY_LONGER = 1.6
_UNCLEAR = "a sound that stands out from the others"


def find_by_clue(editing: Editing) -> tuple[list[Element], str]:
    """The sounds that are meant, and the words that lead to them."""
    clues = [*_CLUES, *([_by_side] if editing.may_be_stereo else [])]
    clue = editing.choices.choice(clues)
    text, target = clue(editing), editing.after[TARGET]
    if clue is _by_repeat:
        return [event for event in editing.after.events if event.label == target.label], text
    return [target], text


def _others(editing: Editing) -> list[Element]:
    return [event for event in editing.before.events if event.key != TARGET]


def _by_order(editing: Editing) -> str:
    keys = [event.key for event in editing.before.events]
    ordinal = {0: "first", 1: "second", len(keys) - 1: "last"}.get(keys.index(TARGET), "third")
    return editing.phrasing.say("clue_order", ordinal=editing.phrasing.say(ordinal))


def _by_neighbour(editing: Editing) -> str:
    events, step = editing.before.events, editing.choices.choice((-1, 1))
    place = events.index(editing.before[TARGET]) + step
    if not (0 <= place < len(events) and editing.is_unique(events[place])):
        raise Unfit("a neighbouring sound with a name of its own")
    phrase = "clue_after" if step < 0 else "clue_before"
    return editing.phrasing.say(phrase, sound=editing.described(events[place]))


def _by_level(editing: Editing) -> str:
    """The peaks must agree with the loudness, because listeners may go by either."""
    target, sign = editing.before[TARGET], editing.choices.choice((-1, 1))
    for other in _others(editing):
        loudness_db = sign * (target.loudness_lufs - other.loudness_lufs)
        if loudness_db < _CLEARLY_DB or sign * (target.peak_dbfs - other.peak_dbfs) < 0:
            raise Unfit(_UNCLEAR)
    return editing.phrasing.say("clue_loudest" if sign > 0 else "clue_softest")


def _by_length(editing: Editing) -> str:
    length_s, sign = editing.before[TARGET].stem.duration_s, editing.choices.choice((-1, 1))
    if any((length_s / e.stem.duration_s) ** sign < _CLEARLY_LONGER for e in _others(editing)):
        raise Unfit(_UNCLEAR)
    return editing.phrasing.say("clue_longest" if sign > 0 else "clue_shortest")


def _by_repeat(editing: Editing) -> str:
    events, target = editing.before.events, editing.before[TARGET]
    has_twin = any(other.stem == target.stem for other in _others(editing))
    if not has_twin or len({event.label for event in events}) != len(events) - 1:
        raise Unfit("exactly one sound that is heard twice")
    return editing.phrasing.say("clue_repeated")


def _by_side(editing: Editing) -> str:
    side = editing.choices.choice((-SIDE, SIDE))
    editing.make_stereo(TARGET, side)
    return editing.phrasing.say("clue_left" if side < 0 else "clue_right")


_CLUES: tuple[Callable[[Editing], str], ...] = (
    _by_order,
    _by_neighbour,
    _by_level,
    _by_length,
    _by_repeat,
)
