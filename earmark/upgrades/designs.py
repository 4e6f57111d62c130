"""Keeping the items of a folder when a newer Earmark would plan them in a better way.

A *design* is one version of the way in which a task makes its items. Only the newest design has
code. To learn which older items a change of settings affects, we plan with the last build's
settings and with the present ones, and compare the two results.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Task
from earmark.builders.planning.task_entries import TaskEntry, tasks_in
from earmark.core.errors import EarmarkError, counted
from earmark.core.own_code import OwnCode
from earmark.core.records import Settings

SettingsT = TypeVar("SettingsT", bound=Settings)


def with_older_items(
    planned: Iterable[PlannedItem],
    task: Task,
    stored_settings: Mapping[str, Any],
    context: PlanContext,
) -> Iterable[PlannedItem]:
    """Put back the last build's items that have an older design."""
    kind = tasks_in(task)[0]
    older = {item.id: item for item in context.pinned if item.design < kind.design_of(item)}
    if not older:
        return planned
    items = list(planned)
    newest = {item.id: item.digest for item in items if not kind.CHECKS_PREVIOUS_ITEMS}
    if kind.CHECKS_PREVIOUS_ITEMS:
        items = [
            _with_design(item, older[item.id].design)
            if item.id in older and item.digest == older[item.id].digest
            else item
            for item in items
        ]
    else:
        before = _planned_before(items, task, stored_settings, context)
        items = _merged(items, before, older, context)
    kept = [item for item in items if item.design < kind.design_of(item)]
    if improvable := sum(item.digest != newest.get(item.id) for item in kept):
        context.note(
            f"kept {counted(improvable, 'item')} that an earlier Earmark planned. `--replan` "
            "brings better ones, which need a new review"
        )
    if lost := len(older) - len(kept):
        context.note(
            f"did not keep {counted(lost, 'item')} that an earlier Earmark planned, "
            "because the settings or recordings changed"
        )
    return items


def _with_design(item: PlannedItem, design: int) -> PlannedItem:
    return item if item.design == design else item.replace(design=design)


def _merged(
    items: Sequence[PlannedItem],
    before: Sequence[PlannedItem],
    older: Mapping[str, PlannedItem],
    context: PlanContext,
) -> list[PlannedItem]:
    """`items` and `before` have the newest design, with the present and the earlier settings."""
    digests = {item.id: item.digest for item in items}
    unaffected = {item.id for item in before if digests.get(item.id) == item.digest}
    locations = context.services.sources.locations
    have_sources = {
        item.id for item in older.values() if all(digest in locations for digest in item.files)
    }
    # The two designs may use different ids. So where nothing was changed or removed, all the older
    # items stay. Elsewhere, an older item stays only if the item with its id is unaffected.
    intact_tasks = (
        {item.task for item in before}
        - {item.task for item in before if item.id not in unaffected}
        - {item.task for item in older.values() if item.id not in have_sources}
    )
    kept = {
        id_: item
        for id_, item in older.items()
        if item.task in intact_tasks or (id_ in unaffected and id_ in have_sources)
    }
    design_in = {item.task: item.design for item in kept.values() if item.task in intact_tasks}
    places = {item.id: place for place, item in enumerate(context.pinned)}

    def is_only_in_newer_design(item: PlannedItem) -> bool:
        is_newer = item.design > design_in.get(item.task, item.design)
        return is_newer and item.id in unaffected and item.id not in places

    new = [item for item in items if item.id not in kept and not is_only_in_newer_design(item)]
    return sorted([*kept.values(), *new], key=lambda item: places.get(item.id, len(places)))


def _planned_before(
    items: Sequence[PlannedItem], task: Task, stored: Mapping[str, Any], context: PlanContext
) -> Sequence[PlannedItem]:
    """What the newest design plans with the last build's settings, or nothing if it cannot."""
    try:
        tasks = [_as_stored(each, stored, is_section=False) for each in tasks_in(task)]
        if tasks == list(tasks_in(task)):
            return items
        return list(TaskEntry(tasks=tasks).plan(replace(context, left_out=[], notes=[])))
    except (ValidationError, EarmarkError):
        return ()


def _as_stored(settings: SettingsT, stored: Mapping[str, Any], is_section: bool) -> SettingsT:
    """The settings as the last build had them.

    A release shortens paths and removes servers from a section, so those stay as they are now.
    Recordings are compared by their digests instead.
    """
    fields: dict[str, Any] = {}
    for name, value in settings:
        if name not in stored:
            fields |= {name: value} if is_section else {}
        elif isinstance(value, Settings) and isinstance(stored[name], dict):
            fields[name] = _as_stored(value, stored[name], is_section=True)
        elif (isinstance(value, Path | OwnCode) and stored[name]) or _was_default(
            settings, name, stored
        ):
            fields[name] = value
        else:
            fields[name] = stored[name]
    return type(settings)(**fields)


def _was_default(settings: Settings, name: str, stored: Mapping[str, Any]) -> bool:
    """Whether the setting differs from the stored one only because its default has changed."""
    former = getattr(settings, "FORMER_DEFAULTS", {})
    if name not in former or name in settings.model_fields_set:
        return False
    return settings.replace(**{name: former[name]}) == settings.replace(**{name: stored[name]})
