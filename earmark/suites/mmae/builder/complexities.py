"""The six complexities. Each is a different way to ask an editor for an operation."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from earmark.benchmark.rubrics.audio_references import AudioReference
from earmark.suites.mmae.builder import operations
from earmark.suites.mmae.builder.operations import (
    ADDITION,
    ALTERATION,
    BACKGROUND,
    EXTRACTION,
    FOREGROUND,
    OPERATIONS,
    OVERALL,
    REMOVAL,
    REPLACEMENT,
    EditContext,
    SceneEdit,
)
from earmark.suites.mmae.builder.scene_sampling import SceneSampler
from earmark.suites.mmae.builder.scenes import Element, Scene

_ORDINALS = ("first", "second", "last")
_ABOUT_THE_FOREGROUND = "Three sounds are heard over a background."


@dataclass(frozen=True)
class EditScript:
    """An item's request, and the scene that fulfils it."""

    #: One for each turn.
    instructions: Sequence[str]
    operations: Sequence[str]
    result: Scene
    second_clip: Scene | None = None


@dataclass(frozen=True)
class EditScenario:
    """The operation and the scene for which a script is written."""

    operation: str
    scene: Scene
    sampler: SceneSampler
    generator: random.Random

    def edit(
        self, targets: Sequence[Element], target_text: str, new_sound: Element | None = None
    ) -> SceneEdit:
        request = EditContext(self.scene, self.generator, targets, target_text, new_sound)
        return OPERATIONS[self.operation](request)

    def edit_by_name(self, target: Element) -> SceneEdit:
        return self.edit([target], self.describe(target))

    def describe(self, *elements: Element) -> str:
        """Name the sounds.

        If one needs its time to be identified, all get theirs. A single time at the end of a list
        could be read as belonging to the whole list.
        """
        if all(map(self.has_a_name_of_its_own, elements)):
            return " and ".join(element.name for element in elements)
        return " and ".join(
            f"{each.name if each.is_named else 'the sound'} that starts at {each.start_s:.1f} s"
            for each in elements
        )

    def has_a_name_of_its_own(self, element: Element) -> bool:
        return element.is_named and sum(e.label == element.label for e in self.scene.events) == 1

    def any_event(self) -> Element:
        return self.generator.choice(self.scene.events)

    def script(
        self, edit: SceneEdit, preface: str = "", second_clip: Scene | None = None
    ) -> EditScript:
        instruction = f"{preface} {edit.instruction}".lstrip()
        return EditScript([instruction], [self.operation], edit.scene, second_clip)


def single(scenario: EditScenario) -> EditScript:
    if scenario.operation == ADDITION and scenario.generator.random() < 0.5:
        return scenario.script(scenario.edit([], ""))
    return scenario.script(scenario.edit_by_name(scenario.any_event()))


def multi_part(scenario: EditScenario) -> EditScript:
    targets = sorted(
        scenario.generator.sample(scenario.scene.events, 2), key=lambda element: element.start_s
    )
    return scenario.script(scenario.edit(targets, scenario.describe(*targets)))


def multi_instruction(scenario: EditScenario) -> EditScript:
    """The item's operation comes last, after an edit of another sound that it does not undo."""
    one, other = scenario.generator.sample(scenario.scene.events, 2)
    before = scenario.generator.choice(
        [op for op in (REMOVAL, REPLACEMENT) if op != scenario.operation]
    )
    if scenario.operation in (FOREGROUND, OVERALL):
        before = REMOVAL
    first = replace(scenario, operation=before).edit_by_name(one)
    second = replace(scenario, scene=first.scene).edit([other], scenario.describe(other))
    instruction = f"{first.instruction} Also, {_lower_first(second.instruction)}"
    return EditScript([instruction], [before, scenario.operation], second.scene)


def multi_audio(scenario: EditScenario) -> EditScript:
    """The second clip supplies the new sound, or shows which sound is meant."""
    scene = scenario.scene
    if scenario.operation in (ADDITION, REPLACEMENT, BACKGROUND):
        shown = scenario.sampler.element("donor", is_background=scenario.operation == BACKGROUND)
        latest_s = scene.duration_s - shown.sound.shape.duration_s
        with_room = [event for event in scene.events if event.start_s <= latest_s]
        target = scenario.generator.choice(with_room or scene.events)
        new_sound = replace(shown, origin=AudioReference("input2"))
        edit = scenario.edit([target], scenario.describe(target), new_sound)
        preface = "Edit the first clip." if scenario.operation == REPLACEMENT else ""
    else:
        shown = replace(scenario.any_event(), start_s=0)
        alike = [event for event in scene.events if event.label == shown.label]
        edit = scenario.edit(alike, "the sounds of that kind")
        preface = "The second clip is an example of one kind of sound. Edit the first clip."
    second_clip = Scene((shown,), scene.rate_hz, shown.sound.shape.duration_s)
    return scenario.script(edit, preface, second_clip)


def multi_round(scenario: EditScenario) -> EditScript:
    """The second turn does not name the sound, so it makes sense only after the first turn."""
    first = scenario.edit_by_name(scenario.any_event())
    target_text = {
        ADDITION: "the sound that you added",
        EXTRACTION: "what is left",
        ALTERATION: "that same sound",
        FOREGROUND: "those same sounds",
    }[scenario.operation]
    second = operations.alteration(
        EditContext(first.scene, scenario.generator, first.touched, target_text)
    )
    instructions = [first.instruction, f"Now {_lower_first(second.instruction)}"]
    then = FOREGROUND if scenario.operation == FOREGROUND else ALTERATION
    return EditScript(instructions, [scenario.operation, then], second.scene)


def multi_hop(scenario: EditScenario) -> EditScript:
    """The instruction identifies the target by its onset, because sounds may overlap."""
    events = scenario.scene.events
    index = scenario.generator.randrange(len(events))
    clues = [f"the one that starts {_ORDINALS[index]}"]
    neighbours = {index - 1: "first to start after", index + 1: "last to start before"}
    for neighbour, relation in neighbours.items():
        if 0 <= neighbour < len(events) and scenario.has_a_name_of_its_own(events[neighbour]):
            clues.append(f"the one that is the {relation} {events[neighbour].name} starts")
    preface = f"{_ABOUT_THE_FOREGROUND} Of these three, find {scenario.generator.choice(clues)}."
    return scenario.script(scenario.edit([events[index]], "the sound that you found"), preface)


def _lower_first(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


_ON_A_TARGET = (REMOVAL, REPLACEMENT, EXTRACTION, ALTERATION)

#: For each complexity, the function that writes its script and the operations that it suits.
COMPLEXITIES: dict[str, tuple[Callable[[EditScenario], EditScript], tuple[str, ...]]] = {
    "single": (single, tuple(OPERATIONS)),
    "multi-part": (multi_part, _ON_A_TARGET),
    "multi-instruction": (multi_instruction, tuple(op for op in OPERATIONS if op != EXTRACTION)),
    "multi-audio": (multi_audio, (BACKGROUND, ADDITION, *_ON_A_TARGET)),
    "multi-round": (multi_round, (FOREGROUND, ADDITION, EXTRACTION, ALTERATION)),
    "multi-hop": (multi_hop, (*_ON_A_TARGET, ADDITION)),
}
