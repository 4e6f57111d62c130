"""Reading a manifest."""

import math
from collections.abc import Mapping
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    PositiveFloat,
    SerializeAsAny,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)

from earmark.benchmark.settings.policy import Policy
from earmark.benchmark.settings.qa import QaSettings
from earmark.builders.builder import Builder, Task
from earmark.builders.planning.task_entries import entry_validator, has_type, own_code_in
from earmark.core.errors import InputError
from earmark.core.plugins import check_plugin_name, load_plugin, plugin_names, providing_suite
from earmark.core.records import (
    Settings,
    explain,
    reject_unknown_keys,
)
from earmark.core.yaml_files import YamlFile
from earmark.corpora.corpus import Corpus
from earmark.corpora.credits import STORED_CREDITS

BuilderName = Annotated[
    str, AfterValidator(lambda name: check_plugin_name("builders", name, "builder"))
]

_OWN = "`count: {type: FILE.py:NAME}`"


class Manifest(Settings):
    #: The benchmark's name. A folder holds one benchmark.
    name: str = Field(min_length=1)
    #: The builder that has the tasks, such as `audiomarathon`. Your own tasks need none.
    builder: BuilderName | None = None
    #: Decides every random choice.
    seed: int = 0
    #: Each split's share of the items. The shares add up to 1. A group is never divided.
    splits: dict[str, PositiveFloat] = Field(default_factory=lambda: {"test": 1.0})
    #: The settings of each task, by its name.
    tasks: dict[str, SerializeAsAny[Task]]
    #: The review that each item must pass. `none` means no review.
    review: Policy = Field(default_factory=Policy)
    #: Thresholds and waivers for the automatic checks.
    qa: QaSettings = Field(default_factory=QaSettings)

    def stored(self) -> dict[str, Any]:
        """As a benchmark keeps it. A release needs an own reader's credit without its file."""
        corpora = ((str(code), code.target) for code in own_code_in(self.tasks))
        credits = {
            name: corpus.credit.model_dump()
            for name, corpus in corpora
            if isinstance(corpus, Corpus) and corpus.credit
        }
        return self.model_dump(mode="json") | ({STORED_CREDITS: credits} if credits else {})

    @field_validator("splits")
    @classmethod
    def _shares_add_up_to_one(cls, splits: dict[str, float]) -> dict[str, float]:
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
            example = f"`{next(iter(kinds))}:`; choose from {', '.join(kinds)}" if kinds else _OWN
            raise ValueError(f"list the tasks by name, like {example}")
        untyped = {name: None for name in given if not has_type(name, given[name], kinds)}
        if untyped and not kinds:
            builders = ", ".join(plugin_names("builders"))
            raise ValueError(
                f"add a `builder` that has the task '{next(iter(untyped))}' ({builders}), or name "
                f"your own class, like {_OWN}"
            )
        reject_unknown_keys(untyped, list(kinds), noun="task")
        # The fields are numbered, because a task may be called `copy` or `json`.
        fields: dict[str, Any] = {
            f"task_{number}": (
                Annotated[Any, PlainValidator(entry_validator(str(name), kinds))],
                Field(alias=str(name)),
            )
            for number, name in enumerate(given)
        }
        section: Any = create_model("Tasks", **fields)
        tasks = section.model_validate({str(k): v for k, v in given.items()}, context=info.context)
        return {str(name): task for name, (_, task) in zip(given, tasks, strict=True)}


def load_builder(name: str | None) -> Builder:
    if name is None:
        return Builder(tasks={}, template="")
    builder: Builder = load_plugin("builders", name, "builder")
    if builder.protocol == Builder.protocol and providing_suite("protocols", name):
        return replace(builder, protocol=name)
    return builder


def shipped_manifest(name: str) -> str:
    """Read a file from `manifests/`. In a wheel, that folder is inside the package."""
    in_wheel = resources.files("earmark").joinpath("manifests", name)
    in_checkout = Path(__file__).parents[2] / "manifests" / name
    return (in_wheel if in_wheel.is_file() else in_checkout).read_text(encoding="utf-8")


def read_manifest(path: Path | Mapping[str, Any]) -> Manifest:
    """The paths in a dict are relative to the current folder."""
    if isinstance(path, Mapping):
        try:
            return Manifest.model_validate(dict(path), context={"folder": Path.cwd()})
        except ValidationError as error:
            raise InputError(f"In the manifest, {explain(error, 'setting')}") from error
    file = YamlFile.read(path)
    if not isinstance(file.content, dict):
        raise InputError(f"{path} is not a manifest. `earmark init` writes one to start from.")
    return file.validated(Manifest)
