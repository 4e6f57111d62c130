"""Applying a folder's decisions to its plan. This comes before rendering, as one may move a cut."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from pydantic_core import from_json

from earmark.audio.source_locations import SourceLocations
from earmark.audio.store import ClipPlan
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import Correction, Edit
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import Item, ItemOf
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.suite import Suite
from earmark.builders.planning.plan import Plan
from earmark.builders.planning.task_plan import StoredItem
from earmark.core.errors import counted
from earmark.core.lazy_list import LazyList
from earmark.core.plugins import loaded

_DECIDED_FIELDS = (Edit.model_fields.keys() - {"parts_s"}) | {"corrections", "drafted"}


def plan_decisions(
    items: Iterable[ItemOf[Any]], log: Sequence[Correction], recordings: Recordings, suite: Suite
) -> Decisions[Any]:
    return Decisions(items, log, recordings, loaded(suite.recut) if suite.recut else None)


def light_items(plan: Plan) -> Iterator[Item]:
    """Without recipes, timelines and sources, all the items of a large plan fit in memory."""
    for stored in plan:
        fields = from_json(stored.unrendered)
        for clip in (*fields["audio"], *fields.get("references", {}).values()):
            del clip["sources"]
        yield Item(
            **fields | {"timeline": None, "split": plan.splits.get(stored.id, fields["split"])}
        )


class DecidedPlan:
    """The items to build. Only moved cuts are built in. The folder applies the other corrections
    itself, so that they can be undone without a build.
    """

    def __init__(
        self, plan: Plan, items: Sequence[Item], log: Sequence[Correction], suite: Suite
    ) -> None:
        """`items` are those of `light_items` that are wanted."""
        self._plan = plan
        with_cuts = {}
        if any(correction.edit.parts_s for correction in log):
            splits = {item.id: item.split for item in items if item.clips[1:]}
            with_cuts = {s.id: s.load().replace(split=splits[s.id]) for s in plan if s.id in splits}
        decisions = plan_decisions(
            (with_cuts.get(item.id, item) for item in items),
            log,
            Recordings(lambda: (stored.planned for stored in plan)),
            suite,
        )
        self._recut: dict[str, PlannedItem] = {i.id: i for i in decisions.recut_items.values()}
        self._built = {item.id: self._recut.get(item.id, item) for item in items}
        #: By id, the items as the folder will show them.
        self.shown: dict[str, Item] = {
            item.id: item.unrendered() if isinstance(item, PlannedItem) else item
            for item in decisions.live.values()
        }
        self.held = tuple(map(str, decisions.held))
        self.notes = []
        if applied := sum(len(item.corrections or ()) for item in self.shown.values()):
            self.notes.append(f"{counted(applied, 'correction')} applied")
        if dropped := len(decisions.removals):
            self.notes.append(f"{counted(dropped, 'item')} dropped with `earmark fix`")
        self.notes += decisions.notes()

    def clip_sizes(self) -> dict[str, int]:
        """The size in bytes of each clip to build, by its recipe's digest."""
        sizes = {c.recipe_sha256: c.size_bytes for i in self._recut.values() for c in i.clips}
        for task_plan in self._plan.task_plans.values():
            sizes |= task_plan.facts.clip_sizes
        return {key: sizes[key] for item in self._built.values() for key in _recipes_of(item)}

    def users_of(self, recipes: Collection[str]) -> set[str]:
        wanted = set(recipes)
        return {i.id for i in self._built.values() if not wanted.isdisjoint(_recipes_of(i))}

    def load(
        self, ids: Collection[str], locations: SourceLocations
    ) -> Iterator[Iterator[PlannedItem]]:
        """These items, task by task. `locations` holds the sources of the task in hand."""
        for task_plan in self._plan.task_plans.values():
            yield (self._recut.get(item.id, item) for item in task_plan.load(ids, locations))

    def clips(
        self, recipes: Collection[str], locations: SourceLocations
    ) -> Iterator[list[ClipPlan]]:
        wanted = set(recipes)
        for items in self.load(self.users_of(wanted), locations):
            yield [clip for item in items for clip in item.clips if clip.recipe_sha256 in wanted]

    def unrendered(self) -> Iterator[Item]:
        """The items to build, with their timelines and sources."""
        for stored in (stored for stored in self._plan if stored.id in self._built):
            if recut := self._recut.get(stored.id):
                yield recut.unrendered()
                continue
            item, split = Item.model_validate_json(stored.unrendered), self._built[stored.id].split
            yield item if item.split == split else item.replace(split=split)

    def shown_by(self, task: str) -> Sequence[PlannedItem]:
        """The task's corrected items, each of which is loaded when it is read."""

        def load(stored: StoredItem) -> PlannedItem:
            fields = {name: getattr(self.shown[stored.id], name) for name in _DECIDED_FIELDS}
            return (self._recut.get(stored.id) or stored.load()).replace(**fields)

        return LazyList(load, [s for s in self._plan.task_plans[task] if s.id in self.shown])


def _recipes_of(item: ItemOf[Any]) -> list[str]:
    return [clip.recipe_sha256 for clip in item.clips]
