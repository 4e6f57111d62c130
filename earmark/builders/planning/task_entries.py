"""An entry of a manifest's `tasks` that has a name of its own, or several sheets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import SerializationInfo, SerializeAsAny, ValidationInfo, model_serializer

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Task
from earmark.builders.taxonomy.coverage import Coverage
from earmark.core.errors import InputError, suggestion

_NAME = re.compile(r"[\w-]+", re.ASCII)


class TaskEntry(Task):
    """Plans the same task once for each sheet, under the entry's name."""

    #: The builder's name for the task, if the entry has another one.
    type: str | None = None
    tasks: tuple[SerializeAsAny[Task], ...]

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        if len(self.tasks) == 1:
            yield from self.tasks[0].plan(context)
            return
        first_seen: dict[str, tuple[PlannedItem, Any]] = {}
        for task in self.tasks:
            sheet = dict(task)["sheet"]
            for item in task.plan(replace(context, sheet=sheet.name)):
                first, first_sheet = first_seen.setdefault(item.id, (item, sheet))
                if first is item:
                    yield item
                elif first != item:  # an equal item is one that comes from the other settings
                    raise InputError(
                        f"{first_sheet} and {sheet} both have an item with the id '{item.id}'. "
                        "Give one of the two rows another id."
                    )

    def coverage(self, items: Sequence[PlannedItem]) -> Sequence[Coverage]:
        return self.tasks[0].coverage(items)

    @model_serializer
    def _as_written(self, info: SerializationInfo) -> dict[str, Any]:
        first, *others = settings = [task.model_dump(mode=info.mode) for task in self.tasks]
        sheets = {"sheet": [each["sheet"] for each in settings]} if others else {}
        return ({"type": self.type} if self.type else {}) | first | sheets


def tasks_in(entry: Task) -> Sequence[Task]:
    """The task of a manifest's entry, once for each of its sheets."""
    return entry.tasks if isinstance(entry, TaskEntry) else [entry]


def entry_validator(name: str, kinds: Mapping[str, type[Task]]) -> Any:
    """A function that turns the settings under `name` into a task."""

    def validated(given: Any, info: ValidationInfo) -> Task:
        settings = dict(given) if isinstance(given, dict) else given
        type_ = settings.pop("type") if has_type(name, given, kinds) else None
        if type_ is not None and str(type_) not in kinds:
            raise ValueError(f"unknown type '{type_}'. {suggestion(str(type_), kinds)}")
        if type_ and not _NAME.fullmatch(name):
            raise ValueError("use only letters, digits, _ and - in the name of a task")
        sheets = settings.get("sheet") if isinstance(settings, dict) else None
        per_sheet = (
            [settings | {"sheet": sheet} for sheet in sheets]
            if sheets and isinstance(sheets, list)
            else [settings]
        )
        tasks = [
            kinds[type_ or name].model_validate(each, context=info.context) for each in per_sheet
        ]
        return TaskEntry(type=type_, tasks=tasks) if type_ or len(tasks) > 1 else tasks[0]

    return validated


def has_type(name: str, given: Any, kinds: Mapping[str, type[Task]]) -> bool:
    """A plug-in's task may have a setting of its own that is called `type`."""
    is_own_setting = name in kinds and "type" in kinds[name].model_fields
    return isinstance(given, dict) and given.get("type") is not None and not is_own_setting
