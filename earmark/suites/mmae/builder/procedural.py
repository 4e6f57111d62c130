"""The task `procedural`: scenes mixed from labelled stems and edited by recipe."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pydantic import Field

from earmark.audio.samples import to_frames
from earmark.benchmark.item import Event
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.builders.pieces import Piece
from earmark.core.errors import InputError, counted, suggestion
from earmark.suites.mmae.builder import stems
from earmark.suites.mmae.builder.complexities import COMPLEXITIES, EditScenario
from earmark.suites.mmae.builder.derived_rubrics import DerivedRubrics
from earmark.suites.mmae.builder.made_edits import (
    MadeEdit,
    MadeFrom,
    StemEdits,
    by_split,
    note_unnamed,
    splits_in_turn,
    still_valid,
)
from earmark.suites.mmae.builder.onsets import LONGEST_EVENT_SHARE
from earmark.suites.mmae.builder.scene_sampling import Pool, SceneSampler, possible_modalities
from earmark.suites.mmae.builder.stems import KINDS, Kind, Material
from earmark.suites.mmae.details import ProceduralDetails


class Procedural(StemEdits):
    DESIGN = 2
    CHECKS_PREVIOUS_ITEMS = True

    #: The labels that are music, unless the corpus has a `modality` tag that says so.
    music: tuple[str, ...] = ()
    #: The labels that are speech, in the same way.
    speech: tuple[str, ...] = ()
    #: The number of items.
    items: PositiveItemCount = 48
    #: The length of a scene. Each sound is cut to a quarter of this, and a short background is
    #: repeated.
    duration_s: float = Field(default=10, ge=6, le=60)
    #: The most recordings to use for each label, so that a large corpus is not measured in full.
    most_per_label: int = Field(default=50, ge=1, le=1_000_000)

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        divided = self._materials(context)
        materials = [material for each in divided.values() for material in each]
        note_unnamed(materials, context)
        kept = still_valid(context.pinned, [self.duration_s, self.rate_hz], materials)
        pools = self._pools(divided, context)
        modalities = {split: _in_turn(possible_modalities(pool)) for split, pool in pools.items()}
        cells = itertools.islice(_cells(context.task), self.items)
        splits, items = splits_in_turn(pools, context), []
        for (id_, complexity, operation), split in zip(cells, splits, strict=False):
            sampler = SceneSampler(id_, next(modalities[split]), pools[split], context)
            items.append(kept.get(id_) or self._item(id_, complexity, operation, sampler, context))
        return items

    def _materials(self, context: PlanContext) -> dict[str, list[Material]]:
        """The recordings by split."""
        if (pieces := self.pieces(context)) is None:
            return {"": stems.synthesised(self.rate_hz)}
        labels = {piece.recording.label or "" for piece in pieces}
        for label in sorted({*self.music, *self.speech} - labels):
            raise InputError(f"{self.path} has no label '{label}'. {suggestion(label, labels)}")
        materials = [stems.recorded(piece, self._kind_of(piece), self.rate_hz) for piece in pieces]
        return by_split(pieces, materials, context)

    def _pools(self, divided: dict[str, list[Material]], context: PlanContext) -> dict[str, Pool]:
        """The stems of each split that has enough labels for a scene."""
        lengths_s = (self.duration_s * LONGEST_EVENT_SHARE, self.duration_s)
        event_frames, scene_frames = (to_frames(each, self.rate_hz) for each in lengths_s)
        pools: dict[str, Pool] = {
            split: stems.prepare_stems(
                self._sample(materials, context), event_frames, scene_frames, context
            )
            for split, materials in divided.items()
        }
        if usable := {split: pool for split, pool in pools.items() if possible_modalities(pool)}:
            return usable
        most_labels = max(map(len, pools.values()), default=0)
        raise InputError(
            f"{context.task}: a scene needs two labels, but {self.path} has usable recordings of "
            f"{counted(most_labels, 'label')}. Add more."
        )

    def _kind_of(self, piece: Piece) -> Kind:
        recording = piece.recording
        label, tag = recording.label or "", recording.tags.get("modality", "").casefold()
        if label in (*self.music, *self.speech):
            return "music" if label in self.music else "speech"
        if tag and tag not in KINDS:
            where = recording.listed_at or recording.name
            raise InputError(f"{where}: unknown modality '{tag}'. {suggestion(tag, KINDS)}")
        return next((kind for kind in KINDS if kind == (tag or label.casefold())), "sound")

    def _sample(self, materials: Sequence[Material], context: PlanContext) -> list[Material]:
        by_label = defaultdict(list)
        for material in sorted(materials, key=lambda each: context.rank(each.identity)):
            by_label[material.label].append(material)
        sample = [each for alike in by_label.values() for each in alike[: self.most_per_label]]
        if unused := len(materials) - len(sample):
            context.note(f"{counted(unused, 'recording')} beyond most_per_label stayed unused")
        return sample

    def _item(
        self, id_: str, complexity: str, operation: str, sampler: SceneSampler, context: PlanContext
    ) -> PlannedItem:
        scene = sampler.scene(self.rate_hz, self.duration_s)
        write, _ = COMPLEXITIES[complexity]
        script = write(EditScenario(operation, scene, sampler, context.random(id_, "script")))
        derived = DerivedRubrics(scene, script.result)
        heard = {stem.material.kind for stem in sampler.chosen}
        edit = MadeEdit(
            instructions=script.instructions,
            inputs=[each.clip() for each in (scene, script.second_clip) if each],
            target=script.result.clip(),
            references={name: element.stem_clip() for name, element in derived.stems.items()},
            rubrics=list(derived.rubrics()),
            details=ProceduralDetails(
                operations=script.operations,
                stem_starts_s={name: element.start_s for name, element in derived.stems.items()},
            ),
            modality="-".join(kind for kind in KINDS if kind in heard),
            complexity=complexity,
            is_waveform_free=any(
                element.stem != element.sound for element in script.result.elements
            ),
        )
        return edit.item(id_, context.task).replace(
            timeline=tuple(
                Event(start_s=element.start_s, end_s=element.window_s[1], label=element.label)
                for element in (scene.background, *scene.events)
            ),
            assignment=MadeFrom(
                form=[self.DESIGN, self.duration_s, self.rate_hz],
                stems=[stem.material.identity for stem in sampler.chosen],
            ),
        )


def _cells(task: str) -> Iterator[tuple[str, str, str]]:
    """Yield ids with their complexity and operation.

    The sequence is balanced wherever it is cut.
    """
    by_operation, by_cell = Counter[str](), Counter[tuple[str, str]]()
    for complexity in itertools.cycle(COMPLEXITIES):
        _, suited = COMPLEXITIES[complexity]
        operation = min(suited, key=lambda each: (by_cell[complexity, each], by_operation[each]))
        by_operation[operation] += 1
        by_cell[complexity, operation] += 1
        id_ = f"{task} {complexity} {operation} {by_cell[complexity, operation]}"
        yield id_.replace(" ", "-"), complexity, operation


def _in_turn(modalities: Sequence[tuple[Kind, ...]]) -> Iterator[tuple[Kind, ...]]:
    """Each round starts one step later, so that every complexity gets different modalities."""
    for round_ in itertools.count():
        for step in range(len(COMPLEXITIES)):
            yield modalities[(round_ + step) % len(modalities)]
