"""What the tasks share in which Earmark makes both the input and the correctly edited clip."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from earmark.audio.store import ClipPlan
from earmark.benchmark import editing
from earmark.benchmark.item import Turn
from earmark.benchmark.planned import Assignment, PlannedItem
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.builders.builder import PlanContext, Task
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.builders.taxonomy.coverage import Coverage, measure_coverage
from earmark.core.errors import counted
from earmark.core.records import Grid, ManifestPath
from earmark.corpora.corpus import CorpusName, LabelSettings, load_corpus
from earmark.suites.mmae.builder.sheet import TAXONOMY
from earmark.suites.mmae.builder.stems import Material
from earmark.suites.mmae.details import EditDetails, operation_tags


class MadeFrom(Assignment):
    #: The design, and then the settings that shape the item.
    form: tuple[int | float, ...] = ()
    #: The `identity` of each material.
    stems: tuple[str, ...] = ()


class MadeEdits(Task):
    #: The clips' sample rate.
    rate_hz: int = Field(default=16000, ge=8000, le=96000)

    def coverage(self, items: Sequence[PlannedItem]) -> Sequence[Coverage]:
        return measure_coverage(TAXONOMY, {}, [item.tags for item in items])


class StemEdits(LabelSettings, MadeEdits):
    """A task that mixes its clips from labelled recordings, or else from synthesised sounds."""

    #: The kind of corpus. Without one, four synthesised sounds or instruments are used.
    corpus: CorpusName | None = None
    #: Where the corpus is.
    path: ManifestPath | None = None
    #: Uses only the recordings that have these tags.
    only: dict[str, Grid[str]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _corpus_has_a_path(self) -> Self:
        if (self.corpus is None) != (self.path is None):
            raise ValueError(
                "give both corpus and path, or leave out both to use synthesised sounds"
            )
        return self

    def pieces(self, context: PlanContext) -> list[Piece] | None:
        """The corpus's usable recordings, or None if the task has no corpus."""
        if self.corpus is None or self.path is None:
            return None
        annotation = (load_corpus(self.corpus).annotations or ("label",))[0]
        return corpus_pieces(
            self.corpus, self.path, annotation, self.only, context, self, alone=True
        )


def by_split(
    pieces: Sequence[Piece], materials: Sequence[Material], context: PlanContext
) -> dict[str, list[Material]]:
    """Divide the recordings, so that each is heard in one split only."""
    # Each piece is listed twice to say that several items will use it.
    split_of = context.splits.sides([*pieces, *pieces])
    divided: dict[str, list[Material]] = {}
    for piece, material in zip(pieces, materials, strict=True):
        divided.setdefault(split_of[piece.key], []).append(material)
    if any(len({material.label for material in each}) > 1 for each in divided.values()):
        return divided
    return {"": list(materials)}  # All items then share one split, and the build says so.


def splits_in_turn(splits: Iterable[str], context: PlanContext) -> Iterable[str]:
    """Yield the splits without end, each as often as its share asks."""
    counts = dict.fromkeys(sorted(splits), 0)
    while True:
        split = min(counts, key=lambda s: (counts[s] + 0.5) / context.splits.shares.get(s, 1))
        counts[split] += 1
        yield split


def note_unnamed(materials: Sequence[Material], context: PlanContext) -> None:
    if unnamed := [material for material in materials if not material.is_named]:
        context.note(
            f"the label of {counted(len(unnamed), 'recording')} is only a file name, such as "
            f"'{unnamed[0].label}', so no instruction uses it. Give a label that says what is heard"
        )


def still_valid(
    previous: Sequence[PlannedItem], settings: Sequence[object], materials: Iterable[Material]
) -> dict[str, PlannedItem]:
    """The last build's items that have these settings and whose recordings are unchanged."""
    present = {material.identity for material in materials}
    return {
        item.id: item
        for item, made in zip(previous, map(MadeFrom.of, previous), strict=True)
        # An older design is no reason to plan an item again.
        if made.form[1:] == tuple(settings) and present.issuperset(made.stems)
    }


@dataclass(frozen=True)
class MadeEdit:
    """A request with its clips, its right result and its rubrics."""

    #: One for each turn.
    instructions: Sequence[str]
    inputs: Sequence[ClipPlan]
    target: ClipPlan
    #: The further clips that the signal checks need, by name.
    references: Mapping[str, ClipPlan]
    rubrics: Sequence[RubricQuestion]
    details: EditDetails
    modality: str
    complexity: str
    #: Whether right edits may have different samples, as with two algorithms for pitch.
    is_waveform_free: bool = False

    def item(self, id_: str, task: str) -> PlannedItem:
        every_input = tuple(range(len(self.inputs)))
        # Items that play the same second clip are not independent.
        group = f"{task}-clip-{self.inputs[1].recipe_sha256[:12]}" if self.inputs[1:] else id_
        return PlannedItem(
            id=id_,
            task=task,
            question=editing.request_text(self.instructions),
            turns=tuple(Turn(instruction=text, audio=every_input) for text in self.instructions),
            audio=tuple(self.inputs),
            references={editing.TARGET: self.target, **self.references},
            rubrics=tuple(self.rubrics),
            tags={
                "modality": self.modality,
                "complexity": self.complexity,
                **operation_tags(self.details.operations),
                "waveform": "free" if self.is_waveform_free else "fixed",
            },
            group=group,
            details=self.details,
        )
