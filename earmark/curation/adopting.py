"""Reading the hand edits of `items.jsonl` as errata."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from earmark.benchmark.answer_values import check_value
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.decisions.hand_edits import HandEdit
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, listing
from earmark.curation.errata_rows import Erratum
from earmark.formats.answer_cells import check_answer
from earmark.formats.option_cells import check_options
from earmark.formats.value_cells import VALUE_KINDS

CORRECTABLE = Edit.model_fields.keys() - {"parts_s"}


def errata_of(edits: Sequence[HandEdit], items_path: Path, reason: str) -> list[Erratum]:
    errata, problems = [], []
    for edit in edits:
        try:
            errata.append(_erratum(edit, reason))
        except ValueError as error:
            problems.append(f"{edit.id}: {error}")
    if problems:
        headline = f"{items_path} has edits that cannot be kept, so nothing was changed"
        raise InputError(listing(headline, problems))
    return errata


def _erratum(edit: HandEdit, reason: str) -> Erratum:
    before, after = edit.before, edit.after
    if before is None:
        raise ValueError(
            "this line was added; put a new item in the manifest's sources, or import it "
            "into another folder and use `earmark merge`"
        )
    if after is None:
        return Erratum(before, drop=True, reason=reason)
    if fixed := [name for name in edit.fields if name not in CORRECTABLE]:
        raise ValueError(
            f"{fixed[0]} cannot be corrected; restore it, and change it in the item's source"
        )
    if before.kind in VALUE_KINDS:
        check_value(after)
    elif "choices" in edit.fields:
        check_options(after.choices)
        check_answer(after.answer, after.choices)
    elif "answer" in edit.fields:
        check_answer(after.answer or "", after.choices)
    return Erratum(before, _edit_between(before, after, edit.fields), reason=reason)


def _edit_between(before: Item, after: Item, fields: Sequence[str]) -> Edit:
    """None would mean "unchanged", so a removed value becomes an empty one."""
    empty: dict[str, Any] = {"cue": (), "rubrics": (), "choices": ()}
    changes = {
        name: getattr(after, name) or empty.get(name, "") for name in fields if name != "tags"
    }
    tags = {
        tag: after.tags.get(tag)
        for tag in before.tags | after.tags
        if before.tags.get(tag) != after.tags.get(tag)
    }
    return Edit(**changes, tags=tags or None)
