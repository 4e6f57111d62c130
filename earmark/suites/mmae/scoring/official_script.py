"""Scoring as MMAE's own script does: its inputs and its three files, without a run folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.header import tool_versions
from earmark.core.errors import InputError, counted
from earmark.core.storage.files import write_json
from earmark.evaluate.runs.edited_clips import read_edits
from earmark.evaluate.runs.predictions import Predictions
from earmark.evaluate.scoring.results import Trial
from earmark.models.judge import judge_notes
from earmark.models.prompt import Prompt
from earmark.models.runner import Runner
from earmark.suites.mmae.scoring.official_files import write_upstream_files
from earmark.suites.mmae.scoring.options import MmaeOptions
from earmark.suites.mmae.scoring.protocol import MmaeProtocol

UPSTREAM_PROFILE = Path(__file__).with_name("upstream_profile.yaml")
JUDGE_RECORD = "judge.json"


@dataclass(frozen=True)
class UpstreamScores:
    #: `samples`, `instruction_following`, `consistency` and `exact_match`.
    overall: Mapping[str, float | None]
    notes: Sequence[str]
    #: Whether every item had a usable clip, and every rubric a verdict.
    is_complete: bool


def score_as_upstream(
    benchmark: Benchmark,
    predictions: Path,
    output: Path,
    judge: Runner,
    options: MmaeOptions,
    roots: Sequence[Path] = (),
    rows: slice = slice(None),
) -> UpstreamScores:
    """Score those `rows` of the metadata. Relative paths are tried under `roots` first."""

    def locate(clip: Clip) -> Path:
        folders = (*roots, benchmark.root, predictions.parent, Path())
        published = (folder / (clip.published_path or clip.path) for folder in folders)
        own = benchmark.audio_path(clip)
        return own if clip.sha256 else next((p.absolute() for p in published if p.is_file()), own)

    protocol = MmaeProtocol(benchmark, options, locate)
    wanted = {item.id for item in benchmark.items[rows]}
    items = tuple(item for item in protocol.benchmark.items if item.id in wanted)
    if not items:
        raise InputError(f"That selects none of the metadata's {len(benchmark.items):,} samples.")
    protocol.benchmark = replace(benchmark, items=items)
    lines, notes = read_edits(predictions, roots)
    trials = [Trial(item, Prompt((), is_edit=True), None) for item in items]
    matched, remarks = Predictions(predictions.name, predictions, lines).match(trials)
    record = protocol.prepare_judging(judge.model)
    judge.model.check_ready()
    output.mkdir(parents=True, exist_ok=True)

    replies = [line.reply if line else None for line in matched]
    results = protocol.judge(list(map(protocol.grade, trials, replies)), judge)
    overall = write_upstream_files(output, list(protocol.samples.values()))
    notes += [*remarks, *(reply.error for reply in replies if reply and reply.error)]
    failures = Counter(result.judge_error for result in results if result.judge_error)
    notes += [
        f"The judge failed on {counted(n, 'item')}: {why}" for why, n in failures.most_common(3)
    ]
    notes += judge_notes(judge)
    notes += protocol.notes(results)
    about = {
        "format_version": 1,
        "judge": judge.model.spec,
        "base_urls": judge.model.settings.base_urls,
        "pin": judge.model.pin(),
        **record,
        "options": options.model_dump(mode="json", exclude_none=True),
        "tools": tool_versions(),
        "notes": notes,
    }
    write_json(output / JUDGE_RECORD, about)
    return UpstreamScores(overall, notes, not failures and all(r and r.audio for r in replies))
