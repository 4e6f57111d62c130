"""Reading a manifest, and pointing at the line where it is wrong."""

import math
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import (
    AfterValidator,
    Field,
    PositiveFloat,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)

from earmark.benchmark.policy import Policy
from earmark.benchmark.qa_settings import QaSettings
from earmark.builders.builder import Builder, Task
from earmark.core.errors import InputError, counted, listing
from earmark.core.plugins import check_plugin_name, load_plugin
from earmark.core.records import (
    KeyPath,
    Settings,
    SettingsT,
    dotted,
    problems_in,
    reject_unknown_keys,
)
from earmark.core.text import read_text

BuilderName = Annotated[
    str, AfterValidator(lambda name: check_plugin_name("builders", name, "builder"))
]


class Manifest(Settings):
    name: str = Field(min_length=1)
    builder: BuilderName
    seed: int = 0
    #: Each split's share of the items. A group is never divided.
    splits: dict[str, PositiveFloat] = Field(default_factory=lambda: {"test": 1.0})
    tasks: dict[str, SerializeAsAny[Task]]
    review: Policy = Field(default_factory=Policy)
    qa: QaSettings = Field(default_factory=QaSettings)

    @field_validator("splits")
    @classmethod
    def _shares_make_a_whole(cls, splits: dict[str, float]) -> dict[str, float]:
        if not math.isclose(total := sum(splits.values()), 1, abs_tol=0.011):
            raise ValueError(f"the shares add up to {total:g}; make them add up to 1")
        return splits

    @field_validator("tasks", mode="wrap")
    @classmethod
    def _as_the_builders_tasks(cls, given: Any, handler: Any, info: ValidationInfo) -> Any:
        if "builder" not in info.data:  # already reported
            return {}
        kinds = load_builder(info.data["builder"]).tasks
        if not given or not isinstance(given, dict):
            example = next(iter(kinds))
            raise ValueError(f"name each task as a key, like `{example}:`, from {', '.join(kinds)}")
        reject_unknown_keys(given, list(kinds), noun="task")
        fields: dict[str, Any] = {name: (kinds[name], ...) for name in given}
        section: Any = create_model("Tasks", **fields)
        return dict(section.model_validate(given, context=info.context))


def load_builder(name: str) -> Builder:
    builder: Builder = load_plugin("builders", name, "builder")
    return builder


def shipped_manifest(name: str) -> str:
    """The text of a file in `manifests/`, which a wheel carries inside the package."""
    in_wheel = resources.files("earmark").joinpath("manifests", name)
    in_checkout = Path(__file__).parents[2] / "manifests" / name
    return (in_wheel if in_wheel.is_file() else in_checkout).read_text(encoding="utf-8")


def read_manifest(path: Path) -> Manifest:
    content, lines = _parse(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a manifest. `earmark init` writes one to start from.")
    return _validated(Manifest, content, path, lines)


def read_qa_settings(path: Path) -> QaSettings:
    """The file's `qa:` section, or the whole file if it is one."""
    content, lines = _parse(path)
    if not isinstance(content, dict | None):
        raise InputError(f"{path} holds no QA settings. Their keys are `thresholds:` and `waive:`.")
    if content and content.keys() & {"qa", "builder"}:
        content = content.get("qa")
        lines = {place[1:]: line for place, line in lines.items() if place[0] == "qa"}
    return _validated(QaSettings, content, path, lines)


def _validated(
    kind: type[SettingsT], content: object, path: Path, lines: dict[KeyPath, int]
) -> SettingsT:
    try:
        return kind.model_validate(content, context={"folder": path.absolute().parent})
    except ValidationError as error:
        problems = [
            f"line {_nearest_line(place, lines)}: {dotted(place)}: {message}"
            for place, message in problems_in(error)
        ]
        headline = f"{path} has {counted(len(problems), 'problem')}"
        raise InputError(listing(headline, problems)) from error


def _parse(path: Path) -> tuple[Any, dict[KeyPath, int]]:
    text = read_text(path)
    try:
        content, root = yaml.safe_load(text), yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(
            f"{where}: not valid YAML ({getattr(error, 'problem', error)}). Indent with spaces, "
            "and put 'single quotes' around text that holds a colon or a backslash."
        ) from error
    lines: dict[KeyPath, int] = {}
    for place, line in _key_lines(root, ()):
        if place in lines:  # YAML would quietly keep the last
            raise InputError(
                f"{path}, line {line}: {dotted(place)} is already set on line {lines[place]}. "
                "Remove one of the two."
            )
        lines[place] = line
    return content, lines


def _key_lines(node: yaml.Node | None, place: KeyPath) -> Iterator[tuple[KeyPath, int]]:
    deepest = 6  # also ends the walk through an alias that refers to itself
    if isinstance(node, yaml.MappingNode) and len(place) < deepest:
        for key, value in node.value:
            yield (*place, key.value), key.start_mark.line + 1
            yield from _key_lines(value, (*place, key.value))
    elif isinstance(node, yaml.SequenceNode) and len(place) < deepest:
        for position, value in enumerate(node.value):
            yield (*place, position), value.start_mark.line + 1
            yield from _key_lines(value, (*place, position))


def _nearest_line(place: KeyPath, lines: dict[KeyPath, int]) -> int:
    while place and place not in lines:
        place = place[:-1]
    return lines.get(place, 1)
