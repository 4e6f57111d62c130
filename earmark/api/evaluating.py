"""Scoring a model, or predictions that already exist."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from pydantic import JsonValue

from earmark.api.opening import StrPath, open_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.core.cache import Cache
from earmark.core.errors import suggestion
from earmark.core.parallel import Workers
from earmark.evaluate.estimate import RunEstimate
from earmark.evaluate.hearing_test import ProbeResult, run_hearing_test
from earmark.evaluate.predictions import read_predictions
from earmark.evaluate.run_folder import Run, RunFolder
from earmark.evaluate.running import Evaluation, RunOptions
from earmark.models.model import ModelSettings, load_model
from earmark.models.runner import Pace


class RunKeywords(TypedDict, total=False):
    """The keywords that the functions of this module share."""

    pace: Pace | None
    split: str | None
    #: The options of the benchmark's protocol.
    options: Mapping[str, JsonValue] | None
    #: Such as "rotation" and "silence", or "all".
    controls: Sequence[str] | None
    #: The spec of a model that scores reasoning or edits.
    judge: str | None
    judge_settings: ModelSettings | None
    #: Minutes of audio to embed in the report. The default is 10.
    embed_minutes: float
    #: One or several earlier runs whose replies may be used, because the model has not changed.
    reuse: StrPath | Sequence[StrPath] | None
    #: Ask for every reply again. The earlier replies are set aside in the run folder.
    fresh: bool


def evaluate_model(
    benchmark: StrPath | Benchmark,
    model: str,
    output: StrPath,
    *,
    settings: ModelSettings | None = None,
    hearing_test: bool = False,
    **keywords: Unpack[RunKeywords],
) -> Run:
    """Ask a model, such as "openai:NAME", every item, and write the run to `output`.

    Calling it again resumes. If the server fails or refuses the API key, the replies so far are
    scored and the run's `is_complete` is false. If no reply comes at all, an earlier run in
    `output` is left as it was.
    """
    with _evaluation(benchmark, output, keywords) as evaluation:
        return evaluation.ask(load_model(model, settings), hearing_test)


def estimate_evaluation(
    benchmark: StrPath | Benchmark,
    model: str,
    output: StrPath,
    *,
    settings: ModelSettings | None = None,
    **keywords: Unpack[RunKeywords],
) -> RunEstimate:
    """What `evaluate_model` would send. It calls no model and writes nothing to `output`."""
    with _evaluation(benchmark, output, keywords) as evaluation:
        return evaluation.estimate(load_model(model, settings))


def score_predictions(
    benchmark: StrPath | Benchmark,
    predictions: StrPath,
    output: StrPath,
    **keywords: Unpack[RunKeywords],
) -> Run:
    """Score a table of `id` and `prediction`, or an earlier run's replies, into `output`.

    A run is scored with the split, options and controls that it was asked with, unless given.
    """
    benchmark, found = open_benchmark(benchmark), read_predictions(Path(predictions))
    if earlier := found.header:
        keywords["split"] = keywords.get("split") or earlier.split
        keywords["controls"] = keywords.get("controls") or earlier.controls
        keywords["options"] = {**earlier.options, **(keywords.get("options") or {})}
    with _evaluation(benchmark, output, keywords) as evaluation:
        return evaluation.score(found)


def check_hearing(
    model: str,
    benchmark: StrPath | Benchmark | None = None,
    *,
    settings: ModelSettings | None = None,
    long_clip_s: float | None = None,
    **keywords: Unpack[RunKeywords],
) -> list[ProbeResult]:
    """Test what a model can hear. With `benchmark`, test only the abilities that it needs."""
    listener = load_model(model, settings)
    listener.check_ready()
    if benchmark is None:
        return run_hearing_test(listener, keywords.get("pace") or Pace(), None, long_clip_s)
    with _evaluation(benchmark, "", keywords) as evaluation:
        return evaluation.hear(listener, long_clip_s)


def open_run(path: StrPath) -> Run:
    """Read the folder that `evaluate_model` or `score_predictions` wrote."""
    return RunFolder(Path(path)).read()


def as_paths(given: StrPath | Sequence[StrPath] | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given or ()))


@contextmanager
def _evaluation(
    benchmark: StrPath | Benchmark, output: StrPath, keywords: RunKeywords
) -> Iterator[Evaluation]:
    known = RunKeywords.__optional_keys__
    for name in keywords.keys() - known:
        raise TypeError(f"unexpected keyword argument '{name}'. {suggestion(name, known)}")
    judge = keywords.get("judge")
    options = RunOptions(
        split=keywords.get("split"),
        protocol_options=keywords.get("options") or {},
        controls=keywords.get("controls") or (),
        judge=load_model(judge, keywords.get("judge_settings")) if judge else None,
        pace=keywords.get("pace") or Pace(),
        embed_minutes=keywords.get("embed_minutes", RunOptions.embed_minutes),
        reuse=as_paths(keywords.get("reuse")),
        fresh=keywords.get("fresh", False),
    )
    with Cache() as cache, Workers() as workers:
        folder = RunFolder(Path(output))
        yield Evaluation(open_benchmark(benchmark), folder, options, cache, workers)
