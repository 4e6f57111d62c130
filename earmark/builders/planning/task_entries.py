"""An entry of a manifest's `tasks` that has a name of its own, or several sheets."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import (
    BaseModel,
    SerializationInfo,
    SerializeAsAny,
    SkipValidation,
    ValidationInfo,
    model_serializer,
)

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Task
from earmark.builders.taxonomy.coverage import Coverage
from earmark.core.errors import InputError, suggestion
from earmark.core.own_code import OwnCode, own_code_in_manifest

_NAME = re.compile(r"[\w-]+", re.ASCII)


class TaskEntry(Task):
    """Plans the same task once for each sheet, under the entry's name."""

    #: The builder's name for the task, if the entry has another one, or the user's own class.
    type: SkipValidation[str | None] = None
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
        return ({"type": str(self.type)} if self.type else {}) | first | sheets


def tasks_in(entry: Task) -> Sequence[Task]:
    """The task of a manifest's entry, once for each of its sheets."""
    return entry.tasks if isinstance(entry, TaskEntry) else [entry]


def entry_validator(name: str, kinds: Mapping[str, type[Task]]) -> Any:
    """A function that turns the settings under `name` into a task."""

    def validated(given: Any, info: ValidationInfo) -> Task:
        settings = dict(given) if isinstance(given, dict) else given
        type_ = settings.pop("type") if has_type(name, given, kinds) else None
        type_ = own_code_in_manifest(type_, info) or type_
        kind = kinds[name] if type_ is None else _kind_of(type_, kinds)
        if type_ and not _NAME.fullmatch(name):
            raise ValueError("use only letters, digits, _ and - in the name of a task")
        sheets = settings.get("sheet") if isinstance(settings, dict) else None
        per_sheet = (
            [settings | {"sheet": sheet} for sheet in sheets]
            if sheets and isinstance(sheets, list)
            else [settings]
        )
        tasks = [kind.model_validate(each, context=info.context) for each in per_sheet]
        return TaskEntry(type=type_, tasks=tasks) if type_ or len(tasks) > 1 else tasks[0]

    return validated


def _kind_of(type_: object, kinds: Mapping[str, type[Task]]) -> type[Task]:
    if not isinstance(type_, OwnCode):
        if str(type_) not in kinds:
            advice = suggestion(str(type_), kinds) if kinds else "Name a `builder` that has it."
            raise ValueError(f"unknown type '{type_}'. {advice} Your own is written FILE.py:NAME.")
        return kinds[str(type_)]
    kind = type_.target
    if not (isinstance(kind, type) and issubclass(kind, Task)) or inspect.isabstract(kind):
        raise ValueError(f"{type_} must be a subclass of earmark.plugin.Task with a method `plan`")
    return kind


def own_code_in(settings: object) -> Iterator[OwnCode]:
    """The user's own tasks and readers that a task's settings name."""
    if isinstance(settings, OwnCode):
        yield settings
    elif isinstance(settings, BaseModel | dict):
        yield from own_code_in(list(dict(settings).values()))
    elif isinstance(settings, list | tuple):
        for each in settings:
            yield from own_code_in(each)


def has_type(name: str, given: Any, kinds: Mapping[str, type[Task]]) -> bool:
    """A plug-in's task may have a setting of its own that is called `type`."""
    is_own_setting = name in kinds and "type" in kinds[name].model_fields
    return isinstance(given, dict) and given.get("type") is not None and not is_own_setting
