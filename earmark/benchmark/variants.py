"""How an item that `earmark vary` made is recognised: the same question, under one condition."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

from earmark.benchmark.item import Item, Tag

ORIGINAL_TAG = "original"


class Tagged(Protocol):
    """An item, or what a run keeps of one."""

    @property
    def id(self) -> str: ...

    @property
    def tags(self) -> Mapping[str, Tag]: ...


TaggedT = TypeVar("TaggedT", bound=Tagged)


class Condition(NamedTuple):
    #: What a plot's axis calls it.
    title: str
    #: Which levels are harder. None if the levels have no such order.
    harder: Literal["lower", "higher", "farther from 0"] | None
    unit: str = ""
    is_logarithmic: bool = False

    def shown(self, level: float) -> str:
        return f"{level:g} {self.unit}".strip()


CONDITIONS = {
    "snr_db": Condition("Signal-to-noise ratio (dB)", "lower", "dB"),
    "rt60_s": Condition("Reverberation time (s)", "higher", "s"),
    "mp3_kbps": Condition("MP3 bit rate (kbit/s)", "lower", "kbit/s", is_logarithmic=True),
    "opus_kbps": Condition("Opus bit rate (kbit/s)", "lower", "kbit/s", is_logarithmic=True),
    "lowpass_hz": Condition("Low-pass cut-off (Hz)", "lower", "Hz", is_logarithmic=True),
    "gain_db": Condition("Gain (dB)", "farther from 0", "dB"),
    "position": Condition("Position in the background (0 is the start, 1 the end)", None),
}


class Variation(NamedTuple):
    #: The id of the item that was varied.
    original: str
    condition: str
    level: float

    @property
    def id(self) -> str:
        return f"{self.original}--{self.condition}_{self.level:g}"

    @property
    def tags(self) -> dict[str, str | float]:
        return {ORIGINAL_TAG: self.original, self.condition: self.level}


def variation_of(item: Tagged) -> Variation | None:
    """The id must agree with the tags, because a user's own tags may have the same names."""
    if (original := item.tags.get(ORIGINAL_TAG)) is None:
        return None
    candidates = (
        Variation(str(original), name, level)
        for name in CONDITIONS
        if isinstance(level := item.tags.get(name), int | float)
    )
    return next((each for each in candidates if each.id == item.id), None)


def scored_items(items: Sequence[TaggedT]) -> Sequence[TaggedT]:
    """The items that a score counts: the originals, or the variants if there is no original."""
    return [item for item in items if not variation_of(item)] or items


def without_variants(items: Iterable[Item]) -> tuple[Item, ...]:
    """Each question once. A variant stands in for an original that is not among the items."""
    items = tuple(items)
    seen, kept = {item.id for item in items}, []
    for item in items:
        if not (variation := variation_of(item)):
            kept.append(item)
        elif variation.original not in seen:
            seen.add(variation.original)
            kept.append(item)
    return tuple(kept)
