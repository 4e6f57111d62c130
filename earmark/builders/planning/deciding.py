"""Applying a folder's decisions to its plan. This comes before rendering, as one may move a cut."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import Correction, Edit
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import Clip, ItemOf
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.suite import Suite
from earmark.builders.planning.item_spool import ItemSpool, SpooledItem
from earmark.core.errors import counted
from earmark.core.plugins import loaded

_DECIDED_FIELDS = (Edit.model_fields.keys() - {"parts_s"}) | {"corrections", "drafted"}


class DecidedPlan(NamedTuple):
    #: The items with their final clips, and with no more corrections than that takes. The folder
    #: applies the others itself, so they can be undone without a build.
    to_render: Sequence[SpooledItem]
    #: The items as the folder will show them.
    shown: Sequence[SpooledItem]
    held: Sequence[str] = ()
    notes: Sequence[str] = ()


def plan_decisions(
    items: Iterable[ItemOf[Any]], log: Sequence[Correction], recordings: Recordings, suite: Suite
) -> Decisions[Any]:
    return Decisions(items, log, recordings, loaded(suite.recut) if suite.recut else None)


def decided_plan(
    items: Sequence[SpooledItem], log: Sequence[Correction], suite: Suite, spool: ItemSpool
) -> DecidedPlan:
    if not log:
        return DecidedPlan(items, items)
    moves_cuts = any(correction.edit.parts_s for correction in log)
    decisions = plan_decisions(
        (i.load() if moves_cuts and i.outline.clips[1:] else _without_recipes(i) for i in items),
        log,
        Recordings(lambda: (item.line() for item in items)),
        suite,
    )

    def spooled(position: int, item: ItemOf[Any] | None) -> SpooledItem:
        if item is None or item is decisions.sources[position]:
            return items[position]
        if isinstance(item, PlannedItem):
            return spool.add(item)
        fields = {name: getattr(item, name) for name in _DECIDED_FIELDS}
        return spool.add(items[position].load().replace(**fields))

    notes = []
    if applied := sum(len(item.corrections or ()) for item in decisions.live.values()):
        notes.append(f"{counted(applied, 'correction')} applied")
    if decisions.removals:
        notes.append(f"{counted(len(decisions.removals), 'item')} dropped with `earmark fix`")
    return DecidedPlan(
        [spooled(n, decisions.recut_items.get(n)) for n in range(len(items))],
        [spooled(position, item) for position, item in decisions.live.items()],
        list(map(str, decisions.held)),
        [*notes, *decisions.notes()],
    )


def _without_recipes(item: SpooledItem) -> ItemOf[Any]:
    """All the items of a large plan fit in memory only in this form."""
    digests = (clip.recipe_sha256 for clip in item.outline.clips)
    files = {digest: Clip(path="", recipe_sha256=digest) for digest in digests}
    return item.with_files(files).replace(timeline=None)
