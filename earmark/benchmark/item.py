"""The item: one question with its audio and answer. It keeps one id from planning to scoring."""

import re
from abc import abstractmethod
from typing import Any, Generic, Literal, TypeVar

from pydantic import Field, JsonValue, computed_field, field_validator, model_validator

from earmark.benchmark.details import Details
from earmark.benchmark.rubrics.rubric import Rubric
from earmark.core.digests import digest_of
from earmark.core.records import CompactRecord, Record, added_field

Tag = str | int | float
#: The kinds that an item must state, because they do not follow from its other fields.
StatedKind = Literal["open", "number", "span", "set"]
AnswerKind = Literal["choice", "transcript", "edit", StatedKind]

#: The reference that holds the whole recording from which the heard clips were cut.
UNCUT = "uncut"

REVIEWED_FIELDS = {
    "task",
    "question",
    "choices",
    "answer",
    "answer_kind",
    "other_answers",
    "unit",
    "tolerance",
    "thinking",
    "cue",
    "rubrics",
    "turns",
    "details",
}


class Clip(CompactRecord):
    """An audio file of a benchmark. Published metadata may give only its path."""

    path: str
    sha256: str | None = None
    samples_sha256: str | None = None
    recipe_sha256: str | None = None
    rate_hz: int | None = None
    channels: int | None = None
    frames: int | None = None
    #: How many samples lay beyond full scale when it was rendered, if any.
    clipped_samples: int | None = None
    #: Paths relative to the corpus, in playing order.
    sources: tuple[str, ...] = ()
    #: For an imported clip, its path as the published metadata spells it.
    published_path: str | None = None
    #: If a release took the tags out of the file: its digest before. It is still the same clip.
    tagged_sha256: str | None = added_field(None)

    @property
    def identity(self) -> str | None:
        """The digest that identifies what is heard, if it has one."""
        return self.recipe_sha256 or self.tagged_sha256 or self.samples_sha256 or self.sha256

    @property
    def duration_s(self) -> float | None:
        return self.frames / self.rate_hz if self.frames and self.rate_hz else None


class Turn(Record):
    """One round of an editing request."""

    instruction: str
    #: Positions in the item's `audio` of the clips that come with this turn.
    audio: tuple[int, ...] = ()


class Event(CompactRecord):
    """What is heard during a stretch of the item's first clip."""

    start_s: float
    end_s: float
    label: str | None = None
    source: str | None = None
    #: Whether the answer rests on it.
    is_evidence: bool = added_field(False)


ClipT = TypeVar("ClipT", bound=Record)


class ItemOf(CompactRecord, Generic[ClipT]):
    """The fields of an item, whether its clips are still recipes or already files.

    Faulty content, such as an answer that is not among the options, is allowed here: published
    benchmarks have such faults and must still open.
    """

    id: str
    task: str
    question: str
    choices: tuple[str, ...] = ()
    #: The exact text of one choice, a transcript, an open answer, a number, a span as `START-END`
    #: or a set as a JSON array. Edits and withheld items have none.
    answer: str | None = None
    #: The other kinds follow from the fields: see `kind`.
    answer_kind: StatedKind | None = added_field(None)
    #: Further answers that are accepted for an open question, a number or a span.
    other_answers: tuple[str, ...] | None = added_field(None)
    #: For a number, the unit that the prompt asks for.
    unit: str | None = added_field(None)
    #: For a number, how far a reply may be off, such as "0.5" or "5%".
    tolerance: str | None = added_field(None)
    #: Only what a model hears, in the order heard.
    audio: tuple[ClipT, ...] = ()
    tags: dict[str, Tag] = Field(default_factory=dict)
    split: str = "test"
    #: Items of one group are not independent. They share a speaker, a location or a passage.
    group: str

    thinking: str | None = None
    cue: tuple[str, ...] | None = None
    rubrics: tuple[Rubric, ...] | None = None
    turns: tuple[Turn, ...] | None = None
    #: Clips that are not played by default, by name: `target`, `uncut`.
    references: dict[str, ClipT] | None = None
    timeline: tuple[Event, ...] | None = None
    #: Facts that only this task has, such as the true order of shuffled clips. See `Details`.
    details: dict[str, JsonValue] | None = None
    #: For each field that a model wrote, that model. Such a field awaits review.
    drafted: dict[str, str] | None = None
    #: The ids of the reviewers' corrections that were applied to this item, in order.
    corrections: tuple[str, ...] | None = None
    #: What an imported row held beyond the fields above, kept so that export loses nothing.
    published: dict[str, JsonValue] | None = None

    @model_validator(mode="before")
    @classmethod
    def _drop_stored_digest(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name: value for name, value in given.items() if name != "digest"}
        return given

    @field_validator("details", mode="before")
    @classmethod
    def _store_typed_details(cls, given: Any) -> Any:
        return (given.stored() or None) if isinstance(given, Details) else given

    @property
    def kind(self) -> AnswerKind:
        if self.turns:
            return "edit"
        if self.choices and self.answer_kind != "set":
            return "choice"
        return self.answer_kind or "transcript"

    @property
    def answers(self) -> tuple[str, ...]:
        """Every accepted answer."""
        return () if self.answer is None else (self.answer, *(self.other_answers or ()))

    @property
    def clips(self) -> tuple[ClipT, ...]:
        """The clips that are heard, then the references."""
        return (*self.audio, *(self.references or {}).values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def digest(self) -> str:
        """A hash of the answer and all that a reviewer sees. Rendering does not change it."""
        reviewed = self.model_dump(mode="json", include=REVIEWED_FIELDS, exclude_defaults=True)
        heard = [self._identity(clip) for clip in self.audio]
        references = {name: self._identity(clip) for name, clip in (self.references or {}).items()}
        return digest_of([reviewed, heard, references])

    @staticmethod
    @abstractmethod
    def _identity(clip: ClipT) -> str: ...


class Item(ItemOf[Clip]):
    """A line of `items.jsonl`."""

    @staticmethod
    def _identity(clip: Clip) -> str:
        return clip.identity or clip.path


def item_id(task: str, anchor: str) -> str:
    """A readable id, safe as a file name, derived from the item's source file or passage."""
    # Ids are published, and an absolute path's folders may hold a user's name.
    name = re.sub(r"^(?:[A-Za-z]:)?/(?:.*/)?|\.\w+$", "", anchor)
    readable = re.sub(r"[^a-z0-9]+", "-", name.lower())[-32:].strip("-")
    return "-".join(filter(None, [task, readable, digest_of(anchor)[:8]]))
