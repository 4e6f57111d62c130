"""The six complexities. Each is a different way to ask an editor for an operation."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from earmark.benchmark.audio_references import AudioReference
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
from earmark.suites.mmae.builder.scenes import Part, Scene

_ORDINALS = ("first", "second", "last")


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
        self, targets: Sequence[Part], target_text: str, new_sound: Part | None = None
    ) -> SceneEdit:
        request = EditContext(self.scene, self.generator, targets, target_text, new_sound)
        return OPERATIONS[self.operation](request)

    def edit_by_name(self, target: Part) -> SceneEdit:
        return self.edit([target], self.describe(target))

    def describe(self, part: Part) -> str:
        if sum(event.label == part.label for event in self.scene.events) == 1:
            return part.name
        start_s, end_s = part.window_s
        return f"{part.name} between {start_s:.1f} s and {end_s:.1f} s"

    def any_event(self) -> Part:
        return self.generator.choice(self.scene.events)

    def script(self, edit: SceneEdit, second_clip: Scene | None = None) -> EditScript:
        return EditScript([edit.instruction], [self.operation], edit.scene, second_clip)


def single(scenario: EditScenario) -> EditScript:
    if scenario.operation == ADDITION and scenario.generator.random() < 0.5:
        return scenario.script(scenario.edit([], ""))
    return scenario.script(scenario.edit_by_name(scenario.any_event()))


def multi_part(scenario: EditScenario) -> EditScript:
    targets = sorted(
        scenario.generator.sample(scenario.scene.events, 2), key=lambda part: part.start_s
    )
    return scenario.script(scenario.edit(targets, " and ".join(map(scenario.describe, targets))))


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
    scene, target = scenario.scene, scenario.any_event()
    if scenario.operation in (ADDITION, REPLACEMENT, BACKGROUND):
        shown = scenario.sampler.part("donor", is_background=scenario.operation == BACKGROUND)
        new_sound = replace(shown, origin=AudioReference("input2"))
        edit = scenario.edit([target], f"{scenario.describe(target)} in the first clip", new_sound)
    else:
        shown = replace(target, start_s=0)
        alike = [event for event in scene.events if event.label == target.label]
        edit = scenario.edit(alike, "what in the first clip sounds like the second clip")
    return scenario.script(edit, Scene((shown,), scene.rate_hz, shown.sound.shape.duration_s))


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
    """The instruction identifies the target by its position among the other sounds."""
    events = scenario.scene.events
    index = scenario.generator.randrange(len(events))
    target_texts = [f"the {_ORDINALS[index]} of the three foreground sounds"]
    for neighbour, relation in ((index - 1, "follows"), (index + 1, "comes just before")):
        if 0 <= neighbour < len(events):
            target_texts.append(
                f"the foreground sound that {relation} {scenario.describe(events[neighbour])}"
            )
    return scenario.script(scenario.edit([events[index]], scenario.generator.choice(target_texts)))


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
