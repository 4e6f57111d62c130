"""The six complexities. Each is a different way to ask an editor for an operation."""

from collections.abc import Callable
from dataclasses import replace

from earmark.builders.scenes.scene import Element
from earmark.suites.mmae.builder.sounds.changes import alter
from earmark.suites.mmae.builder.sounds.clues import find_by_clue
from earmark.suites.mmae.builder.sounds.drawing import TARGET
from earmark.suites.mmae.builder.sounds.editing import Editing
from earmark.suites.mmae.builder.sounds.operations import (
    COMMON_QUALITIES,
    OPERATIONS,
    Done,
    Request,
)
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

#: The instruction of each turn, and the operations.
Script = tuple[list[str], list[str]]


def single(editing: Editing, operation: str) -> Script:
    if operation == ADDITION and editing.choices.random() < 0.7:
        instruction, _ = OPERATIONS[operation](Request(editing))
    else:
        instruction, _ = _by_name(editing, operation, editing.after[TARGET])
    return [instruction], [operation]


def multi_part(editing: Editing, operation: str) -> Script:
    targets = sorted([editing.after[TARGET], _another(editing)], key=lambda each: each.start_s)
    instruction, _ = _by_name(editing, operation, *targets)
    return [instruction], [operation]


def multi_instruction(editing: Editing, operation: str) -> Script:
    """The item's operation comes last, after an edit of another sound that it does not undo."""
    is_global = operation in (FOREGROUND_CHANGE, GLOBAL_ALTERATION)
    possible = [each for each in (REMOVAL, REPLACEMENT) if each != operation]
    earlier = REMOVAL if is_global else editing.choices.choice(possible)
    first, _ = _by_name(editing, earlier, _another(editing))
    second, _ = _by_name(editing, operation, editing.after[TARGET])
    instruction = editing.phrasing.say(
        "two_requests", first=first, second=editing.phrasing.following("also", second)
    )
    return [instruction], [earlier, operation]


def multi_audio(editing: Editing, operation: str) -> Script:
    """The second clip supplies the new sound, or another recording of the one that is meant."""
    target, phrasing = editing.after[TARGET], editing.phrasing
    if operation in (ADDITION, REPLACEMENT, BACKGROUND_CHANGE):
        request = Request(editing, [target], editing.described(target), has_second_clip=True)
    else:
        editing.show(replace(target, stem=editing.drawing.another_take(target.label)))
        alike = [event for event in editing.after.events if event.label == target.label]
        request = Request(editing, alike, phrasing.say("like_the_second_clip"))
    instruction, _ = OPERATIONS[operation](request)
    return [phrasing.following("in_the_first_clip", instruction)], [operation]


def multi_round(editing: Editing, operation: str) -> Script:
    """The second turn does not name the sound, so it makes sense only after the first turn."""
    first, touched = _by_name(editing, operation, editing.after[TARGET])
    phrase = {
        ADDITION: "what_was_added",
        EXTRACTION: "what_is_left",
        ALTERATION: "the_same_sound",
        FOREGROUND_CHANGE: "the_same_sounds",
    }[operation]
    # Two changes of its shape could not be told apart, so one of them is the level.
    qualities = COMMON_QUALITIES if editing.amounts.keys() <= {"level"} else ("level",)
    second, _ = alter(editing, touched, editing.phrasing.say(phrase), qualities)
    then = FOREGROUND_CHANGE if operation == FOREGROUND_CHANGE else ALTERATION
    return [first, editing.phrasing.following("now", second)], [operation, then]


def multi_hop(editing: Editing, operation: str) -> Script:
    instruction, _ = OPERATIONS[operation](Request(editing, *find_by_clue(editing)))
    return [instruction], [operation]


def _by_name(editing: Editing, operation: str, *targets: Element) -> Done:
    return OPERATIONS[operation](Request(editing, targets, editing.described(*targets)))


def _another(editing: Editing) -> Element:
    return editing.drawing.generator.choice([e for e in editing.after.events if e.key != TARGET])


_ON_A_TARGET = (REMOVAL, REPLACEMENT, EXTRACTION, ALTERATION)

#: For each complexity, the function that writes its script and the operations that it suits.
COMPLEXITIES: dict[str, tuple[Callable[[Editing, str], Script], tuple[str, ...]]] = {
    "single": (single, tuple(OPERATIONS)),
    "multi-part": (multi_part, _ON_A_TARGET),
    "multi-instruction": (multi_instruction, tuple(op for op in OPERATIONS if op != EXTRACTION)),
    "multi-audio": (multi_audio, (BACKGROUND_CHANGE, ADDITION, *_ON_A_TARGET)),
    "multi-round": (multi_round, (FOREGROUND_CHANGE, ADDITION, EXTRACTION, ALTERATION)),
    "multi-hop": (multi_hop, (*_ON_A_TARGET, ADDITION)),
}
