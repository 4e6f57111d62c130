"""Functions for editing benchmarks: MMAE's own scorer, calibrating a judge, and rewording."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import JsonValue

from earmark.api.opening import StrPath, open_counted
from earmark.api.runs.arguments import as_paths
from earmark.api.runs.evaluating import evaluate_model
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import TARGET
from earmark.core.errors import InputError
from earmark.core.records import parse_options
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import write_json
from earmark.core.storage.folders import OutputFolder
from earmark.models.model import ModelSettings, load_model
from earmark.models.replies.store import ReplyStore
from earmark.models.runner import Pace, Runner
from earmark.suites.mmae.rewording import Reworded, reword
from earmark.suites.mmae.scoring.calibration import NO_AUDIO, TRUTHS, Calibration, calibration_of
from earmark.suites.mmae.scoring.official_script import (
    UPSTREAM_PROFILE,
    UpstreamScores,
    score_as_upstream,
)
from earmark.suites.mmae.scoring.options import MmaeOptions
from earmark.suites.mmae.scoring.protocol import SIGNAL
from earmark.upgrades.benchmarks import benchmark_folder
from earmark.upgrades.replies import ReplyUpgrader


def score_mmae(
    metadata: StrPath | Benchmark,
    predictions: StrPath,
    output: StrPath,
    judge: str,
    *,
    settings: ModelSettings | None = None,
    pace: Pace | None = None,
    options: Mapping[str, JsonValue] | None = None,
    audio_root: StrPath | None = None,
    rows: slice = slice(None),
    reuse: StrPath | Sequence[StrPath] | None = None,
    fresh: bool = False,
) -> UpstreamScores:
    """Judge predictions, and write the files of MMAE's own scorer to `output`."""
    if not Path(predictions).is_file():
        raise InputError(f"{predictions} does not exist. Give the file of predictions.")
    if audio_root and not Path(audio_root).is_dir():
        raise InputError(f"{audio_root} is not a folder. Give the folder that holds the audio.")
    settings = settings or ModelSettings()
    settings = settings.replace(profile=settings.profile or str(UPSTREAM_PROFILE))
    roots: Sequence[Path] = [Path(audio_root)] if audio_root else []
    benchmark, chosen = _editing_items(metadata), parse_options(MmaeOptions, options or {})
    with Cache() as cache:
        store = ReplyStore(
            cache, Path(output), reuse=as_paths(reuse), fresh=fresh, upgrader=ReplyUpgrader()
        )
        runner = Runner(load_model(judge, settings), cache, pace, raises=False, store=store)
        return score_as_upstream(
            benchmark, Path(predictions), Path(output), runner, chosen, roots, rows
        )


def calibrate_judge(
    benchmark: StrPath | Benchmark,
    judge: str,
    output: StrPath,
    *,
    settings: ModelSettings | None = None,
    pace: Pace | None = None,
    options: Mapping[str, JsonValue] | None = None,
    reuse: StrPath | Sequence[StrPath] | None = None,
    fresh: bool = False,
) -> Calibration:
    """Have a judge score `target`, `identity` and `noise` on the procedural items.

    A model also answers their rubrics without the audio. `output` gets the runs, and
    `calibration.json`. `reuse` names other calibrations.
    """
    whole = _editing_items(benchmark)
    known = replace(whole, items=tuple(i for i in whole.items if TARGET in (i.references or {})))
    if not known.items:
        raise InputError(
            f"{whole.name} has no procedural items, and only for those are the right verdicts "
            "known. `earmark init mmae` writes a manifest that builds some."
        )
    trials = {editor: (editor, options) for editor in TRUTHS}
    if judge != SIGNAL:
        trials[NO_AUDIO] = "identity", {**(options or {}), "no_audio": True}
    with OutputFolder(Path(output), "calibration").claimed() as folder:
        runs = {
            name: evaluate_model(
                known,
                editor,
                folder / name,
                judge=judge,
                judge_settings=settings,
                pace=pace,
                options=own_options,
                reuse=[o / name for o in as_paths(reuse) if name in TRUTHS or (o / name).is_dir()],
                fresh=fresh,
            )
            for name, (editor, own_options) in trials.items()
        }
        calibration = calibration_of(known, judge, runs)
        content = calibration.model_dump(mode="json")
        content["agreements"] = [
            {"of": each.of, "rubrics": each.rubrics, **each.rate._asdict()}
            for each in calibration.agreements
        ]
        if guessed := calibration.without_audio:
            content["without_audio"] = {
                "rubrics": guessed.rubrics,
                "chance": guessed.chance,
                **guessed.rate._asdict(),
            }
        write_json(folder / "calibration.json", content)
    return calibration


def reword_rubrics(
    benchmark: StrPath,
    model: str,
    *,
    settings: ModelSettings | None = None,
    pace: Pace | None = None,
    fresh: bool = False,
) -> Reworded:
    """Have a text model rewrite a benchmark's rubrics in one style, after people edited them."""
    folder = benchmark_folder(_editing_items(benchmark).root)
    if not folder.is_finished:
        raise InputError(f"{benchmark} is published metadata. Run `earmark import` on it first.")
    writer = load_model(model, settings)
    writer.check_ready()
    with Cache() as cache:
        store = ReplyStore(cache, folder.path, fresh=fresh, rechecks=False)
        return reword(folder, Runner(writer, cache, pace, raises=False, store=store))


def _editing_items(source: StrPath | Benchmark) -> Benchmark:
    benchmark = open_counted(source)
    if not benchmark.items or any(item.kind != "edit" for item in benchmark.items):
        raise InputError(f"{benchmark.name} is not a benchmark of edits. Give one like MMAE.")
    return benchmark
