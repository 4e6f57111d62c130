"""Scoring a model, or predictions that already exist."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from earmark.api.opening import StrPath, open_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.core.cache import Cache
from earmark.core.parallel import Workers
from earmark.evaluate.predictions import read_predictions
from earmark.evaluate.run_folder import Run, RunFolder
from earmark.evaluate.running import Evaluation, RunOptions
from earmark.models.model import ModelSettings, load_model
from earmark.models.runner import Pace


def evaluate_model(
    benchmark: StrPath | Benchmark,
    model: str,
    output: StrPath,
    *,
    settings: ModelSettings | None = None,
    pace: Pace | None = None,
    split: str | None = None,
    options: Mapping[str, JsonValue] | None = None,
    judge: str | None = None,
    judge_settings: ModelSettings | None = None,
    embed_minutes: float = 120,
) -> Run:
    """Ask a model every item, and write the run to `output`. Calling it again resumes.

    Args:
        model: A spec such as "random" or "openai:NAME".
        options: The options of the benchmark's protocol.
        judge: The spec of a model that scores reasoning or edits.
        embed_minutes: How much audio the report carries inside itself.
    """
    judge_model = load_model(judge, judge_settings) if judge else None
    run_options = RunOptions(split, options or {}, judge_model, pace or Pace(), embed_minutes)
    with Cache() as cache, Workers() as workers:
        folder = RunFolder(Path(output))
        evaluation = Evaluation(open_benchmark(benchmark), folder, run_options, cache, workers)
        return evaluation.ask(load_model(model, settings))


def score_predictions(
    benchmark: StrPath | Benchmark,
    predictions: StrPath,
    output: StrPath,
    *,
    pace: Pace | None = None,
    split: str | None = None,
    options: Mapping[str, JsonValue] | None = None,
    judge: str | None = None,
    judge_settings: ModelSettings | None = None,
    embed_minutes: float = 120,
) -> Run:
    """Score a table of `id` and `prediction`, or an earlier run's replies, into `output`."""
    judge_model = load_model(judge, judge_settings) if judge else None
    run_options = RunOptions(split, options or {}, judge_model, pace or Pace(), embed_minutes)
    with Cache() as cache, Workers() as workers:
        folder = RunFolder(Path(output))
        evaluation = Evaluation(open_benchmark(benchmark), folder, run_options, cache, workers)
        return evaluation.score(read_predictions(Path(predictions)))


def open_run(path: StrPath) -> Run:
    """Read the folder that `evaluate_model` or `score_predictions` wrote."""
    return RunFolder(Path(path)).read()
