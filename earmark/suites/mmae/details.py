"""The extra fields of editing items: operations, keywords, stems and spoken words."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field, JsonValue, field_validator

from earmark.benchmark.details import Details, Number, VideoDetails
from earmark.benchmark.editing import joined_terms, terms_in
from earmark.benchmark.item import Item, ItemOf
from earmark.benchmark.traits import Traits
from earmark.core.records import Record

ADDITION, REMOVAL, REPLACEMENT = "local addition", "local removal", "local replacement"
EXTRACTION, ALTERATION = "local extraction", "local alteration"
BACKGROUND_CHANGE, FOREGROUND_CHANGE = "global background change", "global foreground change"
GLOBAL_ALTERATION = "global alteration"


class EditDetails(Details):
    #: Terms of the taxonomy, such as "local addition", in order and with any repeats.
    operations: tuple[str, ...] = ()
    #: A list of free keywords for each turn. An imported row may hold anything here.
    keywords: tuple[JsonValue, ...] | None = None


class CollectedDetails(VideoDetails, EditDetails):
    #: What is heard in each input clip.
    captions: tuple[str, ...] = ()


class ProceduralDetails(EditDetails):
    #: For each reference clip that is a stem, the second at which it starts in the scene.
    stem_starts_s: dict[str, Number] = Field(default_factory=dict)
    #: The amount of each change that the instruction asks for, by its quality, such as `pitch`.
    amounts: dict[str, Number] = Field(default_factory=dict)


class SpliceFact(Record):
    """Something that is true of correctly spliced speech. A stretch is one of the input."""

    #: These stretches are heard, in this order.
    heard_s: tuple[tuple[float, float], ...] = ()
    #: The least and the greatest length of the pause between two of them.
    pause_s: tuple[float, float] | None = None
    #: This stretch is not heard.
    gone_s: tuple[float, float] | None = None
    #: A beep is heard at this time.
    beep_s: tuple[float, float] | None = None

    @field_validator("heard_s", "pause_s", "gone_s", "beep_s")
    @classmethod
    def _in_milliseconds(cls, times_s: Any) -> Any:
        return _rounded(times_s)


class SplicedDetails(EditDetails):
    #: An edit of real speech has no stems. Its signal checks name these facts instead.
    splices: dict[str, SpliceFact] = Field(default_factory=dict)


def _rounded(times_s: Any) -> Any:
    return (
        tuple(map(_rounded, times_s))
        if isinstance(times_s, tuple)
        else times_s and round(times_s, 3)
    )


class SpeechFact(Record):
    """Something that is true of a correctly edited sentence. Only one field is set."""

    #: These words are said, one directly after the other.
    says: str | None = None
    #: This word is not said.
    omits: str | None = None
    #: These words are all that is said, apart from the words that the edit concerns.
    keeps: str | None = None
    #: The voice is that of this input clip, counted from 0.
    voice_of_input: int | None = None


class SpeechDetails(EditDetails):
    #: What is said in each input clip, and in the target.
    input_texts: tuple[str, ...] = ()
    target_text: str = ""
    #: A speech item has no stems. Its signal checks name these facts instead.
    facts: dict[str, SpeechFact] = Field(default_factory=dict)


def is_spoken(item: ItemOf[Any]) -> bool:
    """Whether it is an edit of a sentence that a speech engine read."""
    return "target_text" in (item.details or {})


def operation_tags(operations: Sequence[str]) -> dict[str, str]:
    """The tags `granularity` and `operation`."""
    granularities = [operation.partition(" ")[0] for operation in operations]
    tags = {"granularity": granularities, "operation": operations}
    return {tag: joined_terms(terms) for tag, terms in tags.items() if terms}


def listed_operations(item: ItemOf[Any]) -> list[dict[str, str]]:
    """The item's operations as MMAE's files spell them."""
    terms = EditDetails.of(item).operations or terms_in(item.tags.get("operation"))
    pairs = (term.partition(" ") for term in terms)
    return [{"granularity": granularity, "operation": name} for granularity, _, name in pairs]


def needs_consistency(operations: Sequence[str]) -> bool:
    """Whether a rubric must ask what stayed the same. An extraction may leave nothing."""
    return set(operations) != {EXTRACTION}


def traits(item: Item) -> Traits:
    return Traits(
        may_change_everything=not needs_consistency(terms_in(item.tags.get("operation"))),
        spoken_text=" ".join(SpeechDetails.of(item).input_texts) if is_spoken(item) else None,
    )
