"""The efficiency study: one model with several methods of token pruning or cache eviction."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from earmark.api.opening import StrPath, open_benchmark
from earmark.api.runs.arguments import Given, settings_of
from earmark.api.runs.evaluating import evaluation_of
from earmark.api.runs.keywords import RunKeywords, run_options, takes_run_keywords
from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import EarmarkError, InputError
from earmark.core.parallel import Workers
from earmark.core.records import parse_options
from earmark.core.storage.cache import Cache
from earmark.core.storage.folders import OutputFolder
from earmark.evaluate.studies.sweep import BASELINE, SweepPoint, sweep_page
from earmark.models.model import ModelSettings, load_model
from earmark.report.page import write_page
from earmark.tables.sheet_writing import write_sheet


@takes_run_keywords(embed_minutes=0)
def sweep_model(
    benchmark: StrPath | Benchmark,
    model: str,
    output: StrPath,
    *,
    prune: Sequence[str] = (),
    evict: Sequence[str] = (),
    ratios: Sequence[float] = (0.3, 0.6, 0.9),
    settings: Given[ModelSettings] = None,
    **run: Unpack[RunKeywords],
) -> list[SweepPoint]:
    """Run an `hf:` model as it is, then with each method at each ratio. Calling it again resumes.

    `output` gets a run folder for each, `sweep.csv` and `report.html`. `reuse` names other sweeps.
    The arguments from `pace` on are those of `evaluate_model`.
    """
    chosen = run_options(run)
    settings = settings_of(ModelSettings, settings, "settings")
    if settings.ratio or not (prune or evict) or not any(ratios):
        raise InputError("Name the methods with --prune or --evict, and their ratios with --ratio.")
    if settings.device_map or (settings.batch_size or 1) > 1:
        raise InputError(
            "A sweep measures one prompt at a time, on one device. Leave out batch_size and "
            "device_map."
        )
    settings = settings.replace(batch_size=1)
    plan = {(BASELINE, 0.0): settings} | {
        (f"{kind} {method}", ratio): parse_options(
            ModelSettings, settings.model_dump() | {kind: method, "ratio": ratio}, "The sweep's"
        )
        for kind, methods in (("prune", prune), ("evict", evict))
        for method in methods
        for ratio in sorted(filter(None, ratios))
    }
    benchmark = open_benchmark(benchmark)
    # Loading every variant now rejects an unsupported method before any run starts, and keeps the
    # weights in memory for all runs.
    variants = {point: load_model(model, each) for point, each in plan.items()}
    for other in chosen.reuse:
        if not (other / BASELINE).is_dir():
            raise InputError(f"{other} is not a sweep. Give a folder that `earmark sweep` wrote.")
    points: list[SweepPoint] = []
    with OutputFolder(Path(output), "sweep").claimed() as folder:
        for (method, ratio), variant in variants.items():
            path = folder / (f"{method} {ratio:g}" if ratio else method).replace(" ", "-")
            reuse = [other / path.name for other in chosen.reuse if (other / path.name).is_dir()]
            with evaluation_of(benchmark, path, replace(chosen, reuse=reuse)) as evaluation:
                finished = evaluation.ask(variant)
            points.append(SweepPoint(method, ratio, finished, benchmark.suite))
            if not points[0].costs:
                raise EarmarkError(f"The baseline answered nothing: {finished.header.notes[0]}")
        write_sheet(folder / "sweep.csv", [point.row() for point in points])
        write_page(folder / "report.html", sweep_page(points), Cache(), Workers(1))
    return points
