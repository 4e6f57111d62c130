"""The extra fields of AudioMarathon's items."""

from earmark.benchmark.details import Details, Number
from earmark.benchmark.item import Item
from earmark.benchmark.traits import Traits
from earmark.core.records import Record

#: The references of a planted item are its pieces of evidence, named with this and a number.
EVIDENCE = "evidence_"


class TimedMark(Record):
    """Something that the corpus marks in a recording, with its times in the joined clip."""

    label: str
    start_s: Number
    end_s: Number


class JoinedDetails(Details):
    marks: tuple[TimedMark, ...] = ()


class PlantedDetails(Details):
    #: The labels of the sounds that the question is about.
    asked: tuple[str, ...] = ()


class PassageDetails(Details):
    #: The text that was given to the speech engine.
    spoken_text: str | None = None


def traits(item: Item) -> Traits:
    return Traits(
        spoken_text=PassageDetails.of(item).spoken_text,
        length_is_a_condition=item.task == "needle",
    )
