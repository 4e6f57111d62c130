"""What the tasks share in which Earmark makes both the input and the correctly edited clip."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self, TypeVar

from pydantic import Field, model_validator

from earmark.audio.store import ClipPlan
from earmark.benchmark import editing
from earmark.benchmark.item import Tag, Turn
from earmark.benchmark.planned import Assignment, PlannedItem
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.builders.builder import PlanContext, Task
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.builders.taxonomy.coverage import Coverage, measure_coverage
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import Grid, ManifestPath
from earmark.corpora.corpus import CorpusName, LabelSettings, load_corpus
from earmark.language.wording import Phrasebook, WordingSettings
from earmark.suites.mmae.builder.materials import Material
from earmark.suites.mmae.builder.phrasing import PHRASEBOOK, Phrasing
from earmark.suites.mmae.builder.sheet import TAXONOMY
from earmark.suites.mmae.details import EditDetails, operation_tags

T = TypeVar("T")

#: After so many edits in a row that the recordings do not allow, no further one is tried.
_MOST_FAILURES_IN_A_ROW = 40


class Unfit(Exception):  # noqa: N818
    """The drawn material does not suit the edit. The message says what the edit needs."""


class MadeFrom(Assignment):
    #: The design, and then the settings that shape the item.
    form: tuple[int | float, ...] = ()
    #: The `identity` of each material.
    stems: tuple[str, ...] = ()
    #: The digest of the further settings that do not have their defaults, if there are any.
    style: str | None = None


class MadeEdits(WordingSettings, LabelSettings, Task):
    """A task that makes its clips from a corpus, or else from synthesised sound."""

    CHECKS_PREVIOUS_ITEMS = True
    PHRASEBOOK: ClassVar[Phrasebook] = PHRASEBOOK
    #: The settings that `MadeFrom.style` covers, besides the wording.
    STYLE: ClassVar[tuple[str, ...]] = ()

    #: The kind of corpus. Without one, the sound is synthesised.
    corpus: CorpusName | None = None
    #: Where the corpus is.
    path: ManifestPath | None = None
    #: Uses only the recordings that have these tags.
    only: dict[str, Grid[str]] = Field(default_factory=dict)
    #: The clips' sample rate.
    rate_hz: int = Field(default=16000, ge=8000, le=96000)

    @model_validator(mode="after")
    def _corpus_has_a_path(self) -> Self:
        if (self.corpus is None) != (self.path is None):
            raise ValueError(
                "give both corpus and path, or leave out both to use synthesised sounds"
            )
        return self

    def coverage(self, items: Sequence[PlannedItem]) -> Sequence[Coverage]:
        return measure_coverage(TAXONOMY, {}, [item.tags for item in items])

    def pieces(self, context: PlanContext) -> list[Piece] | None:
        """The corpus's usable recordings, or None if the task has no corpus."""
        if self.corpus is None or self.path is None:
            return None
        annotation = (load_corpus(self.corpus).annotations or ("label",))[0]
        return corpus_pieces(
            self.corpus, self.path, annotation, self.only, context, self, alone=True
        )

    def phrasing(self, id_: str, context: PlanContext) -> Phrasing:
        return Phrasing(self.wording, context.random(id_, "wording"))

    def style(self, *files: str | None) -> str | None:
        """`files` are the digests of further files that every item depends on."""
        names = {*self.STYLE, *WordingSettings.model_fields}
        given = self.model_dump(mode="json", include=names, exclude_defaults=True)
        return digest_of([given, files])[:16] if given or any(files) else None

    def note_names(self, materials: Sequence[Material], context: PlanContext) -> None:
        phrasing = self.phrasing("", context)
        if unnamed := [material for material in materials if not phrasing.label(material)]:
            context.note(
                f"the label of {counted(len(unnamed), 'recording')} is only a file name or an id, "
                f"such as '{unnamed[0].label}', so no instruction uses it. Say what is heard, in "
                "the label or in `names`"
            )
        labels = {m.label.replace(" ", between) for m in materials for between in " _"}
        for label in self.wording.unused_names(labels):
            context.note(f"`names` has '{label}', but no recording has that label")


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


