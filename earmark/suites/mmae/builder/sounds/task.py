"""The task `procedural`: scenes mixed from labelled sounds and edited by recipe."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from pydantic import Field

from earmark.audio.degradations import PinkNoise
from earmark.audio.samples import to_frames
from earmark.benchmark.difficulty import CHANGE_SIZE
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.builders.pieces import Piece
from earmark.builders.scenes.composer import OverlapGrades, SnrGrades
from earmark.builders.scenes.stems import RawSound, Stem, make_stems
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted, suggestion
from earmark.suites.mmae.builder.derived_rubrics import NOISE, DerivedRubrics
from earmark.suites.mmae.builder.made_edits import (
    MadeEdit,
    MadeEdits,
    MadeFrom,
    by_split,
    filled,
    first_fit,
    splits_in_turn,
    still_valid,
)
from earmark.suites.mmae.builder.materials import KINDS, Kind, Material, recorded, synthesised
from earmark.suites.mmae.builder.rubric_forms import RubricWriter
from earmark.suites.mmae.builder.sounds.complexities import COMPLEXITIES, Script
from earmark.suites.mmae.builder.sounds.drawing import (
    LONGEST_EVENT_SHARE,
    Drawing,
    Pool,
    Take,
    possible_modalities,
)
from earmark.suites.mmae.builder.sounds.editing import Editing
from earmark.suites.mmae.details import ProceduralDetails

#: While scenes are drawn for an edit, its difficulty, its modality and at last the edit itself
#: change after so many attempts each.
_FOR_ONE_GRADE, _FOR_ONE_MODALITY, _FOR_ONE_EDIT, _ATTEMPTS = 4, 16, 32, 96
#: Every editor gives the same samples for a change of these qualities.
_EXACT_QUALITIES = {"level", "time", "side"}

#: A complexity and an operation.
_Cell = tuple[str, str]


class Procedural(MadeEdits):
    DESIGN = 3
    STYLE = ("snr_db", "overlap_percent", "stereo")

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
    #: How far a sound lies above the background. Each sound gets one of these grades.
    snr_db: SnrGrades = (5, 10, 15)
    #: How much of the edited sound other sounds should cover: 0, 50 or 100.
    overlap_percent: OverlapGrades = (0, 50, 100)
    #: Whether some items are about left and right. Only their clips have two channels.
    stereo: bool = True

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        divided = self._materials(context)
        materials = [material for each in divided.values() for material in each]
        self.note_names(materials, context)
        made = MadeFrom(form=[self.DESIGN, self.duration_s, self.rate_hz], style=self.style())
        kept = still_valid(made, {material.identity for material in materials}, context)
        pools, noise = self._pools(divided, context), self._noise(context)
        splits = splits_in_turn(pools, self.items, context)
        used = Counter(kind for item in kept for kind in ProceduralDetails.of(item).amounts)

        def make(id_: str, cell: _Cell, number: int) -> PlannedItem:
            pool = pools[splits[number]]
            editing, script = first_fit(
                _ATTEMPTS, lambda n: self._edited(id_, cell, number, n, pool, noise, used, context)
            )
            used.update(set(editing.kinds))
            stems = [take.material.identity for take in editing.drawing.chosen]
            item = _made_edit(editing, script, cell, context).item(id_, context.task)
            return item.replace(
                timeline=editing.before.timeline(), assignment=made.replace(stems=stems)
            )

        return filled(self.items, kept, _cells(context.task), make, context)

    def _materials(self, context: PlanContext) -> dict[str, list[Material]]:
        """The recordings by split."""
        if (pieces := self.pieces(context)) is None:
            return {"": synthesised(self.rate_hz)}
        labels = {piece.recording.label or "" for piece in pieces}
        for label in sorted({*self.music, *self.speech} - labels):
            raise InputError(f"{self.path} has no label '{label}'. {suggestion(label, labels)}")
        materials = [recorded(piece, self._kind_of(piece), self.rate_hz) for piece in pieces]
        return by_split(pieces, materials, context)

    def _pools(self, divided: dict[str, list[Material]], context: PlanContext) -> dict[str, Pool]:
        """The takes of each split that has enough labels for a scene."""
        pools: dict[str, Pool] = {}
        for split, materials in divided.items():
            longest_s = self.duration_s * LONGEST_EVENT_SHARE
            events = make_stems(self._sample(materials, context), context, longest_s)
            pools[split] = pool = defaultdict[str, list[Take]](list)
            for material, background in make_stems(events, context, self.duration_s).items():
                pool[material.label].append(Take(material, events[material], background))
        if usable := {split: pool for split, pool in pools.items() if possible_modalities(pool)}:
            return usable
        most_labels = max(map(len, pools.values()), default=0)
        raise InputError(
            f"{context.task}: a scene needs two labels, but {self.path} has usable recordings of "
            f"{counted(most_labels, 'label')}. Add more."
        )

    def _noise(self, context: PlanContext) -> Stem:
        frames = to_frames(self.duration_s, self.rate_hz)
        noise = RawSound(
            NOISE, PinkNoise(rate_hz=self.rate_hz, frames=frames, rms_dbfs=-30, seed=0)
        )
        return make_stems([noise], context)[noise]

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

    def _edited(
        self,
        id_: str,
        cell: _Cell,
        number: int,
        attempt: int,
        pool: Pool,
        noise: Stem,
        used: Counter[str],
        context: PlanContext,
    ) -> tuple[Editing, Script]:
        # Each round of the complexities starts one modality later, so that each gets them all.
        turn = sum(divmod(number, len(COMPLEXITIES))) + attempt // _FOR_ONE_MODALITY
        modalities = possible_modalities(pool)
        kinds, generator = modalities[turn % len(modalities)], context.random(id_, "scene", attempt)
        drawing = Drawing(pool, kinds, self.duration_s, generator)
        grades = context.random(id_, "grades", attempt // _FOR_ONE_GRADE)
        snr_db, overlap_percent = grades.choice(self.snr_db), grades.choice(self.overlap_percent)
        editing = Editing(
            drawing.scene(snr_db, overlap_percent, self.snr_db),
            drawing,
            context.random(id_, "edit", attempt // _FOR_ONE_EDIT),
            self.phrasing(id_, context),
            noise,
            self.stereo,
            # The rarest kind of change may be one that the recordings do not allow.
            used if attempt < _FOR_ONE_EDIT else None,
        )
        script = COMPLEXITIES[cell[0]][0](editing, cell[1])
        editing.check()
        return editing, script


def _made_edit(editing: Editing, script: Script, cell: _Cell, context: PlanContext) -> MadeEdit:
    (instructions, operations), writer = script, RubricWriter(editing.phrasing)
    derived = DerivedRubrics(editing, editing, writer, editing.drawing.generator)
    derived.write()
    before, after, second = editing.before, editing.after, editing.second_clip
    difficulty = before.difficulty([before[key] for key in editing.asked if key in before])
    difficulty = difficulty or after.difficulty([after[key] for key in editing.asked])
    heard = {take.material.kind for take in editing.drawing.chosen}
    waveform: Literal["fixed", "free"]
    waveform = "fixed" if editing.amounts.keys() <= _EXACT_QUALITIES else "free"
    # Items that play the same recording as their second clip are not independent.
    shown = digest_of(second.elements[0].stem.recipe.model_dump(mode="json")) if second else None
    return MadeEdit(
        instructions=instructions,
        inputs=[each.clip() for each in (before, second) if each],
        target=after.clip(),
        references=derived.stems.references,
        rubrics=writer.rubrics,
        details=ProceduralDetails(
            operations=operations, stem_starts_s=derived.stems.starts_s, amounts=editing.amounts
        ),
        modality="-".join(kind for kind in KINDS if kind in heard),
        complexity=cell[0],
        waveform="open" if editing.is_open else waveform,
        difficulty=difficulty | ({CHANGE_SIZE: min(editing.sizes)} if editing.sizes else {}),
        group=shown and f"{context.task}-clip-{shown[:12]}",
    )


def _cells(task: str) -> Iterator[tuple[str, _Cell]]:
    """Yield ids with their complexity and operation. They are balanced wherever they are cut."""
    by_operation, by_cell = Counter[str](), Counter[_Cell]()
    for complexity in itertools.cycle(COMPLEXITIES):
        _, suited = COMPLEXITIES[complexity]
        operation = min(suited, key=lambda each: (by_cell[complexity, each], by_operation[each]))
        by_operation[operation] += 1
        by_cell[complexity, operation] += 1
        id_ = f"{task} {complexity} {operation} {by_cell[complexity, operation]}"
        yield id_.replace(" ", "-"), (complexity, operation)
