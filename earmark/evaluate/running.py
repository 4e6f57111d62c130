"""A run from start to end: trials, replies, grades, scores, report."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.header import tool_versions
from earmark.benchmark.withholding import has_answer
from earmark.core.cache import Cache
from earmark.core.errors import InputError, counted
from earmark.core.files import write_json
from earmark.core.jsonl import write_records
from earmark.core.parallel import Workers
from earmark.core.sheet_writing import write_sheet
from earmark.evaluate.asking import ask_all, check_audio_present, check_audio_unchanged, suited_to
from earmark.evaluate.control_effects import control_effects, control_notes
from earmark.evaluate.controls import checked_controls, control_trials
from earmark.evaluate.degradation import degradation_curves, degradation_notes, write_curves
from earmark.evaluate.estimate import RunEstimate, estimate_run
from earmark.evaluate.hearing_test import ProbeResult, run_hearing_test
from earmark.evaluate.metrics import Scores
from earmark.evaluate.playback import Playback
from earmark.evaluate.predictions import Predictions
from earmark.evaluate.protocol import load_protocol
from earmark.evaluate.results import Result, Trial
from earmark.evaluate.resuming import (
    StoredReplies,
    accept_judges_replies,
    checked_runs,
    gather_replies,
)
from earmark.evaluate.run_folder import Pins, ReplyLine, Run, RunFolder, RunHeader
from earmark.evaluate.run_page import run_page
from earmark.evaluate.set_aside import keep_only
from earmark.models.judge import judge_notes
from earmark.models.model import Model
from earmark.models.prompt import Reply
from earmark.models.reply_store import ReplyStore, check_flags
from earmark.models.runner import Pace, Runner
from earmark.report.page import EMBED_MINUTES, write_page

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    split: str | None = None
    protocol_options: Mapping[str, JsonValue] = field(default_factory=dict)
    controls: Sequence[str] = ()
    judge: Model | None = None
    pace: Pace = field(default_factory=Pace)
    #: Minutes of audio to embed in the report. The report links to the other clips.
    embed_minutes: float = EMBED_MINUTES
    #: Other runs whose replies may be used, although the model is not pinned.
    reuse: Sequence[Path] = ()
    #: Whether to ask for every reply again.
    fresh: bool = False


class Evaluation:
    """One benchmark being scored into one folder."""

    def __init__(
        self,
        benchmark: Benchmark,
        folder: RunFolder,
        options: RunOptions,
        cache: Cache,
        workers: Workers,
    ) -> None:
        self._folder = folder
        self._options = options
        self._cache = cache
        self._workers = workers
        self._protocol = load_protocol(
            benchmark.only_split(options.split), options.protocol_options
        )
        self._benchmark = self._protocol.benchmark
        self._controls = checked_controls(options.controls)
        if not self._benchmark.items:
            raise InputError(f"{benchmark.name} has no items.")
        if options.judge and not self._protocol.HAS_JUDGE:
            raise InputError(f"{benchmark.name} has nothing to judge. Leave out --judge.")
        check_flags(options.reuse, options.fresh)
        self._reused_runs = checked_runs(options.reuse)
        self._judging: dict[str, JsonValue] = {}
        if judge := options.judge:
            self._judging = {**judge.settings.recorded(), **self._protocol.prepare_judging(judge)}

    def estimate(self, model: Model) -> RunEstimate:
        _, trials = self._for_model(model)
        runner = Runner(model, self._cache, store=self._store(), logs=False)
        stored = self._gather(trials, runner)
        return estimate_run(trials, runner).replace(hints=stored.hints)

    def hear(self, model: Model, long_clip_s: float | None = None) -> list[ProbeResult]:
        """The probes of the hearing test that this benchmark relies on."""
        _, trials = self._for_model(model)
        return run_hearing_test(model, self._options.pace, trials, long_clip_s)

    def ask(self, model: Model, hearing_test: bool = False) -> Run:
        playback, trials = self._for_model(model)
        header = self._header(model.spec, asked=True).replace(settings=model.settings.recorded())
        self._folder.check_writable(header)
        for needed in filter(None, [model, self._options.judge]):
            needed.check_ready()
        if hearing_test:
            header = header.replace(hearing=run_hearing_test(model, self._options.pace, trials))
            for warning in filter(None, (each.warning() for each in header.hearing)):
                _log.warning("%s Press Ctrl-C to stop the run.", warning)
        with self._folder.claimed(header):
            return self._ask_and_score(model, header, trials, playback)

    def score(self, predictions: Predictions) -> Run:
        trials = self._trials(Playback(self._benchmark, self._cache, self._workers, listens=False))
        lines, notes = predictions.match(trials)
        hearing = predictions.header.hearing if predictions.header else ()
        header = self._header(predictions.name, asked=False).replace(notes=notes, hearing=hearing)
        if self._options.judge:
            self._options.judge.check_ready()
            if any(trial.prompt.is_edit for trial in trials):  # The judge hears the input clips.
                check_audio_unchanged(self._benchmark, self._cache)
        with self._folder.claimed(header):
            judge = self._judge(self._store())
            self._folder.begin(header, self._pins(None))
            found = (line.reply if line else None for line in lines)
            replies = [reply and self._folder.keep_audio(reply, self._cache) for reply in found]
            requests = [line.request if line else None for line in lines]
            return self._finish(header, trials, replies, requests, judge)

    def _ask_and_score(
        self, model: Model, header: RunHeader, trials: Sequence[Trial], playback: Playback
    ) -> Run:
        folder, fresh, store = self._folder, self._options.fresh, self._store()
        runner = Runner(
            model, self._cache, self._options.pace, raises=False, store=store, logs=False
        )
        stored, judge = self._gather(trials, runner), self._judge(store)
        for hint in stored.hints:
            _log.warning("%s Press Ctrl-C to stop the run.", hint)
        had_replies, notes = bool(folder.answered_lines()), list[str]()

        def begin() -> None:
            if not model.IS_FREE and (copy := keep_only(folder, stored.still_valid, fresh)):
                notes.append(_set_aside_note(copy.relative_to(folder.path), fresh))
            if fresh and model.pin():
                # Otherwise, resuming this run would take the old replies from the cache.
                store.unshare(set(stored.requests) - runner.fetched)
            store.begin()
            folder.begin(header, self._pins(model))

        replies = ask_all(trials, runner, playback, folder, begin)
        if runner.stop_reason:
            notes.append(f"The run stopped early, and resumes if run again: {runner.stop_reason}")
        notes += [*stored.notes, *stored.hints, *runner.omission_notes()]
        if had_replies and all(reply.error is not None for reply in replies):
            return self._unwritten_run(header.replace(notes=notes), trials, replies)
        return self._finish(header.replace(notes=notes), trials, replies, stored.requests, judge)

    def _unwritten_run(
        self, header: RunHeader, trials: Sequence[Trial], replies: Sequence[Reply]
    ) -> Run:
        """Report that every request failed, and leave the earlier run in its folder."""
        results = list(map(_unscored, trials, replies))
        kept = f"No reply came, so the earlier run in {self._folder.path} was left as it was."
        errors = Counter(reply.error for reply in replies).most_common(3)
        reasons = [f"{counted(count, 'request')} failed: {error}" for error, count in errors]
        header = header.replace(notes=[kept, *header.notes, *reasons])
        return Run(self._folder.path, header, Scores.of([], results))

    def _store(self) -> ReplyStore:
        options = self._options
        return ReplyStore(self._cache, self._folder.path, reuse=options.reuse, fresh=options.fresh)

    def _judge(self, store: ReplyStore) -> Runner | None:
        """Return the judge's runner. Call it before the folder's header is replaced."""
        if (judge := self._options.judge) is None:
            return None
        runner = Runner(judge, self._cache, self._options.pace, raises=False, store=store)
        accept_judges_replies(runner, self._folder, self._reused_runs)
        return runner

    def _gather(self, trials: Sequence[Trial], runner: Runner) -> StoredReplies:
        prompts = [trial.prompt for trial in trials]
        return gather_replies(prompts, runner, self._folder, self._reused_runs, self._options.fresh)

    def _pins(self, model: Model | None) -> Pins:
        judge = self._options.judge
        return Pins(model=model.pin() if model else None, judge=judge.pin() if judge else None)

    def _for_model(self, model: Model) -> tuple[Playback, list[Trial]]:
        if model.HEARS_AUDIO:
            self._benchmark.fetch_audio(c for item in self._benchmark.items for c in item.audio)
            check_audio_unchanged(self._benchmark, self._cache)
        playback = Playback(self._benchmark, self._cache, self._workers, model.HEARS_AUDIO)
        trials = suited_to(model, self._trials(playback), playback)
        if model.HEARS_AUDIO:
            check_audio_present(trials, playback)
        return playback, trials

    def _trials(self, playback: Playback) -> list[Trial]:
        """The protocol's trials, followed by those of the controls."""
        items = self._benchmark.items
        trials = [trial for item in items for trial in self._protocol.trials(item, playback)]
        return [*trials, *control_trials(self._controls, trials, self._protocol, playback)]

    def _header(self, model: str, asked: bool) -> RunHeader:
        options = self._options
        return RunHeader(
            benchmark=self._benchmark.name,
            protocol=self._benchmark.header.protocol,
            model=model,
            asked=asked,
            split=options.split,
            judge=options.judge.spec if options.judge else None,
            judging=self._judging,
            options=self._protocol.options.model_dump(mode="json", exclude_defaults=True),
            controls=self._controls,
            tools=tool_versions(),
        )

    def _finish(
        self,
        header: RunHeader,
        trials: Sequence[Trial],
        replies: Sequence[Reply | None],
        requests: Sequence[str | None],
        judge: Runner | None,
    ) -> Run:
        protocol, folder = self._protocol, self._folder
        asked = list(zip(trials, replies, requests, strict=True))
        with_answer = [each for each in asked if has_answer(each[0].item)]
        without_answer = [each for each in asked if not has_answer(each[0].item)]
        unscored = [_unscored(trial, reply) for trial, reply, _ in without_answer]
        graded = [protocol.grade(trial, reply) for trial, reply, _ in with_answer]
        ordinary: Sequence[Result] = [result for result in graded if not result.trial.control]
        notes = [warning for each in header.hearing if (warning := each.warning())]
        if judge:
            ordinary = protocol.judge(ordinary, judge)
            notes += judge_notes(judge)
        results = [*ordinary, *graded[len(ordinary) :]]
        effects = control_effects(results)
        curves = degradation_curves(ordinary)
        further_metrics = [metric for effect in effects for metric in effect.metrics]
        further_metrics += [metric for curve in curves for metric in curve.metrics]
        metrics = protocol.metrics(ordinary) if ordinary else ()
        scores = Scores.of([*metrics, *further_metrics], [*results, *unscored])
        notes += [*_unscored_notes(unscored), *header.notes, *_caveats([*results, *unscored])]
        notes += protocol.notes(ordinary) if ordinary else ()
        notes += degradation_notes(ordinary, curves)
        applied = [name for name in self._controls if name != "rotation" or not protocol.ROTATES]
        header = header.replace(notes=[*notes, *control_notes(applied, effects)])
        lines = list(map(ReplyLine.scored, results, [request for _, _, request in with_answer]))
        lines += starmap(ReplyLine.asked, without_answer)
        write_records(folder.replies.path, map(folder.portable, lines))
        protocol.write_files(folder.path, ordinary)
        write_sheet(folder.sheet_path, map(_sheet_row, [*results, *unscored], lines))
        write_curves(folder.path, curves)
        folder.write_header(header)
        page = run_page(
            header,
            scores,
            results,
            effects,
            curves,
            protocol,
            folder.path,
            self._cache,
            self._workers,
        )
        write_page(
            folder.report_path, page, self._cache, self._workers, self._options.embed_minutes
        )
        write_json(folder.scores_path, scores.model_dump(mode="json", exclude_none=True))
        return Run(folder.path, header, scores)


