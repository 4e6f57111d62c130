"""Reading a benchmark folder's items, and editing them as a maintainer might."""

import json

import earmark
from tests.support.cli import read_jsonl


def answers(benchmark):
    return {item.id: item.answer for item in earmark.open_benchmark(benchmark).items}


def item_of(benchmark, id_):
    return next(item for item in earmark.open_benchmark(benchmark).items if item.id == id_)


def wrong_option(item):
    return next(choice for choice in item.choices if choice != item.answer)


def edit_by_hand(folder, id_, **changes):
    """Without changes, the item's line is deleted."""
    rows = read_jsonl(folder / "items.jsonl")
    rows = [
        row | changes if row["id"] == id_ else row for row in rows if changes or row["id"] != id_
    ]
    (folder / "items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