def splits_in_turn(splits: Iterable[str], count: int, context: PlanContext) -> list[str]:
    """A split for each item, each as often as its share asks."""
    counts, turns = dict.fromkeys(sorted(splits), 0), []
    for _ in range(count):
        split = min(counts, key=lambda s: (counts[s] + 0.5) / context.splits.shares.get(s, 1))
        counts[split] += 1
        turns.append(split)
    return turns


def still_valid(
    made: MadeFrom, present: Collection[str], context: PlanContext
) -> list[PlannedItem]:
    """The last build's items that have these settings and whose recordings are unchanged."""
    return [
        item
        for item, old in zip(context.pinned, map(MadeFrom.of, context.pinned), strict=True)
        # An older design is no reason to plan an item again.
        if (old.form[1:], old.style) == (made.form[1:], made.style)
        and all(identity in present for identity in old.stems)
    ]


def in_turn(task: str, kinds: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield ids with their kinds of edit, without end."""
    return ((f"{task}-{kind}-{n}", kind) for n in itertools.count(1) for kind in kinds)


def filled(
    count: int,
    kept: Sequence[PlannedItem],
    cells: Iterator[tuple[str, T]],
    make: Callable[[str, T, int], PlannedItem],
    context: PlanContext,
) -> list[PlannedItem]:
    """The kept items, and new ones up to `count`. An edit that raises Unfit gives way to the next.

    `make` gets an id, its cell, and the number of items that there are already.
    """
    items, needs, failures = {item.id: item for item in kept[:count]}, Counter[str](), 0
    while len(items) < count and failures < _MOST_FAILURES_IN_A_ROW:
        id_, cell = next(cells)
        if id_ not in items:
            try:
                items[id_], failures = make(id_, cell, len(items)), 0
            except Unfit as need:
                needs[str(need)] += 1
                failures += 1
    for lack, times in needs.most_common():
        context.note(f"skipped {counted(times, 'edit')} for lack of {lack}")
    if len(items) < count:
        reason = f"no edit is possible, mostly for lack of {needs.most_common(1)[0][0]}"
        context.leave_out(f"{count - len(items):,} of {counted(count, 'item')}", reason, "undone")
    return in_earlier_order(items.values(), context)


def in_earlier_order(items: Iterable[PlannedItem], context: PlanContext) -> list[PlannedItem]:
    places = {item.id: place for place, item in enumerate(context.pinned)}
    return sorted(items, key=lambda item: places.get(item.id, len(places)))


def first_fit(attempts: int, make: Callable[[int], T]) -> T:
    """Try until one attempt suits. If none does, raise the commonest reason."""
    needs = Counter[str]()
    for attempt in range(attempts):
        try:
            return make(attempt)
        except Unfit as need:
            needs[str(need)] += 1
    raise Unfit(needs.most_common(1)[0][0])


class StemClips:
    """The clips that an item's signal checks compare the output with, each at its start."""

    def __init__(self) -> None:
        self.references: dict[str, ClipPlan] = {}
        self.starts_s: dict[str, float] = {}
        self._names: dict[tuple[str, float], str] = {}

    def add(self, clip: ClipPlan, start_s: float) -> str:
        name = self._names.setdefault((clip.recipe_sha256, start_s), f"stem{len(self._names) + 1}")
        self.references[name], self.starts_s[name] = clip, start_s
        return name


@dataclass(frozen=True)
class MadeEdit:
    """A request with its clips, its right result and its rubrics."""

    #: One for each turn.
    instructions: Sequence[str]
    inputs: Sequence[ClipPlan]
    target: ClipPlan
    rubrics: Sequence[RubricQuestion]
    details: EditDetails
    modality: str
    complexity: str = "single"
    #: The further clips that the signal checks need, by name.
    references: Mapping[str, ClipPlan] = field(default_factory=dict)
    #: `free` if right edits may have different samples, as with two algorithms for pitch. `open`
    #: if they may even add different recordings.
    waveform: Literal["fixed", "free", "open"] = "fixed"
    #: The tags that say how hard it is.
    difficulty: Mapping[str, Tag] = field(default_factory=dict)
    group: str | None = None

    def item(self, id_: str, task: str) -> PlannedItem:
        every_input = tuple(range(len(self.inputs)))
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
                "waveform": self.waveform,
                **self.difficulty,
            },
            group=self.group or id_,
            details=self.details,
        )