def _set_aside_note(copy: Path, fresh: bool) -> str:
    if fresh:
        return f"The earlier replies were set aside in the subfolder {copy}."
    return (
        "Some earlier replies came from another model, other settings or other questions. They "
        f"were set aside in the subfolder {copy}, and come back if you run their command again."
    )


def _unscored(trial: Trial, reply: Reply | None) -> Result:
    if reply is None:
        return Result(trial, reply, "missing")
    return Result(trial, reply, "answered" if reply.error is None else "failed")


def _unscored_notes(unscored: Sequence[Result]) -> Iterator[str]:
    if ids := sorted({result.item.id for result in unscored}):
        yield (
            f"Not scored, because the answer is withheld or missing: {counted(len(ids), 'item')}, "
            f"such as '{ids[0]}'. The replies are saved. Anyone who has the answers can score "
            "this run folder with `earmark score`."
        )


def _sheet_row(result: Result, line: ReplyLine) -> dict[str, str | float | None]:
    reply = result.reply or Reply()
    return {
        "id": result.item.id,
        "variant": result.trial.variant,
        "task": result.item.task,
        "outcome": result.outcome,
        "score": line.score,
        "official_score": result.official_score,
        "key": result.trial.answer,
        "parsed": result.parsed,
        "reply": f"audio/{Path(reply.audio).name}" if reply.audio else reply.text,
        "error": reply.error,
        **result.judged,
    }


def _caveats(results: Sequence[Result]) -> Iterator[str]:
    replies = [result.reply for result in results if result.reply]
    for reason, count in Counter(reply.error for reply in replies if reply.error).most_common(3):
        yield f"{counted(count, 'request')} failed and scored 0: {reason}"
    if missing := [result.item.id for result in results if result.outcome == "missing"]:
        yield f"{counted(len(missing), 'prediction')} missing and scored 0, such as '{missing[0]}'."
    for failure, count in Counter(r.judge_error for r in results if r.judge_error).most_common(3):
        yield f"The judge failed on {counted(count, 'reply', 'replies')}: {failure}"
    changes = Counter(
        change for reply in replies for sent in reply.sent or () for change in sent.changes
    )
    for change, count in changes.items():
        yield f"{counted(count, 'clip')} reached the model {change}."
