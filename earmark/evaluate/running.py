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
from earmark.evaluate.asking import ask_all, check_audio_present, suited_to
from earmark.evaluate.control_effects import control_effects, control_notes
from earmark.evaluate.controls import checked_controls, control_trials
from earmark.evaluate.estimate import RunEstimate, estimate_run
from earmark.evaluate.hearing_test import ProbeResult, run_hearing_test
from earmark.evaluate.metrics import Scores
from earmark.evaluate.playback import Playback
from earmark.evaluate.predictions import Predictions
from earmark.evaluate.protocol import load_protocol
from earmark.evaluate.results import Result, Trial
from earmark.evaluate.run_folder import ReplyLine, Run, RunFolder, RunHeader
from earmark.evaluate.run_page import run_page
from earmark.models.model import Model
from earmark.models.prompt import Reply
from earmark.models.runner import Pace, Runner
from earmark.report.page import write_page

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    split: str | None = None
    protocol_options: Mapping[str, JsonValue] = field(default_factory=dict)
    controls: Sequence[str] = ()
    judge: Model | None = None
    pace: Pace = field(default_factory=Pace)
    #: Minutes of audio to embed in the report. The report links to the other clips.
    embed_minutes: float = 120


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
        self._judging: dict[str, JsonValue] = {}
        if judge := options.judge:
            settings = judge.settings.model_dump(mode="json", exclude_defaults=True)
            self._judging = {**settings, **self._protocol.prepare_judging(judge)}

    def estimate(self, model: Model) -> RunEstimate:
        _, trials = self._for_model(model)
        lines = self._folder.replies.read()
        paid = {line.request or "" for line in lines if line.reply and line.reply.error is None}
        return estimate_run(trials, Runner(model, self._cache), paid)

    def hear(self, model: Model, long_clip_s: float | None = None) -> list[ProbeResult]:
        """The probes of the hearing test that this benchmark relies on."""
        _, trials = self._for_model(model)
        return run_hearing_test(model, self._options.pace, trials, long_clip_s)

    def ask(self, model: Model, hearing_test: bool = False) -> Run:
        playback, trials = self._for_model(model)
        settings = model.settings.model_dump(mode="json", exclude_defaults=True)
        header = self._header(model.spec, asked=True).replace(settings=settings)
        self._folder.check_writable(header)
        for needed in filter(None, [model, self._options.judge]):
            needed.check_ready()
        if hearing_test:
            header = header.replace(hearing=run_hearing_test(model, self._options.pace, trials))
            for warning in filter(None, (each.warning() for each in header.hearing)):
                _log.warning("%s Press Ctrl-C to stop the run.", warning)
        runner = self._runner(model)
        with self._folder.claimed(header):
            replies = ask_all(trials, runner, playback, self._folder)
            requests = [runner.request_key(trial.prompt) for trial in trials]
            notes = []
            if runner.stop_reason:
                notes.append(
                    f"The run stopped early, and resumes if run again: {runner.stop_reason}"
                )
            if (reused := runner.counts["reused"]) and not model.IS_FREE:
                notes.append(
                    f"{reused:,} of {len(trials):,} replies were reused, not asked for again."
                )
            return self._finish(header.replace(notes=notes), trials, replies, requests)

    def score(self, predictions: Predictions) -> Run:
        trials = self._trials(Playback(self._benchmark, self._cache, self._workers, listens=False))
        lines, notes = predictions.match(trials)
        hearing = predictions.header.hearing if predictions.header else ()
        header = self._header(predictions.name, asked=False).replace(notes=notes, hearing=hearing)
        if self._options.judge:
            self._options.judge.check_ready()
        with self._folder.claimed(header):
            found = (line.reply if line else None for line in lines)
            replies = [reply and self._folder.keep_audio(reply, self._cache) for reply in found]
            return self._finish(
                header, trials, replies, [line.request if line else None for line in lines]
            )

    def _for_model(self, model: Model) -> tuple[Playback, list[Trial]]:
        if model.HEARS_AUDIO:
            self._benchmark.fetch_audio(c for item in self._benchmark.items for c in item.audio)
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

    def _runner(self, model: Model) -> Runner:
        """A runner that does not raise when it stops early, so that its replies are scored."""
        return Runner(model, self._cache, self._options.pace, raises=False)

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
    ) -> Run:
        protocol, folder = self._protocol, self._folder
        asked = list(zip(trials, replies, requests, strict=True))
        with_answer = [each for each in asked if has_answer(each[0].item)]
        without_answer = [each for each in asked if not has_answer(each[0].item)]
        unscored = [_unscored(trial, reply) for trial, reply, _ in without_answer]
        graded = [protocol.grade(trial, reply) for trial, reply, _ in with_answer]
        ordinary: Sequence[Result] = [result for result in graded if not result.trial.control]
        notes = [warning for each in header.hearing if (warning := each.warning())]
        if self._options.judge:
            ordinary = protocol.judge(ordinary, judge := self._runner(self._options.judge))
            notes += [f"The judge stopped early: {judge.stop_reason}"] if judge.stop_reason else []
        results = [*ordinary, *graded[len(ordinary) :]]
        effects = control_effects(results)
        control_metrics = [metric for effect in effects for metric in effect.metrics]
        metrics = protocol.metrics(ordinary) if ordinary else ()
        scores = Scores.of([*metrics, *control_metrics], [*results, *unscored])
        notes += [*_unscored_notes(unscored), *header.notes, *_caveats([*results, *unscored])]
        notes += protocol.notes(ordinary) if ordinary else ()
        applied = [name for name in self._controls if name != "rotation" or not protocol.ROTATES]
        header = header.replace(notes=[*notes, *control_notes(applied, effects)])
        lines = list(map(ReplyLine.scored, results, [request for _, _, request in with_answer]))
        lines += starmap(ReplyLine.asked, without_answer)
        write_records(folder.replies.path, map(folder.portable, lines))
        protocol.write_files(folder.path, ordinary)
        write_sheet(folder.sheet_path, map(_sheet_row, [*results, *unscored], lines))
        folder.write_header(header)
        page = run_page(header, scores, results, effects, protocol)
        write_page(
            folder.report_path, page, self._cache, self._workers, self._options.embed_minutes
        )
        write_json(folder.scores_path, scores.model_dump(mode="json", exclude_none=True))
        return Run(folder.path, header, scores)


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
