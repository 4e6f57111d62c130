"""Reading a row of an errata sheet, or the flags of `earmark fix`, as a change to one item."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Item, Tag
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.formats.answer_cells import check_answer, resolve_answer, typed_answer
from earmark.formats.option_cells import LIST_COLUMNS, check_options, option_columns, typed_options
from earmark.tables.rows import Row, column_key

_TEXT_FIELDS = ("question", "thinking", "split")
_COLUMNS = ("id", "digest", "drop", "reason", *LIST_COLUMNS, "answer", "cue", *_TEXT_FIELDS)
_YES, _NO = ("yes", "y", "true", "1", "x", "drop"), ("", "no", "n", "false", "0", "keep")
_SHORTEST_DIGEST = 8


@dataclass(frozen=True)
class Erratum:
    item: Item
    edit: Edit = field(default_factory=Edit)
    drop: bool = False
    reason: str | None = None


class ErrataReader:
    """Every method raises ValueError, with a sentence that says how to correct the row."""

    def __init__(self, items: Sequence[Item], dropped_ids: Iterable[str]) -> None:
        self._with_id = defaultdict(list)
        self._tag_names: dict[str, str] = {}
        self._textual_tags: set[str] = set()
        for item in items:
            self._with_id[item.id].append(item)
            for tag, value in item.tags.items():
                self._tag_names[column_key(tag)] = tag
                self._textual_tags.update([tag] if isinstance(value, str) else [])
        self._dropped_ids = set(dropped_ids)
        self.new_tags: set[str] = set()

    def read(self, row: Row, clears_tags: bool = False) -> Erratum | None:
        """None if the item already is as the row asks, so that a sheet can be applied twice."""
        id_, drop = row.required("id"), _is_yes(row["drop"])
        is_repeated = self._with_id[id_] and row["digest"] and id_ in self._dropped_ids
        if id_ in self._dropped_ids and not self._with_id[id_]:
            if drop or not any(
                row[name] for name in row.raw.keys() - {"id", "digest", "drop", "reason"}
            ):
                return None
            raise ValueError(f"{id_} was dropped; undo that first with --undo")
        item = self._item(id_, row["digest"])
        edit = Edit() if drop else self._edit(row, item, clears_tags)
        if not drop and edit == Edit():
            return None
        if not _has_digest(item, row["digest"]):
            if drop and is_repeated:
                return None
            raise ValueError(
                f"{id_} has changed since this row was written; look at the item again, and "
                "empty the cell `digest` if the row is still right"
            )
        return Erratum(item, edit, drop, row["reason"] or None)

    def _item(self, id_: str, digest: str) -> Item:
        if not (items := self._with_id[id_]):
            known = [each for each, found in self._with_id.items() if found]
            nearest = difflib.get_close_matches(id_, known, n=1, cutoff=0.85)
            hint = f"did you mean '{nearest[0]}'?" if nearest else "`earmark browse` shows the ids"
            raise ValueError(f"no item has the id '{id_}'; {hint}")
        if len(items) > 1 and not digest:
            raise ValueError(f"{len(items)} items have the id '{id_}'; give the digest of one")
        return next((item for item in items if _has_digest(item, digest)), items[0])

    def _edit(self, row: Row, item: Item, clears_tags: bool) -> Edit:
        wanted: dict[str, Any] = {name: row[name] or None for name in _TEXT_FIELDS}
        wanted |= {"cue": row.texts("cue"), **_options(row, item)}
        changes = {k: v for k, v in wanted.items() if v is not None and v != getattr(item, k)}
        if item.kind == "edit" and changes.keys() & {"question", "choices", "answer"}:
            raise ValueError(
                f"{item.id} is an editing request, whose rubrics depend on its instruction; "
                "change it in its source or in review, or drop it"
            )
        tags: dict[str, Tag | None] = {}
        fields = {*_COLUMNS, *option_columns(row.raw)}
        for column in (name for name in row.raw if name not in fields):
            if row[column] or clears_tags:
                tag = self._tag_name(column)
                if row[column] != str(item.tags.get(tag, "")):
                    tags[tag] = self._tag_value(tag, row[column]) if row[column] else None
        return Edit(**changes, tags=tags or None)

    def _tag_name(self, column: str) -> str:
        if column == PARENT_TAG or (column in Item.model_fields and column not in self._tag_names):
            raise ValueError(f"'{column}' cannot be corrected here; change it in the item's source")
        name = column.removeprefix("tag:")
        if name in self._tag_names:
            return self._tag_names[name]
        similar = difflib.get_close_matches(column, [*_COLUMNS, *self._tag_names], n=1, cutoff=0.75)
        if similar and name == column:
            raise ValueError(
                f"'{column}' is not a field or a tag. Did you mean '{similar[0]}'? To add a new "
                f"tag, write tag:{column}"
            )
        self.new_tags.add(name)
        return name

    def _tag_value(self, tag: str, text: str) -> Tag:
        """A tag that holds only numbers goes on holding numbers."""
        if tag in self._tag_names.values() and tag not in self._textual_tags:
            for number_type in (int, float):
                with suppress(ValueError):
                    return number_type(text)
        return text


def _options(row: Row, item: Item) -> dict[str, Any]:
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
    return not digest or (len(digest) >= _SHORTEST_DIGEST and item.digest.startswith(digest))


def _is_yes(cell: str) -> bool:
    if cell.lower() not in (*_YES, *_NO):
        raise ValueError(f"drop is '{cell}'; write yes, or leave it empty")
    return cell.lower() in _YES
