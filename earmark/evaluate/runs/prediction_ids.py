"""Which item each row of predictions is about, if the rows have no ids."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.formats.questions.columns import (
    RARER_QUESTION_COLUMNS,
    USUAL_COLUMNS,
    audio_entries,
    holds_audio_paths,
)
from earmark.tables.rows import Row, Table, cell_text


def with_ids(table: Table, items: Sequence[Item]) -> Table:
    """By each row's question and audio, or else by its place if the items have no ids."""
    questions = [
        c for c in (*USUAL_COLUMNS["question"], *RARER_QUESTION_COLUMNS) if c in table.columns
    ]
    audio = [column for column in table.columns if holds_audio_paths(table, column)]
    by_question, by_clip = defaultdict(set), defaultdict(set)
    for item in items:
        by_question[plain_wording(item.question)].add(item.id)
        for clip in item.audio[:1]:  # A clip that was cut has its times after its file's name.
            name = clip.published_path or clip.path.rpartition("@")[0] or clip.path
            by_clip[PureWindowsPath(name).name].add(item.id)

    def candidates(row: Row) -> set[str] | None:
        """None if the row says nothing that is known about the items."""
        found = [
            by_question[plain_wording(row[c])]
            for c in questions[:1]
            if plain_wording(row[c]) in by_question
        ]
        for entry in audio_entries(row, audio[0])[:1] if audio and by_clip else ():
            path = entry.get("path") if isinstance(entry, dict) else entry
            found += [by_clip[name]] if (name := PureWindowsPath(str(path)).name) in by_clip else []
        return set.intersection(*found) if found else None

    fitting = list(map(candidates, table.rows))
    are_named_by_row = all(re.search(r"(?:^|-)row-\d+$", item.id) for item in items)
    if all(each and len(each) == 1 for each in fitting):
        ids = [min(each or ()) for each in fitting]
    elif (
        are_named_by_row
        and len(items) == len(fitting)
        and all(each is None or item.id in each for item, each in zip(items, fitting, strict=True))
    ):
        ids = [item.id for item in items]
    else:
        raise InputError(
            f"{table.path} has no column of ids, and its {counted(len(fitting), 'row')} cannot be "
            f"matched to the {counted(len(items), 'item')} by their questions, audio or order. Add "
            "a column 'id', or name it with --option prediction_id=COLUMN."
        )
    rows = (
        replace(row, raw={**row.raw, "id": id_}) for row, id_ in zip(table.rows, ids, strict=True)
    )
    return Table(table.path, (*table.columns, "id"), tuple(rows))


def plain_wording(text: str) -> str:
    return " ".join(cell_text(text).casefold().split())
