"""Adding corrections to a benchmark folder's log, taking them back, and listing them."""

import datetime
import getpass
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from earmark.benchmark.decisions.corrections import (
    ID_LENGTH,
    Correction,
    Edit,
    corrections_log,
    edited,
    in_force,
    lapsed,
    rebased,
    undoing,
    with_corrections,
)
from earmark.benchmark.decisions.hand_edits import HandEdit
from earmark.benchmark.item import Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.item_files import UNKNOWN_TEXT
from earmark.core.errors import InputError, counted, listing
from earmark.curation.errata_rows import ErrataParser, Erratum
from earmark.formats.answer_cells import check_answer
from earmark.formats.option_cells import check_options
from earmark.tables.rows import Row, Table, column_key

_CORRECTABLE = {"question", "choices", "answer", "thinking", "cue", "rubrics", "split", "tags"}
_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class FixSummary:
    #: The lines that were added to the log.
    corrections: tuple[Correction, ...]
    notes: tuple[str, ...] = ()


class Fixer:
    """Works on a locked folder. Each method changes everything that it was asked to, or nothing."""

    def __init__(self, folder: BenchmarkFolder, author: str | None, reason: str | None) -> None:
        self._folder = folder
        self._log = corrections_log(folder.path)
        self._signature = {
            "author": author or getpass.getuser(),
            "created_at": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            "reason": reason,
        }

    def apply_sheet(self, table: Table) -> FixSummary:
        parser = self._parser()
        first_rows: dict[tuple[str, str], int] = {}

        def read(row: Row) -> Erratum | None:
            if erratum := parser.read(row):
                first = first_rows.setdefault((erratum.item.id, erratum.item.digest), row.number)
                if first != row.number:
                    raise ValueError(f"row {first} changes the same item; combine the two rows")
            return erratum

        errata = table.convert(read)
        idle = errata.count(None)
        notes = [f"{counted(idle, 'row')} asked for no change, or for one already made."]
        return self._apply(list(filter(None, errata)), parser, notes if idle else [])

    def apply_values(self, id_: str, values: Mapping[str, object], drop: bool) -> FixSummary:
        cells = {column_key(name): value for name, value in values.items()}
        parser = self._parser()
        try:
            if reserved := sorted(cells.keys() & {"id", "drop", "reason"}):
                raise ValueError(f"'{reserved[0]}' is not a field that can be set")
            if emptied := [
                name for name in sorted(cells.keys() & _CORRECTABLE) if cells[name] in ("", None)
            ]:
                raise ValueError(f"'{emptied[0]}' cannot be empty")
            erratum = parser.read(Row(0, cells | {"id": id_, "drop": drop}), from_flags=True)
        except ValueError as error:
            raise InputError(f"{error}. Nothing was changed.") from error
        if erratum is None:
            return self._apply([], parser, [f"{id_} already is as you asked."])
        return self._apply([erratum], parser, [])

    def adopt(self) -> FixSummary:
        """Turn the hand edits of `items.jsonl` into corrections."""
        edits = self._folder.items.hand_edits()
        stated_digests = self._folder.items.digests_before_hand_edits() if edits else {}
        corrections, problems = list[Correction](), []
        for edit in edits:
            try:
                corrections += self._adopted(edit, stated_digests)
            except ValueError as error:
                problems.append(f"{edit.id}: {error}")
        if problems:
            headline = (
                f"{self._folder.items_path} has edits that cannot be kept, so nothing was changed"
            )
            raise InputError(listing(headline, problems))
        self._log.extend(corrections)
        self._folder.items.refresh(keep_hand_edits=False)
        return FixSummary(tuple(corrections), () if edits else ("Nothing was edited by hand.",))

    def discard(self) -> FixSummary:
        """Take back the hand edits of `items.jsonl`."""
        edits = self._folder.items.hand_edits()
        if unknown := [e.id for e in edits if e.before and e.before.question == UNKNOWN_TEXT]:
            raise InputError(
                f"This folder kept no copy of {unknown[0]} from before the edit. Keep the edits "
                "with --adopt, or import the benchmark into a new folder."
            )
        self._folder.items.refresh(keep_hand_edits=False)
        return FixSummary(
            (), tuple(f"Took back {edit}." for edit in edits) or ("Nothing was edited by hand.",)
        )

    def undo(self, given_id: str) -> FixSummary:
        self._folder.check_no_hand_edits()
        standing = {correction.id: correction for correction in in_force(self._log.read())}
        target = standing[self._full_id(given_id, standing)]
        lines, notes = [undoing(target, **self._signature)], []
        for original in (i for i in self._folder.items.uncorrected() if i.id == target.item):
            if target.id in (original.corrections or ()):
                notes.append(self._note_for_built_in_correction(target))
                continue
            (current,) = with_corrections([original], standing.values())
            chain = [
                standing[id_]
                for id_ in current.corrections or ()
                if id_ not in (original.corrections or ())
            ]
            if target in chain:
                earlier, later = chain[: chain.index(target)], chain[chain.index(target) + 1 :]
                if blocking := [each.id for each in later if each.edit.overlaps(target.edit)]:
                    raise InputError(
                        f"The later correction {blocking[-1]} changes the same field of "
                        f"{target.item}. Undo that one first."
                    )
                lines += rebased(with_corrections([original], earlier)[0], later)
        return self._commit(lines, notes)

    def _full_id(self, given_id: str, standing: Mapping[str, Correction]) -> str:
        found = [
            id_
            for id_, correction in standing.items()
            if len(given_id) >= _SHORTEST_PREFIX
            and any(each.startswith(given_id) for each in (id_, *(correction.replaces or ())))
        ]
        if len(found) != 1:
            was_undone = any(each.undoes == given_id for each in self._log.read())
            fault = "was already undone" if was_undone else "is not the id of one correction"
            raise InputError(f"'{given_id}' {fault}. See: earmark fix {self._folder.path} --list")
        return found[0]

    def _note_for_built_in_correction(self, target: Correction) -> str:
        """Moved cuts, and corrections that came with an import, are part of the stored item."""
        if self._folder.plan_path.exists() and not self._folder.read_header().parents:
            return f"Run `earmark build` again to get {target.item} without this correction."
        raise InputError(
            f"{target.item} already had the correction {target.id} when it came into this folder. "
            "Undo it in the benchmark that it came from, or set the old value with --set."
        )

    def _parser(self) -> ErrataParser:
        self._folder.check_no_hand_edits()
        dropped = (correction.item for correction in in_force(self._log.read()) if correction.drop)
        return ErrataParser(self._folder.items.current(), dropped)

    def _apply(
        self, errata: Sequence[Erratum], parser: ErrataParser, notes: list[str]
    ) -> FixSummary:
        self._check_splits(errata)
        notes += parser.columns.notes()
        return self._commit([self._correction(each) for each in errata], notes)

    def _check_splits(self, errata: Sequence[Erratum]) -> None:
        if not (moved := {each.item.id: each.edit for each in errata if each.edit.split}):
            return
        dropped = {each.item.id for each in errata if each.drop}
        members = defaultdict(list)
        for item in self._folder.items.current():
            if item.id not in dropped:
                members[item.group].append(
                    edited(item, moved[item.id]) if item.id in moved else item
                )
        problems = [
            f"the group '{group}' has " + ", ".join(f"{i.id} in {i.split}" for i in items[:10])
            for group, items in members.items()
            if len({item.split for item in items}) > 1 and any(item.id in moved for item in items)
        ]
        if problems:
            headline = "Nothing was changed, because all items of a group must move together"
            raise InputError(listing(headline, problems))

    def _correction(self, erratum: Erratum, base_digest: str | None = None) -> Correction:
        return Correction(
            format_version=2,
            id=secrets.token_hex(ID_LENGTH // 2),
            item=erratum.item.id,
            base_digest=base_digest or erratum.item.digest,
            edit=erratum.edit,
            drop=erratum.drop or None,
            **self._signature | {"reason": erratum.reason or self._signature["reason"]},
        )

    def _adopted(self, edit: HandEdit, stated_digests: Mapping[str, str]) -> Iterator[Correction]:
        before, after = edit.before, edit.after
        if before is None:
            raise ValueError(
                "this line was added; put a new item in the manifest's sources, or import it "
                "into another folder and use `earmark merge`"
            )
        reason = self._signature["reason"] or "edited by hand"
        if after is None:
            yield self._correction(Erratum(before, drop=True, reason=reason))
            return
        if fixed := [name for name in edit.fields if name not in _CORRECTABLE]:
            raise ValueError(
                f"{fixed[0]} cannot be corrected; restore it, and change it in the item's source"
            )
        if "choices" in edit.fields:
            check_options(after.choices)
            check_answer(after.answer, after.choices)
        elif "answer" in edit.fields:
            check_answer(after.answer or "", after.choices)
        yield self._correction(
            Erratum(before, _edit_between(before, after, edit.fields), reason=reason)
        )
        if before.question == UNKNOWN_TEXT:
            # The same change for the real original, which the next import brings back.
            fields = [name for name in _CORRECTABLE - {"tags"} if getattr(after, name)]
            whole = Erratum(before, _edit_between(before, after, fields), reason=reason)
            yield self._correction(whole, stated_digests[before.id])

    def _commit(self, lines: Sequence[Correction], notes: Sequence[str]) -> FixSummary:
        self._log.extend(lines)
        items = self._folder.items.refresh()
        return FixSummary(tuple(lines), (*notes, *lapsed(items, self._log.read())))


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
