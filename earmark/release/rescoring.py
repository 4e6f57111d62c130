"""Work out how a new version changes the scores of a saved run. No model is called."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.withholding import has_answer, own_ids
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import load_protocol
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.scoring.population import Population
from earmark.evaluate.scoring.results import Result, Trial
from earmark.evaluate.scoring.samples import sampled_metrics, sampled_trials
from earmark.release.diffing import Versions

TrialKey = tuple[str, str]
#: A metric's name, its scorer, and its task or "all".
ScoreKey = tuple[str, str, str]

_JUDGED_BY = frozenset(
    {"answer", "other_answers", "tolerance", "thinking", "cue", "rubrics", "references"}
)


class ScoreChange(Record):
    name: str
    scorer: str
    task: str
    #: The score on all items of the old version.
    before: float | None
    #: The old and new scores on the items whose replies are still valid. Only corrected answers
    #: make them differ.
    kept_before: float | None
    kept_after: float | None


class RunChange(Record):
    run: str
    model: str
    kept: int
    #: New items, and those whose question, options or audio have changed.
    ask_again: tuple[str, ...]
    #: Items whose replies are still valid, but whose judge's scores are not.
    judge_again: tuple[str, ...]
    scores: tuple[ScoreChange, ...]


class _VersionTrials:
    """The trials of one version, with the settings of the run."""

    def __init__(self, benchmark: Benchmark, run: Run, cache: Cache, workers: Workers) -> None:
        benchmark = benchmark.only_split(run.header.split)
        playback = Playback(benchmark, cache, workers, listens=False)
        self._protocol = load_protocol(benchmark, run.header.options)
        self.trials: dict[TrialKey, Trial] = {
            (item.id, trial.variant): trial
            for item in self._protocol.benchmark.items
            for trial in sampled_trials(self._protocol.trials(item, playback), run.header.samples)
        }

    def scores(
        self, lines: Mapping[TrialKey, ReplyLine], ids: set[str] | None = None
    ) -> dict[ScoreKey, float]:
        graded = [
            self._graded(trial, lines.get(key))
            for key, trial in self.trials.items()
            if has_answer(trial.item)
        ]
        results = [r for r in Population(graded).scored if ids is None or r.item.id in ids]
        # Some protocols cannot compute metrics without calling their judge, so we average the saved
        # judge scores.
        judged = defaultdict(list)
        for result in results:
            for name, score in result.further_scores.items():
                judged[name, "strict", "all"].append(score)
        return {key: fmean(scores) for key, scores in judged.items()} | {
            (metric.name, metric.scorer, str(metric.slice.get("task", "all"))): metric.value
            for metric in sampled_metrics(results, self._protocol.metrics)
            if metric.slice.keys() <= {"task"}
        }

    def _graded(self, trial: Trial, line: ReplyLine | None) -> Result:
        result = self._protocol.grade(trial, line.reply if line else None)
        if line and line.judged:
            return replace(result, further_scores=line.judged)
        return result


def run_change(versions: Versions, run: Run, cache: Cache, workers: Workers) -> RunChange:
    old, new = (_VersionTrials(side, run, cache, workers) for side in (versions.old, versions.new))
    saved = [line for line in run.replies() if not line.control]
    own = own_ids((line.id for line in saved), versions.old.items)
    lines = {(own.get(line.id, line.id), line.variant or ""): line for line in saved}
    lines = {
        k: v for k, v in lines.items() if k in old.trials and not v.is_stale_for(old.trials[k])
    }
    if not lines:
        raise InputError(
            f"{run.path} ({run.header.describe()}) has no reply to the first benchmark. The first "
            "benchmark must be the version that the run used."
        )
    ask_again = dict.fromkeys(
        key[0]
        for key, trial in new.trials.items()
        if key not in lines
        or (reply := lines[key].reply) is None
        or reply.error is not None
        or not _asks_the_same(versions, old.trials[key], trial)
    )
    judge_again = dict.fromkeys(
        key[0]
        for key, trial in new.trials.items()
        if key[0] not in ask_again
        and lines[key].judged
        and _JUDGED_BY.intersection(versions.changed_fields(old.trials[key].item, trial.item))
    )
    kept = {id_ for id_, _ in new.trials} - ask_again.keys() - judge_again.keys()
    columns = old.scores(lines), old.scores(lines, kept), new.scores(lines, kept)
    return RunChange(
        run=str(run.path),
        model=run.header.model,
        kept=len(kept),
        ask_again=tuple(ask_again),
        judge_again=tuple(judge_again),
        scores=tuple(_changes(columns)),
    )


def _asks_the_same(versions: Versions, old: Trial, new: Trial) -> bool:
    before, after = ([p for p in t.prompt.parts if isinstance(p, str)] for t in (old, new))
    return before == after and versions.sound_alike(old.clips, new.clips)


def _changes(columns: Sequence[Mapping[ScoreKey, float]]) -> list[ScoreChange]:
    keys = dict.fromkeys(key for column in columns for key in column)
    has_one_task = len({task for _, _, task in keys}) <= 2
    return [
        ScoreChange(
            name=key[0],
            scorer=key[1],
            task=key[2],
            before=columns[0].get(key),
            kept_before=columns[1].get(key),
            kept_after=columns[2].get(key),
        )
        for key in sorted(keys, key=lambda key: key[2] != "all")
        if key[2] == "all" or not has_one_task
    ]
