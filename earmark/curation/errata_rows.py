"""Reading a row of an errata sheet, or the flags of `earmark fix`, as a change to one item."""

import difflib
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from earmark.benchmark.answer_values import check_value
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Item, Tag
from earmark.curation.errata_columns import (
    CURRENT,
    SHOWN_FIELDS,
    TEXT_FIELDS,
    ErrataColumns,
    shown_value,
)
from earmark.formats.answer_cells import check_answer, resolve_answer, typed_answer
from earmark.formats.option_cells import check_options, typed_options
from earmark.formats.value_cells import VALUE_KINDS, typed_value
from earmark.tables.retyped_text import unguarded
from earmark.tables.rows import Row, column_key

_YES, _NO = ("yes", "y", "true", "1", "x", "drop"), ("", "no", "n", "false", "0", "keep")
_NEARBY_IDS = 25
_DIGEST = re.compile(r"[0-9a-f]{8,}")


@dataclass(frozen=True)
class Erratum:
    item: Item
    edit: Edit = field(default_factory=Edit)
    drop: bool = False
    reason: str | None = None


class ErrataParser:
    """Every method raises ValueError, with a sentence that says how to correct the row."""

    def __init__(self, items: Sequence[Item], dropped_ids: Iterable[str]) -> None:
        self._with_id = defaultdict(list)
        for item in items:
            self._with_id[item.id].append(item)
        self._dropped_ids = set(dropped_ids)
        self.columns = ErrataColumns(items)

    def read(self, row: Row, from_flags: bool = False) -> Erratum | None:
        """None if the item already is as the row asks, so that a sheet can be applied twice."""
        row = row if from_flags else self._unguarded(row)
        id_, drop = row.required("id"), _is_yes(row["drop"])
        tag_cells = self.columns.tag_cells(row, from_flags)
        is_repeated = self._with_id[id_] and row["digest"] and id_ in self._dropped_ids
        if id_ in self._dropped_ids and not self._with_id[id_]:
            if drop or not (tag_cells or _sets_a_field(row)):
                return None
            raise ValueError(f"{id_} was dropped; undo that first with --undo")
        item = self._item(id_, row["digest"])
        edit = Edit() if drop else self._edit(row, item, tag_cells)
        if not drop:
            _check_shown_cells(row, item, edit)
            if edit == Edit():
                return None
        if not _has_digest(item, row["digest"]):
            if drop and is_repeated:
                return None
            raise _outdated(id_, row["digest"])
        return Erratum(item, edit, drop, row["reason"] or None)

    def _unguarded(self, row: Row) -> Row:
        """An id or an option may really begin with an apostrophe, as the year '90 does."""
        items = self._with_id[row["id"]] or self._with_id[unguarded(row["id"])]
        literal = {text for item in items for text in (item.id, *item.choices)}
        cells = {
            column: unguarded(cell) if isinstance(cell, str) and cell not in literal else cell
            for column, cell in row.raw.items()
        }
        return replace(row, raw=cells)

    def _item(self, id_: str, digest: str) -> Item:
        if not (items := self._with_id[id_]):
            nearest = difflib.get_close_matches(id_, self._ids_like(id_), n=1, cutoff=0.85)
            hint = f"did you mean '{nearest[0]}'?" if nearest else "`earmark browse` shows the ids"
            raise ValueError(f"no item has the id '{id_}'; {hint}")
        if len(items) > 1 and not digest:
            raise ValueError(f"{len(items)} items have the id '{id_}'; give the digest of one")
        return next((item for item in items if _has_digest(item, digest)), items[0])

    def _ids_like(self, id_: str) -> list[str]:
        """One slip leaves the start or the end intact. Comparing with every id would be slow."""
        forwards, backwards = self._sorted_ids
        return [*_nearby(forwards, id_), *(each[::-1] for each in _nearby(backwards, id_[::-1]))]

    @cached_property
    def _sorted_ids(self) -> tuple[list[str], list[str]]:
        """The ids, and the ids spelt backwards."""
        ids = [id_ for id_, found in self._with_id.items() if found]
        return sorted(ids), sorted(id_[::-1] for id_ in ids)

    def _edit(self, row: Row, item: Item, tag_cells: Mapping[str, str]) -> Edit:
        wanted: dict[str, Any] = {name: row[name] or None for name in TEXT_FIELDS}
        wanted |= {"cue": row.texts("cue"), **_options(row, item)}
        changes = {k: v for k, v in wanted.items() if v is not None and v != getattr(item, k)}
        if item.kind == "edit" and changes.keys() & {"question", "choices", "answer"}:
            raise ValueError(
                f"{item.id} is an editing request, whose rubrics depend on its instruction; "
                "change it in its source or in review, or drop it"
            )
        tags: dict[str, Tag | None] = {
            tag: self.columns.tag_value(tag, cell) if cell else None
            for tag, cell in tag_cells.items()
            if cell != str(item.tags.get(tag, ""))
        }
        return Edit(**changes, tags=tags or None)


