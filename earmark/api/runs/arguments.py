"""From the plain values that a caller gives to the objects of a run."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import JsonValue

from earmark.api.opening import StrPath, is_on_the_hub, layout_of, open_benchmark, up_to_date
from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import InputError
from earmark.core.plugins import load_plugin
from earmark.core.records import Settings, parse_options
from earmark.evaluate.asking.prompt_file import PromptFile
from earmark.evaluate.asking.scope import ANSWERS
from earmark.evaluate.scoring.own_metrics import MetricFunction, OwnMetric
from earmark.formats.questions.columns import TableOptions
from earmark.models.function import (
    AsyncFunction,
    BatchFunction,
    PythonFunction,
    import_function,
    is_async,
    spec_of,
)
from earmark.models.model import Model, ModelSettings, load_model
from earmark.upgrades.benchmarks import benchmark_folder

SettingsT = TypeVar("SettingsT", bound=Settings)

#: A spec such as "openai:NAME", or a function.
AnyModel: TypeAlias = str | Callable[[Any], object]
#: A record of settings, or a dict with the same names.
Given: TypeAlias = SettingsT | Mapping[str, object] | None
Filters: TypeAlias = Mapping[str, str | float | Sequence[str | float]]
Paths: TypeAlias = StrPath | Sequence[StrPath] | None


def settings_of(kind: type[SettingsT], given: Given[SettingsT], argument: str) -> SettingsT:
    if isinstance(given, kind):
        return given
    if not isinstance(given, Mapping | None):
        raise InputError(f"`{argument}` is a {type(given).__name__}. Give a dict.")
    return parse_options(kind, given or {}, f"In `{argument}`,")


def model_of(
    model: AnyModel,
    settings: Given[ModelSettings],
    batch_size: int | None = None,
    argument: str = "settings",
) -> Model:
    chosen = settings_of(ModelSettings, settings, argument)
    if not (isinstance(model, str) or callable(model)):
        raise InputError(
            f"The model is a {type(model).__name__}. Give a spec such as 'openai:NAME', or a "
            "function that takes a prompt."
        )
    spec, function = (model, None) if isinstance(model, str) else (spec_of(model), model)
    is_function = spec.startswith("python:")
    if batch_size is not None:
        given = chosen.model_dump(exclude_unset=True) | {"batch_size": batch_size}
        chosen = parse_options(ModelSettings, given, "In `batch_size` or the settings,")
    if not is_function or chosen.ratio:  # `load_model` says which models can be pruned
        return load_model(spec, chosen)
    if chosen.batch_size:
        return BatchFunction(spec, chosen, function)
    is_concurrent = is_async(import_function(spec) if function is None else function)
    return (AsyncFunction if is_concurrent else PythonFunction)(spec, chosen, function)


def grader_of(model: AnyModel | None, settings: Given[ModelSettings], role: str) -> Model | None:
    """A judge or a reader."""
    if model is None or model == "":
        return None
    return model_of(model, settings, argument=f"{role}_settings")


def prompt_of(prompt: StrPath | Given[PromptFile]) -> PromptFile | None:
    if isinstance(prompt, str) and "{question}" in prompt:
        return settings_of(PromptFile, {"template": prompt}, "prompt")
    if isinstance(prompt, str | PathLike):
        return PromptFile.read(Path(prompt))
    return None if prompt is None else settings_of(PromptFile, prompt, "prompt")


def metrics_of(
    given: MetricFunction | str | Sequence[MetricFunction | str] | None,
) -> list[OwnMetric]:
    listed = [given] if isinstance(given, str) or callable(given) else given
    return list(map(OwnMetric.of, listed or ()))


def filters_of(filters: Filters | None) -> dict[str, list[str]]:
    return {
        name: [str(wanted)] if isinstance(wanted, str | int | float) else list(map(str, wanted))
        for name, wanted in (filters or {}).items()
    }


def as_paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given or ()))


def open_with_options(
    source: StrPath | Benchmark,
    options: Mapping[str, JsonValue],
    recorded: Mapping[str, JsonValue] | None = None,
    prompt: PromptFile | None = None,
) -> tuple[Benchmark, dict[str, JsonValue], dict[str, JsonValue]]:
    """The benchmark, the options of its layout, and those that are left for its protocol.

    `recorded` has the layout's options from an earlier run. They apply if the layout knows them.
    """
    layout = None if isinstance(source, Benchmark) else layout_of(source)
    known = set(layout.OPTIONS.model_fields if layout else ())
    if not isinstance(source, Benchmark) and is_on_the_hub(source):
        # Its layout is not known yet, and these two are also options of protocols.
        known = TableOptions.model_fields.keys() - {"task", ANSWERS}
        known |= {ANSWERS} if options.get(ANSWERS, "open") != "open" else set()
    for_layout = {
        name: str(value) if isinstance(value, PathLike) else value
        for name, value in {**(recorded or {}), **options}.items()
        if name in known
    }
    if prompt and prompt.tags and "tags" in known:
        for_layout.setdefault("tags", ",".join(prompt.tags))
    if isinstance(source, Benchmark):
        benchmark = up_to_date(source)
    elif (folder := benchmark_folder(Path(source))).is_finished:
        benchmark = folder.read(timelines=False)
    else:
        benchmark = open_benchmark(source, options=for_layout)
    protocol = load_plugin("protocols", benchmark.header.protocol, "protocol")
    for_protocol = {
        name: value
        for name, value in options.items()
        if name not in for_layout
        or name in protocol.OPTIONS.model_fields
        or (name, value) == (ANSWERS, "open")
    }
    return benchmark, for_layout, for_protocol
