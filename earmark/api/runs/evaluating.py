"""Scoring a model, or predictions that already exist."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from earmark.api.opening import StrPath
from earmark.api.runs.arguments import (
    AnyModel,
    Given,
    model_of,
    open_with_options,
)
from earmark.api.runs.keywords import RunKeywords, run_options, takes_run_keywords
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.counting import counted_items
from earmark.core.parallel import Workers
from earmark.core.records import parse_options
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.estimate import RunEstimate
from earmark.evaluate.runs.folder import Run, RunFolder, run_at
from earmark.evaluate.runs.options import RunOptions
from earmark.evaluate.runs.prediction_tables import PredictionOptions
from earmark.evaluate.runs.predictions import predictions_in_memory, read_predictions
from earmark.evaluate.runs.running import Evaluation
from earmark.evaluate.studies.hearing_test import ProbeResult, run_hearing_test
from earmark.models.model import ModelSettings
from earmark.upgrades.replies import ReplyUpgrader, without_unheard
from earmark.upgrades.runs import upgraded_run

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger(__name__)


@takes_run_keywords()
def evaluate_model(
    benchmark: StrPath | Benchmark,
    model: AnyModel,
    output: StrPath,
    *,
    settings: Given[ModelSettings] = None,
    batch_size: int | None = None,
    hearing_test: bool = False,
    **run: Unpack[RunKeywords],
) -> Run:
    """Ask a model every item, and write the run to `output`.

    Calling it again resumes. Unless the model is pinned, up to 20 stored requests are first asked
    again, and `InputError` is raised if the model has changed. If the server fails or refuses the
    API key, the replies so far are scored and the run's `is_complete` is false. If no reply comes
    at all, an earlier run in `output` is left as it was.

    Args:
        model: A spec such as "openai:NAME", or a function from a `Prompt` to text. The function
            may be async.
        settings: The model's settings, such as `{"base_urls": [URL], "temperature": 0}`.
        batch_size: The most prompts that a local model answers at once. With 1, its latency and
            memory are measured. A function then takes a list of prompts, and returns a list.
        pace: How fast requests are sent, such as `{"concurrency": 16}`.
        filters: Only items whose task, split, group, id or tag has one of these values.
        limit: Only this many items, in which each task and answer has its true share.
        name: What reports and tables call the model.
        samples: Ask each request this many times, for a mean, a spread and a majority vote.
        metrics: Your own metrics. Each is a function `(reply, item)` or a text "FILE.py:NAME".
        options: The options of the benchmark's protocol, and of its layout if it is a file.
        prompt: A prompt file, its content as a dict, or a template that has `{question}`.
        controls: Such as `["rotation", "silence"]`, or "all".
        hearing_test: First test what the model can hear.
        judge: The model that scores open answers, reasoning or edits.
        reader: The model that reads the replies in which the strict scorer finds no choice.
        prices: The prices of a million tokens, such as `{"input": 2.5, "output": 10}`.
        embed_minutes: How much audio the report carries inside itself. It links to the rest.
        reuse: Runs whose replies are used without a check, because the model has not changed.
        fresh: Ask for every reply again. The earlier replies stay in the folder's log.
    """
    asked = model_of(model, settings, batch_size)
    with evaluation_of(benchmark, output, run_options(run)) as evaluation:
        finished = evaluation.ask(asked, hearing_test)
    return finished if isinstance(model, str) else _with_warning(finished)


@takes_run_keywords()
def estimate_evaluation(
    benchmark: StrPath | Benchmark,
    model: AnyModel,
    output: StrPath,
    *,
    settings: Given[ModelSettings] = None,
    batch_size: int | None = None,
    **run: Unpack[RunKeywords],
) -> RunEstimate:
    """What `evaluate_model` would send. It calls no model and writes nothing to `output`.

    It refuses whatever `evaluate_model` would refuse, except that it needs no API key.
    """
    asked = model_of(model, settings, batch_size)
    with evaluation_of(benchmark, output, run_options(run)) as evaluation:
        return evaluation.estimate(asked)


@takes_run_keywords()
def score_predictions(
    benchmark: StrPath | Benchmark,
    predictions: "StrPath | Run | pd.DataFrame | Mapping[Any, Any]",
    output: StrPath,
    **run: Unpack[RunKeywords],
) -> Run:
    """Score replies that already exist. The other arguments are those of `evaluate_model`.

    Args:
        predictions: A table or DataFrame with the columns `id` and `prediction`, a dict from id
            to reply, or a run. A run is scored with the items, options and controls that it was
            asked with, unless others are given.
        options: It also takes `prediction` and `prediction_id`, which name other columns.
    """
    options = dict(run["options"] or {})
    own = {name: options.pop(name) for name in PredictionOptions.model_fields if name in options}
    reading = parse_options(PredictionOptions, own)
    chosen = run_options({**run, "options": options})
    source = predictions.path if isinstance(predictions, Run) else predictions
    if isinstance(source, str | PathLike):
        found = without_unheard(read_predictions(Path(source), reading))
    else:
        found = predictions_in_memory(source, Path(output).resolve().name, reading)
    if found.header:
        chosen = chosen.as_asked_in(found.header, {line.id for line in found.lines or ()})
    with evaluation_of(benchmark, output, chosen) as evaluation:
        finished = evaluation.score(found)
    return finished if found.table is None else _with_warning(finished)


@takes_run_keywords()
def check_hearing(
    model: AnyModel,
    benchmark: StrPath | Benchmark | None = None,
    *,
    settings: Given[ModelSettings] = None,
    long_clip_s: float | None = None,
    batch_size: int | None = None,
    **run: Unpack[RunKeywords],
) -> list[ProbeResult]:
    """Test what a model can hear. With `benchmark`, test only the abilities that it needs.

    The arguments from `split` on describe the run that is planned, as for `evaluate_model`.
    """
    listener, chosen = model_of(model, settings, batch_size), run_options(run)
    listener.check_ready()
    if benchmark is None:
        return run_hearing_test(listener, chosen.pace, None, long_clip_s)
    with evaluation_of(benchmark, "", chosen) as evaluation:
        return evaluation.hear(listener, long_clip_s)


def open_run(path: StrPath) -> Run:
    """Read the folder that `evaluate_model` or `score_predictions` wrote."""
    return upgraded_run(run_at(Path(path)).read())


@contextmanager
def evaluation_of(
    source: StrPath | Benchmark, output: StrPath, chosen: RunOptions
) -> Iterator[Evaluation]:
    benchmark, layout, protocol = open_with_options(
        source, chosen.protocol_options, chosen.layout_options, chosen.prompt
    )
    benchmark, notes = counted_items(benchmark)
    chosen = replace(chosen, layout_options=layout, protocol_options=protocol, notes=notes)
    with Cache() as cache, Workers() as workers:
        yield Evaluation(
            benchmark, RunFolder(Path(output)), chosen, cache, workers, ReplyUpgrader()
        )


def _with_warning(run: Run) -> Run:
    """A command prints the notes, but in a notebook one may look only at the scores."""
    if not run.is_complete:
        _log.warning("The run is incomplete. %s", " ".join(run.header.notes))
    return run
