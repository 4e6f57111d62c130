"""A run from start to end: trials, replies, grades, scores, report."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, starmap
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.header import tool_versions
from earmark.benchmark.withholding import has_answer
from earmark.core.cache import Cache
from earmark.core.errors import InputError, counted
from earmark.core.files import write_json, write_lines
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
from earmark.evaluate.prompt_file import PromptFile, example_trials
from earmark.evaluate.reading.model_reader import read_by_model, reader_metrics, reader_notes
from earmark.evaluate.results import Result, Trial
from earmark.evaluate.resuming import (
    StoredReplies,
    accept_judges_replies,
    checked_runs,
    gather_replies,
)
from earmark.evaluate.run_folder import Pins, ReplyLine, Run, RunFolder, RunHeader
from earmark.evaluate.run_page import run_page
from earmark.evaluate.run_tables import sheet_row, unscored_row
from earmark.evaluate.scope import missing_audio_notes, scope_of
from earmark.evaluate.set_aside import keep_only
from earmark.evaluate.usage import Prices, Usage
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
    controls: str | Sequence[str] = ()
    judge: Model | None = None
    pace: Pace = field(default_factory=Pace)
    #: Minutes of audio to embed in the report. The report links to the other clips.
    embed_minutes: float = EMBED_MINUTES
    #: Other runs whose replies may be used, although the model is not pinned.
    reuse: Sequence[Path] = ()
    #: Whether to ask for every reply again.
    fresh: bool = False
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    limit: int | None = None
    prompt: PromptFile | None = None
    #: It reads the replies in which the strict scorer finds no choice.
    reader: Model | None = None
    prices: Prices | None = None
    #: The options with which the benchmark's file was read. The run only records them.
    layout_options: Mapping[str, JsonValue] = field(default_factory=dict)
    #: What the reader must know about items that were left out before the run.
    notes: Sequence[str] = ()

    def as_asked_in(self, earlier: RunHeader) -> Self:
        """These options, completed by those with which an earlier run was asked."""
        return replace(
            self,
            split=self.split or earlier.split,
            filters=self.filters or earlier.filters,
            limit=self.limit or earlier.limit,
            controls=self.controls or earlier.controls,
            prompt=earlier.prompt,
            layout_options=earlier.layout_options,
        )


class _Graders(NamedTuple):
    """The models that take part in scoring."""

    judge: Runner | None
    reader: Runner | None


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
        self._scope = scope_of(
            benchmark,
            split=options.split,
            filters=options.filters,
            limit=options.limit,
            options=options.protocol_options,
            prompt=options.prompt,
        )
        self._protocol = self._scope.protocol
        self._benchmark = self._protocol.benchmark
        self._controls = checked_controls(options.controls)
        if options.reader and not any(item.choices for item in self._benchmark):
            raise InputError(f"{benchmark.name} has no options to read. Leave out --reader.")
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
        return estimate_run(trials, runner).replace(hints=[*self._notes(model), *stored.hints])

    def hear(self, model: Model, long_clip_s: float | None = None) -> list[ProbeResult]:
        """The probes of the hearing test that this benchmark relies on."""
        _, trials = self._for_model(model)
        return run_hearing_test(model, self._options.pace, trials, long_clip_s)

    def ask(self, model: Model, hearing_test: bool = False) -> Run:
        playback, trials = self._for_model(model)
        header = self._header(model.spec, asked=True).replace(settings=model.settings.recorded())
        self._folder.check_writable(header)
        for needed in filter(None, [model, self._options.judge, self._options.reader]):
            needed.check_ready()
        if hearing_test:
            header = header.replace(hearing=run_hearing_test(model, self._options.pace, trials))
            for warning in filter(None, (each.warning() for each in header.hearing)):
                _log.warning("%s Press Ctrl-C to stop the run.", warning)
        with self._folder.claimed(header):
            return self._ask_and_score(model, header, trials, playback)

    def score(self, predictions: Predictions) -> Run:
        trials = self._trials(Playback(self._benchmark, self._cache, self._workers, listens=False))
        lines, notes = predictions.match(trials, self._protocol.REPLY_COLUMN)
        hearing = predictions.header.hearing if predictions.header else ()
        header = self._header(predictions.name, asked=False).replace(
            notes=[*self._options.notes, *self._scope.notes, *notes], hearing=hearing
        )
        if self._options.reader:
            self._options.reader.check_ready()
        if self._options.judge:
            self._options.judge.check_ready()
            if any(trial.prompt.is_edit for trial in trials):  # The judge hears the input clips.
                check_audio_unchanged(self._benchmark, self._cache)
        with self._folder.claimed(header):
            graders = self._graders(self._store())
            self._folder.begin(header, self._pins(None))
            found = (line.reply if line else None for line in lines)
            replies = [reply and self._folder.keep_audio(reply, self._cache) for reply in found]
            requests = [line.request if line else None for line in lines]
            return self._finish(header, trials, replies, requests, graders)

    def _ask_and_score(
        self, model: Model, header: RunHeader, trials: Sequence[Trial], playback: Playback
    ) -> Run:
        folder, fresh, store = self._folder, self._options.fresh, self._store()
        runner = Runner(
            model, self._cache, self._options.pace, raises=False, store=store, logs=False
        )
        stored, graders = self._gather(trials, runner), self._graders(store)
        for hint in stored.hints:
            _log.warning("%s Press Ctrl-C to stop the run.", hint)
        had_replies, notes = bool(folder.answered_lines()), self._notes(model)

        def begin() -> None:
            if not model.IS_FREE and (copy := keep_only(folder, stored.still_valid, fresh)):
                notes.append(_set_aside_note(copy.relative_to(folder.path), fresh))
            if fresh and model.pin():
                # Otherwise, resuming this run would take the old replies from the cache.
                store.unshare(set(stored.requests) - runner.fetched)
            store.begin()
            folder.begin(header, self._pins(model))
            if header.prompt:
                write_lines(folder.prompts_path, map(_prompt_line, trials))

        replies = ask_all(trials, runner, playback, folder, begin)
        if runner.stop_reason:
            notes.append(f"The run stopped early, and resumes if run again: {runner.stop_reason}")
        notes += [*stored.notes, *stored.hints, *runner.omission_notes()]
        if had_replies and all(reply.error is not None for reply in replies):
            return self._unwritten_run(header.replace(notes=notes), trials, replies)
        return self._finish(header.replace(notes=notes), trials, replies, stored.requests, graders)

    def _notes(self, model: Model) -> list[str]:
        """What is known before the first request."""
        missing = missing_audio_notes(self._benchmark) if model.HEARS_AUDIO else ()
        return [*self._options.notes, *self._scope.notes, *missing]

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

    def _graders(self, store: ReplyStore) -> _Graders:
        """Call it before the folder's header is replaced."""

        def runner_of(model: Model | None) -> Runner | None:
            if model is None:
                return None
            runner = Runner(model, self._cache, self._options.pace, raises=False, store=store)
            accept_judges_replies(runner, self._folder, self._reused_runs)
            return runner

        return _Graders(runner_of(self._options.judge), runner_of(self._options.reader))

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
        trials += list(control_trials(self._controls, trials, self._protocol, playback))
        if (prompt := self._options.prompt) is None:
            return trials
        if prompt.examples is None:
            return prompt.applied(trials, {})
        examples = example_trials(prompt.examples, self._scope.whole, self._protocol, playback)
        return prompt.applied(trials, examples)

    def _header(self, model: str, asked: bool) -> RunHeader:
        options = self._options
        return RunHeader(
            benchmark=self._benchmark.name,
            protocol=self._benchmark.header.protocol,
            model=model,
            asked=asked,
            split=options.split,
            filters={name: tuple(values) for name, values in options.filters.items()},
            limit=options.limit,
            prompt=options.prompt,
            layout_options=dict(options.layout_options),
            reader=options.reader.spec if options.reader else None,
            reader_settings=options.reader.settings.recorded() if options.reader else {},
            judge=options.judge.spec if options.judge else None,
            judging=self._judging,
            options=self._scope.options,
            controls=self._controls,
            tools=tool_versions(),
        )

    def _finish(
        self,
        header: RunHeader,
        trials: Sequence[Trial],
        replies: Sequence[Reply | None],
        requests: Sequence[str | None],
        graders: _Graders,
    ) -> Run:
        protocol, folder = self._protocol, self._folder
        asked = list(zip(trials, replies, requests, strict=True))
        with_answer = [each for each in asked if has_answer(each[0].item)]
        without_answer = [each for each in asked if not has_answer(each[0].item)]
        unscored = [_unscored(trial, reply) for trial, reply, _ in without_answer]
        graded = [protocol.grade(trial, reply) for trial, reply, _ in with_answer]
        ordinary: Sequence[Result] = [result for result in graded if not result.trial.control]
        notes = [warning for each in header.hearing if (warning := each.warning())]
        if judge := graders.judge:
            ordinary = protocol.judge(ordinary, judge)
            notes += judge_notes(judge)
        if reader := graders.reader:
            ordinary = read_by_model(ordinary, reader)
            notes += reader_notes(ordinary, reader.model.spec)
            notes += (note.replace("The judge", "The reader", 1) for note in judge_notes(reader))
        results = [*ordinary, *graded[len(ordinary) :]]
        effects = control_effects(results)
        curves = degradation_curves(ordinary)
        further_metrics = [metric for effect in effects for metric in effect.metrics]
        further_metrics += [metric for curve in curves for metric in curve.metrics]
        metrics = protocol.metrics(ordinary) if ordinary else ()
        if reader and ordinary:
            metrics = [*metrics, *reader_metrics(ordinary, protocol)]
        scores = Scores.of([*metrics, *further_metrics], [*results, *unscored])
        scores = scores.replace(usage=Usage.of(replies, requests, self._options.prices))
        if self._options.prices and not scores.usage:
            notes.append("No reply came with a count of its tokens, so the cost is unknown.")
        notes += [*_unscored_notes(unscored), *header.notes, *_caveats([*results, *unscored])]
        notes += protocol.notes(ordinary) if ordinary else ()
        notes += degradation_notes(ordinary, curves)
        rotates = all(protocol.rotates(item) for item in self._benchmark if item.choices)
        applied = [name for name in self._controls if name != "rotation" or not rotates]
        header = header.replace(notes=[*notes, *control_notes(applied, effects)])
        lines = chain(
            map(ReplyLine.scored, results, [request for _, _, request in with_answer]),
            starmap(ReplyLine.asked, without_answer),
        )
        write_records(folder.replies.path, map(folder.portable, lines))
        protocol.write_files(folder.path, ordinary)
        write_sheet(folder.sheet_path, chain(map(sheet_row, results), map(unscored_row, unscored)))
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


def _prompt_line(trial: Trial) -> str:
    line = {"id": trial.item.id, "variant": trial.variant or None, **trial.prompt.content()}
    return json.dumps(line, ensure_ascii=False)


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
