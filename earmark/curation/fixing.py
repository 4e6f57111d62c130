"""Adding decisions to a benchmark folder's log, confirming them, and taking them back."""

import datetime
import getpass
import secrets
import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from earmark.annotation.workflow.rejections import rejection_lines
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import (
    ID_LENGTH,
    Correction,
    corrections_log,
    undoing,
)
from earmark.benchmark.decisions.counting import report_held
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits
from earmark.benchmark.decisions.placeholders import has_placeholder
from earmark.benchmark.item import REVIEWED_FIELDS, Item
from earmark.benchmark.stored.writing import FolderWriter
from earmark.benchmark.variants import variation_of
from earmark.core.errors import InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.curation.adopting import CORRECTABLE, errata_of
from earmark.curation.errata_rows import ErrataParser, Erratum
from earmark.tables.rows import Row, Table, column_key

#: In place of an id, this confirms every unclear decision.
ALL = "all"

_SHORTEST_PREFIX = 4


@dataclass(frozen=True)
class FixSummary:
    #: The lines that were added to the log.
    corrections: tuple[Correction, ...]
    notes: tuple[str, ...] = ()


class Fixer:
    """Works on a locked folder. Each method changes everything that it was asked to, or nothing."""

    def __init__(self, writer: FolderWriter, author: str | None, reason: str | None) -> None:
        self._writer, self._folder = writer, writer.folder
        self._benchmark = writer.prepared.read()
        self._decisions = self._benchmark.decisions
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
                name for name in sorted(cells.keys() & CORRECTABLE) if cells[name] in ("", None)
            ]:
                raise ValueError(f"'{emptied[0]}' cannot be empty")
            erratum = parser.read(Row(0, cells | {"id": id_, "drop": drop}), from_flags=True)
        except ValueError as error:
            raise InputError(f"{error}. Nothing was changed.") from error
        if erratum is None:
            for held in (each for each in self._decisions.held if each.id == id_):
                raise InputError(
                    f"{id_} has these values in its source, and is held back. To keep them, run: "
                    f"earmark fix {self._folder.path} --undo {held.correction.id}"
                )
            return self._apply([], parser, [f"{id_} already is as you asked."])
        return self._apply([erratum], parser, [])

    def adopt(self) -> FixSummary:
        """Turn the hand edits of `items.jsonl` into corrections."""
        edits, reason = self._benchmark.hand_edits, self._signature["reason"] or "edited by hand"
        errata = errata_of(edits, self._folder.items_path, reason)
        notes = [] if edits else ["Nothing was edited by hand."]
        return self._commit(list(map(self._correction, errata)), notes)

    def discard(self) -> FixSummary:
        """Take back the hand edits of `items.jsonl`."""
        notes = [f"Took back {edit}." for edit in self._benchmark.hand_edits]
        return self._commit([], notes or ["Nothing was edited by hand."])

    def withdraw(self, recording: str) -> FixSummary:
        from earmark.curation.withdrawing import find_withdrawal  # it loads the audio libraries

        self._refuse_hand_edits()
        logged = [each.withdraws for each in self._decisions.in_force if each.withdraws]
        if any(each.name == recording for each in logged) and not self._is_used(recording):
            return self._commit([], [f"{recording} was already withdrawn."])
        with Cache() as cache, Workers() as workers:
            withdrawal = find_withdrawal(self._benchmark, recording, cache, workers)
        if withdrawal.files and any({*withdrawal.files} <= {*each.files} for each in logged):
            return self._commit([], [f"{recording} was already withdrawn."])
        line = Correction(id=_new_id(), withdraws=withdrawal, **self._signature)
        ids = [self._decisions.sources[n].id for n in self._after([line]).decisions.withdrawn]
        note = listing(
            f"Removed {counted(len(ids), 'item')} that used it, with their clips", ids, 10
        )
        elsewhere = (
            "Releases, exports, runs and other benchmarks that were made before may still hold it."
        )
        return self._commit([line], [note if ids else "No item in this folder uses it.", elsewhere])

    def confirm(self, given_id: str, item_id: str | None) -> FixSummary:
        """Say that a decision still applies to an item that is held back."""
        self._refuse_hand_edits()
        wanted = None if given_id == ALL else self._in_force(given_id)
        held = [each for each in self._decisions.held if wanted in (None, each.correction)]
        ids_of: dict[str, list[str]] = defaultdict(list)
        for each in (each for each in held if item_id in (None, each.id)):
            ids_of[each.correction.id].append(each.id)
        if not ids_of:
            raise InputError(
                f"No {'such ' if held else ''}item is held back by '{given_id}', so there is "
                f"nothing to confirm. See: earmark fix {self._folder.path} --list"
            )
        lines = [self._confirmation(self._in_force(id_), ids) for id_, ids in ids_of.items()]
        new_ids = {line.id for line in lines}
        if still := [h for h in self._after(lines).decisions.held if h.correction.id in new_ids]:
            headline = (
                "Nothing was confirmed. Give these items the right values with --id and --set"
            )
            raise InputError(listing(headline, [f"{each.id}: {each.why}" for each in still], 10))
        return self._commit(lines, [])

    def undo(self, given_id: str) -> FixSummary:
        self._refuse_hand_edits()
        target, decisions, notes = self._in_force(given_id), self._decisions, []
        positions = decisions.targets.get(target.id, [])
        if any({*target.ids} & {*(decisions.sources[n].corrections or ())} for n in positions):
            notes.append(self._note_for_built_in_correction(target))
        elif decisions.state_of(target) == "applied":
            for later in reversed(decisions.in_force[decisions.in_force.index(target) + 1 :]):
                is_about_it = set(positions) & set(decisions.targets.get(later.id, ()))
                if is_about_it and later.edit.overlaps(target.edit):
                    raise InputError(
                        f"The later correction {later.id} changes the same field of "
                        f"{target.item}. Undo that one first."
                    )
        line = undoing(target, **self._signature)
        if target.withdraws:
            notes.append("To get its items back, run the command that made this folder again.")
        if target.rejected and any(
            each.item == target.item for each in rejection_lines(self._after([line]))
        ):
            raise InputError(
                f"Review rejects {target.item} as it is now. Correct it first, or ask for a "
                f"ruling: earmark review push {self._folder.path} --queue adjudicate --filter "
                f"id={target.item}"
            )
        return self._commit([line], notes)

    def _is_used(self, name: str) -> bool:
        clips = (clip for item in self._decisions.sources for clip in item.clips)
        return any(name in (*clip.sources, clip.published_path) for clip in clips)

    def _confirmation(self, correction: Correction, held_ids: Sequence[str]) -> Correction:
        candidates = self._decisions.candidates(correction, held_ids)
        if len(candidates) > 1:
            raise InputError(
                f"The correction {correction.id} may be about {' or '.join(candidates[:10])}. Say "
                f"which, as in: earmark fix {self._folder.path} --confirm {correction.id} --id "
                f"{candidates[0]}"
            )
        return self._decisions.confirmation(correction, candidates[0])

    def _in_force(self, given_id: str) -> Correction:
        found = [
            correction
            for correction in self._decisions.in_force
            if len(given_id) >= _SHORTEST_PREFIX
            and any(id_.startswith(given_id) for id_ in correction.ids)
        ]
        if len(found) != 1:
            was_undone = not found and any(given_id in each.ids for each in self._decisions.log)
            fault = "was already undone" if was_undone else "is not the id of one correction"
            raise InputError(f"'{given_id}' {fault}. See: earmark fix {self._folder.path} --list")
        return found[0]

    def _note_for_built_in_correction(self, target: Correction) -> str:
        """Moved cuts, and corrections that came with an import, are part of the stored item."""
        if self._folder.plan_path.exists() and not self._benchmark.header.parents:
            return f"Run `earmark build` again to get {target.item} without this correction."
        raise InputError(
            f"{target.item} already had the correction {target.id} when it came into this folder. "
            "Undo it in the benchmark that it came from, or set the old value with --set."
        )

    def _refuse_hand_edits(self) -> None:
        refuse_hand_edits(self._folder.path, self._benchmark.hand_edits)

    def _parser(self) -> ErrataParser:
        self._refuse_hand_edits()
        items, removals = self._decisions.corrected, self._decisions.removals
        present = [item for position, item in enumerate(items) if position not in removals]
        gone = {each.item for each in self._decisions.in_force if each.drop}
        gone -= {item.id for item in present}  # in a table, another row may now have that number
        return ErrataParser(present, gone.union(items[position].id for position in removals))

    def _apply(
        self, errata: Sequence[Erratum], parser: ErrataParser, notes: list[str]
    ) -> FixSummary:
        lines = list(map(self._correction, errata))
        if moved := {each.item.group for each in errata if each.edit.split}:
            _check_splits(item for item in self._after(lines) if item.group in moved)
        notes += parser.columns.notes()
        dropped = [each.item for each in errata if each.drop and not variation_of(each.item)]
        if names := [name for item in dropped for clip in item.audio for name in clip.sources]:
            notes.append(
                "A later build may use the recordings of a dropped item again. To ban one for "
                f"good, run: earmark fix {self._folder.path} --withdraw {shlex.quote(names[0])}"
            )
        return self._commit(lines, notes)

    def _correction(self, erratum: Erratum) -> Correction:
        signature = self._signature | {"reason": erratum.reason or self._signature["reason"]}
        return self._decisions.about(
            erratum.item, id=_new_id(), edit=erratum.edit, drop=erratum.drop or None, **signature
        )

    def _after(self, lines: Sequence[Correction]) -> Benchmark:
        """The benchmark as it would be with these lines in its log."""
        before = self._decisions
        decisions = Decisions(before.sources, [*before.log, *lines], before.recordings)
        return replace(self._benchmark, items=tuple(decisions.live.values()), decisions=decisions)

    def _commit(self, lines: Sequence[Correction], notes: Sequence[str]) -> FixSummary:
        after = self._after(lines)
        changed = [i for n, i in after.decisions.live.items() if i != self._decisions.live.get(n)]
        if ids := [i.id for i in changed if has_placeholder(i.model_dump(include=REVIEWED_FIELDS))]:
            raise InputError(
                f"That would bring back a text of {ids[0]} which the release that it came from "
                "left out. Give the text with --set, or build with --replan. Nothing was changed."
            )
        self._writer.extend(corrections_log(self._folder.path), [*lines, *rejection_lines(after)])
        self._writer.switch()
        known = {(each.id, each.correction.ids[0]) for each in self._decisions.held}
        held = after.decisions.held
        report_held(
            self._folder.path, [h for h in held if (h.id, h.correction.ids[0]) not in known]
        )
        if held:
            notes = [*notes, f"{counted(len({h.id for h in held}), 'item')} held back; see --list."]
        notes = [
            *notes,
            *(
                f"{item.id} stays rejected until you undo its rejection; see --list."
                for item in changed
                if item.id in after.decisions.rejected_ids
            ),
        ]
        return FixSummary(tuple(lines), tuple(notes))


def _new_id() -> str:
    return secrets.token_hex(ID_LENGTH // 2)


def _check_splits(items: Iterable[Item]) -> None:
    members = defaultdict(list)
    for item in items:
        members[item.group].append(item)
    problems = [
        f"the group '{group}' has " + ", ".join(f"{i.id} in {i.split}" for i in of_group[:10])
        for group, of_group in members.items()
        if len({item.split for item in of_group}) > 1
    ]
    if problems:
        headline = "Nothing was changed, because all items of a group must move together"
        raise InputError(listing(headline, problems))