def _nearby(ordered: Sequence[str], text: str) -> Sequence[str]:
    position = bisect(ordered, text)
    return ordered[max(0, position - _NEARBY_IDS) : position + _NEARBY_IDS]


def _sets_a_field(row: Row) -> bool:
    texts = (row[name] for name in (*TEXT_FIELDS, "answer", "cue"))
    return any(texts) or bool(typed_options(row, row["answer"]))


def _check_shown_cells(row: Row, item: Item, edit: Edit) -> None:
    """A correction that was typed over the current value would otherwise be lost."""

    def differs(name: str) -> bool:
        cell = row[CURRENT + column_key(name)]
        return bool(cell) and cell.lstrip("'") != shown_value(item, name).lstrip("'")

    is_current = row["digest"] and _has_digest(item, row["digest"])
    for name in SHOWN_FIELDS if is_current else ():
        if differs(name) and not row[name]:
            raise ValueError(
                f"{CURRENT}{name} was changed, but it only shows the item; write a correction "
                f"under `{name}`, or else empty the cell"
            )
    for tag in filter(differs, edit.tags or ()):  # A digest does not cover the tags.
        raise ValueError(
            f"the tag '{tag}' of {item.id} has changed since this row was written; look at the "
            f"item again, and empty the cell `{CURRENT}{tag}` if the row is still right"
        )


def _value(row: Row, item: Item) -> dict[str, Any]:
    """For a number, a span or a set."""
    choices = typed_options(row, "") or item.choices
    if choices != item.choices:
        if item.kind != "set":
            raise ValueError(f"{item.id} is a {item.kind}, which has no options; empty that cell")
        check_options(choices)
    answer = typed_value(row, item.kind, row["answer"], choices) if row["answer"] else item.answer
    check_value(item.replace(choices=choices, answer=answer))
    return {"choices": choices, "answer": answer}


def _options(row: Row, item: Item) -> dict[str, Any]:
    if item.kind in VALUE_KINDS:
        return _value(row, item)
    choices = typed_options(row, row["answer"] or item.answer or "") or item.choices
    answer = row["answer"] or item.answer
    if choices != item.choices:
        check_options(choices)
    elif not row["answer"]:
        return {}
    if row["answer"] and choices:
        answer = typed_answer(row, choices).option
    elif answer and (kept := resolve_answer(answer.strip(), choices)):
        # An unchanged answer is never read as a letter, or it could jump to another option.
        answer = answer if kept.matched_by == "letter" else kept.option
    check_answer(answer, choices)
    return {"choices": choices, "answer": answer}


def _has_digest(item: Item, digest: str) -> bool:
    return not digest or bool(_DIGEST.fullmatch(digest) and item.digest.startswith(digest))


def _outdated(id_: str, digest: str) -> ValueError:
    fault = (
        f"{id_} has changed since this row was written"
        if _DIGEST.fullmatch(digest)
        else f"'{digest:.20}' is not a digest, perhaps because a spreadsheet took it for a number"
    )
    return ValueError(
        f"{fault}; look at the item again, and empty the cell `digest` if the row is still right"
    )


def _is_yes(cell: str) -> bool:
    if cell.lower() not in (*_YES, *_NO):
        raise ValueError(f"drop is '{cell}'; write yes, or leave it empty")
    return cell.lower() in _YES
