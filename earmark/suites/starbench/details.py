"""The extra fields of STAR-Bench's items."""

from collections.abc import Iterable

from earmark.audio.geometry import Position
from earmark.benchmark.details import Details, Number
from earmark.benchmark.item import Item
from earmark.benchmark.traits import Traits
from earmark.core.records import Record
from earmark.suites.starbench.taxonomy import PERCEPTION_TASKS, Order, is_binaural

#: The reference of a distance item: its sound at a known distance, for the witness.
AT_ONE_METRE = "at_one_metre"
#: The references of a simulated spatial item are its asked sounds, dry, with this and a number.
ASKED_SOUND = "asked_"
#: A tone with a lower peak is silent in 16 bits, because it stays under half a step.
SILENT_BELOW_DBFS = -96.33
#: The audiogram's option for a listener who hears nothing.
NO_SOUND = "There is no sound"


class StoredPosition(Record):
    azimuth_deg: Number
    elevation_deg: Number
    distance_m: Number


def stored_positions(positions: Iterable[Position]) -> tuple[StoredPosition, ...]:
    return tuple(StoredPosition(**position._asdict()) for position in positions)


class PlacedDetails(Details):
    """The details of a perception item with one placed sound in each clip."""

    positions: tuple[StoredPosition, ...] = ()
    #: The positions that were rendered, if the head has no measurement for the wanted ones.
    heard_as: tuple[StoredPosition, ...] = ()


class SceneDetails(Details):
    """The details of a simulated spatial item."""

    #: For each sound, its position, or where its movement starts and ends.
    paths: tuple[tuple[StoredPosition, ...], ...] = ()
    #: The kind of question, and for a relation also its side, whatever the question's language.
    asks: str | None = None


class TemporalDetails(Details):
    """The details of a temporal item. Its `audio` is three shuffled parts of the clip `uncut`."""

    #: The numbers of the clips in their true order, which the answer spells.
    true_order: Order | None = None
    caption: str | None = None
    #: The start and end of each part within `uncut`, in the true order. An imported item has
    #: none, because the published layout does not give them.
    parts_s: tuple[tuple[Number, Number], ...] | None = None


def traits(item: Item) -> Traits:
    caption = TemporalDetails.of(item).caption
    return Traits(
        is_stimulus=item.task in PERCEPTION_TASKS,
        is_binaural=is_binaural(item.task),
        # A head is symmetrical, so a source in its middle plane may reach both ears alike.
        may_be_centred=bool(PlacedDetails.of(item).positions),
        # A source that passes is louder when it is near, and a struck object fades.
        level_is_evidence=item.task == "temporal",
        catch_option=NO_SOUND if item.task == "range_audiogram" else None,
        review_facts={"Caption": caption} if caption else {},
    )
