"""The six complexities, each a way of putting an operation to an editor."""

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
    """What a script is written for."""

    operation: str
    scene: Scene
    casting: SceneSampler
    generator: random.Random

    def edit(self, targets: Sequence[Part], wording: str, donor: Part | None = None) -> SceneEdit:
        request = EditContext(self.scene, self.generator, targets, wording, donor)
        return OPERATIONS[self.operation](request)

    def edit_by_name(self, target: Part) -> SceneEdit:
        return self.edit([target], self.naming(target))

    def naming(self, part: Part) -> str:
        if sum(event.label == part.label for event in self.scene.events) == 1:
            return part.name
        start_s, end_s = part.window_s
        return f"{part.name} between {start_s:.1f} s and {end_s:.1f} s"

    def any_event(self) -> Part:
        return self.generator.choice(self.scene.events)

    def script(self, edit: SceneEdit, second_clip: Scene | None = None) -> EditScript:
        return EditScript([edit.instruction], [self.operation], edit.scene, second_clip)


def single(stage: EditScenario) -> EditScript:
    if stage.operation == ADDITION and stage.generator.random() < 0.5:
        return stage.script(stage.edit([], ""))
    return stage.script(stage.edit_by_name(stage.any_event()))


def multi_part(stage: EditScenario) -> EditScript:
    targets = sorted(stage.generator.sample(stage.scene.events, 2), key=lambda part: part.start_s)
    return stage.script(stage.edit(targets, " and ".join(map(stage.naming, targets))))


def multi_instruction(stage: EditScenario) -> EditScript:
    """The item's operation comes last, after an edit of another sound that it does not undo."""
    one, other = stage.generator.sample(stage.scene.events, 2)
    before = stage.generator.choice([op for op in (REMOVAL, REPLACEMENT) if op != stage.operation])
    if stage.operation in (FOREGROUND, OVERALL):
        before = REMOVAL
    first = replace(stage, operation=before).edit_by_name(one)
    second = replace(stage, scene=first.scene).edit([other], stage.naming(other))
    instruction = f"{first.instruction} Also, {_continuing(second.instruction)}"
    return EditScript([instruction], [before, stage.operation], second.scene)


def multi_audio(stage: EditScenario) -> EditScript:
    """The second clip supplies the new sound, or shows which sound is meant."""
    scene, target = stage.scene, stage.any_event()
    if stage.operation in (ADDITION, REPLACEMENT, BACKGROUND):
        shown = stage.casting.part("donor", is_background=stage.operation == BACKGROUND)
        donor = replace(shown, origin=AudioReference("input2"))
        edit = stage.edit([target], f"{stage.naming(target)} in the first clip", donor)
    else:
        shown = replace(target, start_s=0)
        alike = [event for event in scene.events if event.label == target.label]
        edit = stage.edit(alike, "what in the first clip sounds like the second clip")
    return stage.script(edit, Scene((shown,), scene.rate_hz, shown.sound.shape.duration_s))


def multi_round(stage: EditScenario) -> EditScript:
    """The second turn names nothing, so it makes sense only after the first."""
    first = stage.edit_by_name(stage.any_event())
    wording = {
        ADDITION: "the sound that you added",
        EXTRACTION: "what is left",
        ALTERATION: "that same sound",
        FOREGROUND: "those same sounds",
    }[stage.operation]
    second = operations.alteration(
        EditContext(first.scene, stage.generator, first.touched, wording)
    )
    instructions = [first.instruction, f"Now {_continuing(second.instruction)}"]
    then = FOREGROUND if stage.operation == FOREGROUND else ALTERATION
    return EditScript(instructions, [stage.operation, then], second.scene)


def multi_hop(stage: EditScenario) -> EditScript:
    """The target is told by its place among the others."""
    events = stage.scene.events
    index = stage.generator.randrange(len(events))
    wordings = [f"the {_ORDINALS[index]} of the three foreground sounds"]
    for neighbour, relation in ((index - 1, "follows"), (index + 1, "comes just before")):
        if 0 <= neighbour < len(events):
            wordings.append(
                f"the foreground sound that {relation} {stage.naming(events[neighbour])}"
            )
    return stage.script(stage.edit([events[index]], stage.generator.choice(wordings)))


def _continuing(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


_ON_A_TARGET = (REMOVAL, REPLACEMENT, EXTRACTION, ALTERATION)

#: Each complexity's writer, and the operations that it suits.
COMPLEXITIES: dict[str, tuple[Callable[[EditScenario], EditScript], tuple[str, ...]]] = {
    "single": (single, tuple(OPERATIONS)),
    "multi-part": (multi_part, _ON_A_TARGET),
    "multi-instruction": (multi_instruction, tuple(op for op in OPERATIONS if op != EXTRACTION)),
    "multi-audio": (multi_audio, (BACKGROUND, ADDITION, *_ON_A_TARGET)),
    "multi-round": (multi_round, (FOREGROUND, ADDITION, EXTRACTION, ALTERATION)),
    "multi-hop": (multi_hop, (*_ON_A_TARGET, ADDITION)),
}
