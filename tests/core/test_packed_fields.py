"""A packed field must look like the tuple that it was given."""

import pickle
import tracemalloc

import pytest
from pydantic import ValidationError

from earmark.benchmark.item import Clip, Event, Item

SOURCES = tuple(f"speaker-é/{number}.flac" for number in range(20))
TIMELINE = tuple(Event(start_s=n / 3, end_s=n, source=name) for n, name in enumerate(SOURCES))


def joined(kind=Item):
    clip = Clip(path="a.wav", sources=SOURCES)
    return kind(id="a", task="t", question="?", group="a", audio=[clip], timeline=TIMELINE)


class Derived(Item):
    pass


@pytest.mark.parametrize(
    "item",
    [
        joined(),
        joined(Derived),
        joined().replace(question="Why?"),
        pickle.loads(pickle.dumps(joined())),
        Item.model_validate_json(joined().model_dump_json()),
        Item(**dict(joined())),
    ],
)
def test_it_reads_as_a_tuple(item):
    assert (item.timeline, item.audio[0].sources) == (TIMELINE, SOURCES)
    assert item.model_dump(exclude_none=True)["timeline"][1] == TIMELINE[1].model_dump(
        exclude_none=True
    )
    assert repr(SOURCES) in repr(item)


def test_it_is_compared_and_stays_frozen():
    clip = joined().audio[0]
    assert len({clip, clip.replace(), clip.replace(sources=SOURCES[::-1])}) == 2
    assert Derived(id="b", task="t", question="?", group="b").timeline is None
    with pytest.raises(ValidationError):
        clip.sources = ()


def test_an_item_of_twenty_recordings_takes_under_three_kilobytes():
    line = joined().model_dump_json()
    tracemalloc.start()
    items = [Item.model_validate_json(line) for _ in range(1000)]
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes / len(items) < 3000
