"""The task `procedural`: scenes mixed from labelled stems and edited by recipe."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark import editing
from earmark.benchmark.item import Event, Turn
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Task
from earmark.builders.coverage import Coverage, measure_coverage
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.core.errors import InputError, counted, suggestion
from earmark.core.records import Grid, ManifestPath
from earmark.corpora.corpus import CorpusName, load_corpus
from earmark.suites.mmae.builder import stems
from earmark.suites.mmae.builder.complexities import COMPLEXITIES, EditScenario
from earmark.suites.mmae.builder.derived_rubrics import DerivedRubrics
from earmark.suites.mmae.builder.scene_sampling import (
    SLOT_MARGIN_S,
    SLOTS,
    Pool,
    SceneSampler,
    possible_modalities,
)
from earmark.suites.mmae.builder.scenes import sources_of
from earmark.suites.mmae.builder.sheet import TAXONOMY
from earmark.suites.mmae.builder.stems import KINDS, Kind, Material
from earmark.suites.mmae.details import ProceduralDetails, operation_tags

#: Raise this when scenes or instructions change, so that a rebuild does not keep old items.
_VERSION = 1


class Procedural(Task):
    #: Without a corpus, scenes are mixed from four synthesised sounds.
    corpus: CorpusName | None = None
    path: ManifestPath | None = None
    only: dict[str, Grid[str]] = Field(default_factory=dict)
    #: The labels that are music or speech, unless the corpus has a `modality` tag that says so.
    music: tuple[str, ...] = ()
    speech: tuple[str, ...] = ()
    items: PositiveInt = 48
    duration_s: float = Field(default=10, ge=6, le=60)
    rate_hz: int = Field(default=16000, ge=8000, le=96000)
    #: The most recordings to use for each label, so that a large corpus is not measured in full.
    most_per_label: PositiveInt = 50

    @model_validator(mode="after")
    def _corpus_has_a_path(self) -> Self:
        if (self.corpus is None) != (self.path is None):
            raise ValueError(
                "give both corpus and path, or leave out both to use synthesised sounds"
            )
        return self

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        materials = self._materials(context)
        kept = self._still_valid(context.pinned, materials)
        pool = stems.prepare_stems(
            self._sample(materials, context),
            to_frames(self.duration_s / SLOTS - SLOT_MARGIN_S, self.rate_hz),
            to_frames(self.duration_s, self.rate_hz),
            context,
        )
        if not (modalities := possible_modalities(pool)):
            raise InputError(
                f"{context.task}: a scene needs two labels, but {self.path} has usable recordings "
                f"of {counted(len(pool), 'label')}. Add more."
            )
        cells = itertools.islice(_cells(context.task), self.items)
        return [
            kept.get(id_) or self._item(id_, complexity, operation, kinds, pool, context)
            for (id_, complexity, operation), kinds in zip(
                cells, _in_turn(modalities), strict=False
            )
        ]

    def coverage(self, items: Sequence[PlannedItem]) -> Sequence[Coverage]:
        return measure_coverage(TAXONOMY, {}, [item.tags for item in items])

    def _materials(self, context: PlanContext) -> list[Material]:
        if self.corpus is None or self.path is None:
            return stems.synthesised(self.rate_hz)
        annotation = (load_corpus(self.corpus).annotations or ("label",))[0]
        pieces = corpus_pieces(self.corpus, self.path, annotation, self.only, context)
        labels = {piece.recording.label or "" for piece in pieces}
        for label in sorted({*self.music, *self.speech} - labels):
            raise InputError(f"{self.path} has no label '{label}'. {suggestion(label, labels)}")
        return stems.recorded(pieces, self._kind_of, self.rate_hz)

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

    @property
    def _scene_settings(self) -> list[Any]:
        return [_VERSION, self.duration_s, self.rate_hz]

    def _still_valid(
        self, pinned: Sequence[PlannedItem], materials: Sequence[Material]
    ) -> dict[str, PlannedItem]:
        present = {material.identity for material in materials}
        assignments: list[Any] = [item.assignment or {} for item in pinned]
        return {
            item.id: item
            for item, assignment in zip(pinned, assignments, strict=True)
            if assignment.get("form") == self._scene_settings
            and present.issuperset(assignment["stems"])
        }

    def _item(
        self,
        id_: str,
        complexity: str,
        operation: str,
        kinds: Sequence[Kind],
        pool: Pool,
        context: PlanContext,
    ) -> PlannedItem:
        sampler = SceneSampler(id_, kinds, pool, context)
        scene = sampler.scene(self.rate_hz, self.duration_s)
        write, _ = COMPLEXITIES[complexity]
        script = write(EditScenario(operation, scene, sampler, context.random(id_, "script")))
        derived = DerivedRubrics(scene, script.result)
        inputs = [each.clip() for each in (scene, script.second_clip) if each]
        heard = {stem.material.kind for stem in sampler.chosen}
        changes_pitch_or_speed = any(part.stem != part.sound for part in script.result.parts)
        references = {
            name: ClipPlan(recipe=part.stem, sources=sources_of([part]))
            for name, part in derived.stems.items()
        }
        return PlannedItem(
            id=id_,
            task=context.task,
            question=editing.request_text(script.instructions),
            turns=tuple(
                Turn(instruction=text, audio=tuple(range(len(inputs))))
                for text in script.instructions
            ),
            audio=tuple(inputs),
            references={editing.TARGET: script.result.clip(), **references},
            rubrics=tuple(derived.rubrics()),
            tags={
                "modality": "-".join(kind for kind in KINDS if kind in heard),
                "complexity": complexity,
                **operation_tags(script.operations),
                # Algorithms for pitch or speed give different samples, and all are right.
                "waveform": "free" if changes_pitch_or_speed else "fixed",
            },
            group=id_,
            timeline=tuple(
                Event(start_s=part.start_s, end_s=part.window_s[1], label=part.label)
                for part in (scene.background, *scene.events)
            ),
            details=ProceduralDetails(
                operations=script.operations,
                stem_starts_s={name: part.start_s for name, part in derived.stems.items()},
            ),
            assignment={
                "form": self._scene_settings,
                "stems": [s.material.identity for s in sampler.chosen],
            },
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
