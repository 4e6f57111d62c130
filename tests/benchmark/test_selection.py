from collections import Counter

import pytest

from earmark.benchmark.item import Item
from earmark.benchmark.selection import filter_items, proportional, spread
from earmark.core.errors import InputError
from tests.support.qa import benchmark, item

ITEMS = [
    item("a", tags={"modality": "music + speech", "level": 2}),
    item("b", split="dev", tags={"modality": "speech", "task": "hidden by the field"}),
    item("c", task="scenes", group="park", tags={"modality": "sound"}),
]


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({}, "abc"),
        ({"task": ["sounds"]}, "ab"),
        ({"id": ["c", "a"]}, "ac"),
        ({"group": ["park"]}, "c"),
        ({"level": ["2"]}, "a"),
        ({"modality": ["speech"]}, "ab"),
        ({"modality": ["music + speech"]}, "a"),
        ({"modality": ["speech", "sound"], "split": ["test"]}, "ac"),
        ({"task": ["scenes"], "split": ["dev"]}, ""),
    ],
)
def test_an_item_needs_one_value_of_every_filter(filters, ids):
    assert [each.id for each in filter_items(ITEMS, filters)] == list(ids)


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"modalty": ["speech"]}, "no item has a field or tag 'modalty'.*modality"),
        ({"modality": ["sound", "speach"]}, "no item has the modality 'speach'.*speech"),
    ],
)
def test_a_typing_mistake_gets_a_suggestion(filters, message):
    with pytest.raises(InputError, match=message):
        filter_items(ITEMS, filters)


def test_one_split_of_a_benchmark(tmp_path):
    whole = benchmark(tmp_path, ITEMS)
    assert whole.only_split("dev").items == (ITEMS[1],)
    with pytest.raises(InputError, match=r"planted: no item has the split 'tset'.*test"):
        whole.only_split("tset")


def test_a_limit_is_spread_over_tasks_and_answers():
    items = [
        item(f"{task}{n}", task=task, answer="Wind" if n < 2 else "Rain")
        for task, count in (("large", 30), ("small", 6))
        for n in range(count)
    ]
    chosen = spread(items, 8, seed=0)
    assert list(Counter((each.task, each.answer) for each in chosen).values()) == [2] * 4
    assert chosen == [each for each in items if each in chosen]
    assert all(each in chosen for each in spread(items, 5, seed=0))
    assert spread(items, 8, seed=1) != chosen
    assert spread(items, 100, seed=0) == items


def test_a_repeated_id_does_not_exceed_the_limit():
    assert len(spread([item("same"), item("same", answer="Wind")], 1, seed=0)) == 1


def test_a_proportional_sample_keeps_the_shares_of_tasks_and_answers():
    kinds = [("big", "no")] * 720 + [("big", "yes")] * 80 + [("small", str(n)) for n in range(200)]
    items = [
        Item(id=str(n), task=task, question="?", answer=answer, group=str(n))
        for n, (task, answer) in enumerate(kinds)
    ]
    sample = proportional(items, 100)
    assert sum(item.task == "small" for item in sample) == 20
    assert sum(item.answer == "yes" for item in sample) == pytest.approx(8, abs=1)
    assert {item.id for item in proportional(items, 37)} < {item.id for item in sample}
