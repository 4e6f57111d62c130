"""The keywords that every function of evaluation takes, and the one place that checks them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import ParamSpec, TypedDict, TypeVar

from pydantic import JsonValue

from earmark.api.opening import StrPath
from earmark.api.runs.arguments import (
    AnyModel,
    Filters,
    Given,
    Paths,
    as_paths,
    filters_of,
    grader_of,
    metrics_of,
    prompt_of,
    settings_of,
)
from earmark.evaluate.asking.prompt_file import PromptFile
from earmark.evaluate.runs.options import RunOptions
from earmark.evaluate.scoring.own_metrics import MetricFunction
from earmark.evaluate.scoring.usage import Prices
from earmark.evaluate.studies.controls import checked_controls
from earmark.models.model import ModelSettings
from earmark.models.runner import Pace
from earmark.report.page import EMBED_MINUTES

P = ParamSpec("P")
T = TypeVar("T")


class RunKeywords(TypedDict, total=False):
    """`evaluate_model` describes them."""

    pace: Given[Pace]
    split: str | None
    filters: Filters | None
    limit: int | None
    options: Mapping[str, JsonValue] | None
    prompt: StrPath | Given[PromptFile]
    controls: str | Sequence[str] | None
    judge: AnyModel | None
    judge_settings: Given[ModelSettings]
    reader: AnyModel | None
    reader_settings: Given[ModelSettings]
    prices: Given[Prices]
    embed_minutes: float
    reuse: Paths
    fresh: bool
    name: str | None
    samples: int | None
    metrics: MetricFunction | str | Sequence[MetricFunction | str] | None


def run_options(given: RunKeywords) -> RunOptions:
    return RunOptions(
        pace=settings_of(Pace, given["pace"], "pace"),
        split=given["split"],
        filters=filters_of(given["filters"]),
        limit=given["limit"],
        protocol_options=dict(given["options"] or {}),
        prompt=prompt_of(given["prompt"]),
        controls=checked_controls(given["controls"] or ()),
        judge=grader_of(given["judge"], given["judge_settings"], "judge"),
        reader=grader_of(given["reader"], given["reader_settings"], "reader"),
        prices=settings_of(Prices, given["prices"], "prices") if given["prices"] else None,
        embed_minutes=given["embed_minutes"],
        reuse=as_paths(given["reuse"]),
        fresh=given["fresh"],
        name=" ".join(str(given["name"] or "").split()) or None,
        samples=given["samples"],
        metrics=metrics_of(given["metrics"]),
    )


def takes_run_keywords(
    embed_minutes: float = EMBED_MINUTES,
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Put the keywords in the place of a function's `**run`, as if they were written out.

    So `help` lists them, a misspelt one is a TypeError, and `run` always has all of them.
    """
    defaults = {"embed_minutes": embed_minutes, "fresh": False}
    keywords = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=defaults.get(name), annotation=kind
        )
        for name, kind in RunKeywords.__annotations__.items()
    ]

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        written = inspect.signature(function)
        *own, _ = written.parameters.values()
        signature = written.replace(parameters=[*own, *keywords])

        @wraps(function)
        def call(*arguments: P.args, **given: P.kwargs) -> T:
            bound = signature.bind(*arguments, **given)
            bound.apply_defaults()
            return function(*bound.args, **bound.kwargs)

        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate
