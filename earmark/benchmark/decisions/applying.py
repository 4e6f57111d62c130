"""Applying the log of decisions to items. Every command gets its items from here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple

from earmark.benchmark.answer_values import options_in, span_delay_s, with_span_moved
from earmark.benchmark.decisions.answer_tags import AnswerTags
from earmark.benchmark.decisions.corrections import (
    ID_LENGTH,
    Correction,
    ItemT,
    Subject,
    Withdrawal,
    corrected,
    field_digest,
    field_of,
    in_force,
    old_values,
)
from earmark.benchmark.decisions.placeholders import has_placeholder
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.decisions.subjects import Subjects
from earmark.benchmark.item import Clip
from earmark.core.digests import digest_of
from earmark.core.errors import counted

#: Moves the cuts of an item.
Recut = Callable[[ItemT, Sequence[Sequence[float]]], ItemT]
#: "waiting" is for moved cuts, which the next build renders. "unclear" holds an item back.
State = Literal["applied", "waiting", "unclear", "no item", "no longer applies", "undone"]

_WHOLE_ITEM = "the item"


@dataclass(frozen=True)
class HeldItem:
    """An item that is held back, because it is unclear whether a decision still applies to it."""

    id: str
    correction: Correction
    why: str

    def __str__(self) -> str:
        return f"{self.id}: correction {self.correction.id} ({self.correction.summary}): {self.why}"


class _Sighting(NamedTuple):
    """An item as a decision met it."""

    position: int | None
    item: Any
    #: The other items with its samples, by position.
    neighbours: dict[int, Any]


class Decisions(Generic[ItemT]):
    """The result of applying a log, in order. Items are known by their position in `sources`."""

    def __init__(
        self,
        items: Iterable[ItemT] = (),
        log: Sequence[Correction] = (),
        recordings: Recordings | None = None,
        recut: Recut[ItemT] | None = None,
    ) -> None:
        self.log = log
        self.sources = tuple(items)
        #: Every item with its corrections, even one that was taken out.
        self.corrected = list(self.sources)
        #: The items whose cuts were moved, each as it was just after the last move.
        self.recut_items: dict[int, ItemT] = {}
        #: For each item that is out, the drop or withdrawal; and likewise the rejections.
        self.removals: dict[int, Correction] = {}
        self.rejections: dict[int, Correction] = {}
        #: By its id, the items that each decision in force concerns.
        self.targets: dict[str, list[int]] = {}
        self.recordings = recordings or Recordings()
        self._recut = recut
        self._subjects = Subjects(self.corrected, self.recordings)
        self._sightings: dict[str, list[_Sighting]] = {}
        #: For each item and field, the decision that could not be applied to it, and why.
        self._doubts: dict[int, dict[str, tuple[Correction, str]]] = defaultdict(dict)
        self._states: dict[str, State] = {}
        self.in_force = in_force(log)
        for correction in self.in_force:
            self._apply(correction)

    @cached_property
    def live(self) -> dict[int, ItemT]:
        """The items that are neither out nor held back. Rejected ones stay, for review to see."""
        return {
            position: item
            for position, item in enumerate(self.corrected)
            if position not in self.removals and position not in self.held_positions
        }

    @cached_property
    def held_positions(self) -> set[int]:
        return {n for n, doubts in self._doubts.items() if doubts and n not in self.removals}

    @cached_property
    def held(self) -> list[HeldItem]:
        held = {
            (position, correction.id): HeldItem(self.corrected[position].id, correction, why)
            for position in sorted(self.held_positions)
            for correction, why in self._doubts[position].values()
        }
        return list(held.values())

    @cached_property
    def rejected_ids(self) -> set[str]:
        return {self.corrected[position].id for position in self.rejections}

    @property
    def withdrawn(self) -> list[int]:
        return [position for position, removal in self.removals.items() if removal.withdraws]

    def state_of(self, correction: Correction) -> State:
        if correction.id in self._unclear_ids:
            return "unclear"
        return self._states.get(correction.id, "undone")

    def notes(self) -> list[str]:
        """A sentence on the edits whose items are gone."""
        lost = [c for c in self.in_force if self.state_of(c) == "no item" and not c.takes_out]
        if not lost:
            return []
        return [f"{counted(len(lost), 'correction')} found no item, such as that of {lost[0].item}"]

    def about(self, item: ItemT, **fields: Any) -> Correction:
        """A new decision about the version of an item that its author saw."""
        correction = Correction(**fields)
        edit = self._answer_tags.added_to(correction.edit, item)
        alike = self._subjects.heard_alike(item)
        # Published metadata may repeat an id, and even a whole item.
        likeness = {
            n: (each.digest == item.digest, each.id == item.id, n not in self.removals)
            for n, each in alike.items()
            if each.id == item.id or each.digest == item.digest
        }
        position = max(reversed(likeness), key=likeness.__getitem__, default=None)
        others = {n: each for n, each in alike.items() if n != position}
        return self._bound(correction.replace(edit=edit), _Sighting(position, item, others))

    def restatements(self) -> Iterator[Correction]:
        """Log lines for the decisions that have followed a changed item.

        With them, a decision can follow many changes that it could not follow all at once.
        """
        for correction in self.in_force:
            sightings = self._sightings.get(correction.id)
            if not sightings or self.state_of(correction) != "applied":
                continue
            _, item, neighbours = sighting = sightings[0]
            known = correction.item, (correction.subject or Subject()).replace(source=None)
            if item.digest != correction.base_digest:  # a new id tells review to start again
                yield self._bound(_renumbered(correction, item.digest), sighting)
            elif (item.id, self._subjects.describe(item, neighbours)) != known:
                yield self._bound(correction, sighting)

    def candidates(self, correction: Correction, held_ids: Collection[str]) -> list[str]:
        """The ids that an unclear decision may be about. A variant counts as its original."""
        found = (each.position for each in self._sightings[correction.id])
        return [
            self.corrected[position].id
            for position in found
            if position is not None
            and any(self.corrected[n].id in held_ids for n in self._with_variants([position]))
        ]

    def confirmation(self, correction: Correction, item_id: str) -> Correction:
        """The log line that binds an unclear decision to this item, as it is now."""
        sighting = next(each for each in self._sightings[correction.id] if each.item.id == item_id)
        values = old_values(sighting.item, correction.edit)
        renumbered = _renumbered(correction, [sighting.item.digest, values])
        return self._bound(renumbered.replace(old_values=values), sighting)

    def _bound(self, correction: Correction, sighting: _Sighting) -> Correction:
        position, item, neighbours = sighting
        source = None if position is None else self._subjects.distinctive_source(position)
        return correction.replace(
            item=item.id,
            base_digest=item.digest,
            subject=self._subjects.describe(item, neighbours).replace(source=source),
            old_values=old_values(item, correction.edit) | correction.old_values,
        )

    def _apply(self, correction: Correction) -> None:
        self._states[correction.id] = "applied"
        if correction.withdraws:
            self._withdraw(correction, correction.withdraws)
            return
        # Items from a release or a parent come with their corrections in place.
        if done := [n for id_ in correction.ids for n in self._already_applied.get(id_, ())]:
            self.targets[correction.id] = done
            return
        positions, doubt = self._subjects.find(correction, self.removals.__contains__)
        if not positions:
            self._states[correction.id] = "no item" if correction.subject else "no longer applies"
        self._sightings[correction.id] = [
            self._sighting(position, [position] if doubt else positions) for position in positions
        ]
        self.targets[correction.id] = targets = self._with_variants(positions)
        for position in targets:
            if doubt:
                self._doubt(position, correction, correction.edit.values or [_WHOLE_ITEM], doubt)
            elif correction.takes_out:
                (self.removals if correction.drop else self.rejections)[position] = correction
            else:
                self._edit(position, correction, self._delay_s(position, positions))

    def _delay_s(self, position: int, originals: Sequence[int]) -> float:
        """A correction of a span reaches a variant whose clip, and so whose span, was moved."""
        found = (n for n in originals if position in self._subjects.variants_of(n))
        return next((span_delay_s(self.sources[position], self.sources[n]) for n in found), 0)

    def _with_variants(self, positions: Iterable[int]) -> list[int]:
        return [each for n in positions for each in (n, *self._subjects.variants_of(n))]

    def _sighting(self, position: int, targets: Sequence[int]) -> _Sighting:
        alike = self._subjects.heard_alike(item := self.corrected[position])
        return _Sighting(position, item, {n: each for n, each in alike.items() if n not in targets})

    def _withdraw(self, correction: Correction, withdrawal: Withdrawal) -> None:
        def uses_it(item: ItemT) -> bool:
            clips = [clip for clip in item.clips if isinstance(clip, Clip)]
            files = self.recordings.of(item).union(clip.sha256 for clip in clips)
            # A clip whose file is gone is known only by its name.
            names = {clip.published_path for clip in clips if not clip.sha256} - {None}
            return withdrawal.name in names or not files.isdisjoint(withdrawal.files)

        using = [position for position, item in enumerate(self.sources) if uses_it(item)]
        self.targets[correction.id] = targets = self._with_variants(using)
        self.removals |= dict.fromkeys(targets, correction)

    def _edit(self, position: int, correction: Correction, delay_s: float) -> None:
        item, edit = with_span_moved(self.corrected[position], -delay_s), correction.edit
        if edit.parts_s:
            if self._recut is None:
                self._states[correction.id] = "waiting"
                return
            item = self._recut(item, edit.parts_s)
        obstacles = dict(_obstacles(item, correction))
        for name, why in obstacles.items():
            self._doubt(position, correction, [name], why)
        values = {name: value for name, value in edit.values.items() if name not in obstacles}
        for name in values:  # a later decision settles an earlier one
            self._doubts[position].pop(name, None)
        for name in (name for name, value in values.items() if has_placeholder(value)):
            self._doubt(position, correction, [name], f"a release left out its new {name}")
        if values or edit.parts_s:
            self.corrected[position] = with_span_moved(corrected(item, correction, values), delay_s)
        if edit.parts_s and not self._doubts[position]:
            self.recut_items[position] = self.corrected[position]

    def _doubt(self, position: int, correction: Correction, names: Iterable[str], why: str) -> None:
        self._states[correction.id] = "no longer applies"
        if not correction.model:  # nobody decided that, and the model can be asked again
            self._doubts[position] |= dict.fromkeys(names, (correction, why))

    @cached_property
    def _unclear_ids(self) -> set[str]:
        return {each.correction.id for each in self.held}

    @cached_property
    def _already_applied(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, item in enumerate(self.sources):
            for id_ in item.corrections or ():
                positions[id_].append(position)
        return positions

    @cached_property
    def _answer_tags(self) -> AnswerTags:
        return AnswerTags(self.corrected)


def _obstacles(item: ItemT, correction: Correction) -> Iterator[tuple[str, str]]:
    """The values of an edit that cannot be set, each with the reason."""
    values = correction.edit.values
    for name, value in values.items():
        found = field_digest(name, field_of(item, name))
        if found not in (correction.old_values.get(name, found), field_digest(name, value)):
            yield name, f"its {name} has changed since then"
    choices, answer = values.get("choices", item.choices), values.get("answer", item.answer)
    right = options_in(answer, choices) if item.kind == "set" else [answer or ""]
    if choices and answer is not None and not _digests(right) <= _digests(choices):
        for name in values.keys() & {"choices", "answer"}:
            yield name, "the answer would not be among the options"


def _digests(choices: Iterable[str]) -> set[str]:
    return {field_digest("answer", choice) for choice in choices}


def _renumbered(correction: Correction, cause: object) -> Correction:
    """Two people who meet the same change write the same id."""
    new_id = digest_of([correction.id, cause])[:ID_LENGTH]
    return correction.replace(id=new_id, replaces=correction.ids)
