"""A run up to its replies: making the trials, and asking a model or reading predictions."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache as once

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.header import tool_versions
from earmark.core.errors import InputError, counted
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.estimate import RunEstimate, estimate_run
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.prompt_file import example_trials
from earmark.evaluate.asking.scope import missing_audio_notes, scope_of
from earmark.evaluate.asking.sending import (
    ask_all,
    check_audio_present,
    check_audio_unchanged,
    check_stored,
    request_of,
    suited_to,
)
from earmark.evaluate.runs.folder import Pins, Run, RunFolder, RunHeader
from earmark.evaluate.runs.options import RunOptions
from earmark.evaluate.runs.predictions import Predictions
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.runs.resuming import Survey
from earmark.evaluate.scoring.grading import Graders, Scoring, unscored_result
from earmark.evaluate.scoring.metrics import Scores
from earmark.evaluate.scoring.own_metrics import check_names
from earmark.evaluate.scoring.results import Trial
from earmark.evaluate.scoring.samples import sampled_trials
from earmark.evaluate.studies.controls import control_trials
from earmark.evaluate.studies.hearing_test import ProbeResult, run_hearing_test
from earmark.models.model import MissingKeyError, Model
from earmark.models.prompt import Reply
from earmark.models.replies.recheck import ModelChangedError
from earmark.models.replies.store import ReplyStore, Upgrader, keep_audio
from earmark.models.runner import Runner

_log = logging.getLogger(__name__)


class Evaluation:
    """One benchmark being scored into one folder."""

    def __init__(
        self,
        benchmark: Benchmark,
        folder: RunFolder,
        options: RunOptions,
        cache: Cache,
        workers: Workers,
        upgrader: Upgrader | None = None,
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
            sampled_before=options.sampled_before,
        )
        check_names(options.metrics, benchmark.suite)
        self._protocol = self._scope.protocol
        self._benchmark = self._protocol.benchmark
        self._scoring = Scoring(self._protocol, folder, options, cache, workers)
        if options.reader and not any(item.kind == "choice" for item in self._benchmark):
            raise InputError(f"{benchmark.name} has no options to read. Leave out --reader.")
        if options.judge and not self._protocol.HAS_JUDGE:
            raise InputError(f"{benchmark.name} has nothing to judge. Leave out --judge.")
        self._store = ReplyStore(
            cache, folder.path, reuse=options.reuse, fresh=options.fresh, upgrader=upgrader
        )
        self._judging: dict[str, JsonValue] = {}
        if judge := options.judge:
            self._judging = {**judge.settings.recorded(), **self._protocol.prepare_judging(judge)}

    def estimate(self, model: Model) -> RunEstimate:
        _, trials = self._for_model(model)
        self._folder.check_writable(self._header(model.spec, asked=True))
        notes = self._notes(model)
        for needed in (model, *self._options.graders):
            try:
                needed.check_ready()
            except MissingKeyError as error:  # One estimates the cost before getting a key.
                notes.append(f"{needed.spec} has no API key yet. {error}")
        survey = self._survey(model, trials)
        hints = [*notes, *survey.hints()]
        return estimate_run(trials, survey.runner).replace(to_check=survey.most_checks, hints=hints)

    def hear(self, model: Model, long_clip_s: float | None = None) -> list[ProbeResult]:
        """The probes of the hearing test that this benchmark relies on."""
        _, trials = self._for_model(model)
        return run_hearing_test(model, self._options.pace, trials, long_clip_s)

    def ask(self, model: Model, hearing_test: bool = False) -> Run:
        playback, trials = self._for_model(model)
        header = self._header(model.spec, asked=True).replace(
            settings=model.settings.recorded(), identity=model.distinction()
        )
        self._folder.check_writable(header)
        for needed in (model, *self._options.graders):
            needed.check_ready()
        if hearing_test:
            header = header.replace(hearing=run_hearing_test(model, self._options.pace, trials))
            for warning in filter(None, (each.warning() for each in header.hearing)):
                _log.warning("%s Press Ctrl-C to stop the run.", warning)
        with self._folder.claimed(header):
            return self._ask_and_score(model, header, trials, playback)

    def score(self, predictions: Predictions) -> Run:
        trials = self._trials(Playback(self._benchmark, self._cache, self._workers, listens=False))
        lines, notes = predictions.match(
            trials, self._protocol.REPLY_COLUMN, self._scope.whole.items
        )
        earlier = predictions.header.metrics if predictions.header else {}
        for name in sorted(earlier.keys() - {each.name for each in self._options.metrics}):
            notes.append(f"The earlier run also had {name}. To compute it again, add --metric.")
        hearing = predictions.header.hearing if predictions.header else ()
        header = self._header(predictions.name, asked=False).replace(
            notes=[*self._options.notes, *self._scope.notes, *notes],
            hearing=hearing,
            identity=predictions.identity(),
        )
        for grader in self._options.graders:
            grader.check_ready()
        if self._options.judge and any(trial.prompt.is_edit for trial in trials):
            check_audio_unchanged(self._benchmark, self._cache)  # The judge hears the input clips.
        with self._folder.claimed(header):
            found = (line.reply if line else None for line in lines)
            requests = [line.request if line else None for line in lines]
            begin = self._beginning(header, None, trials, requests)
            replies = [r and keep_audio(r, self._folder.path, self._cache) for r in found]
            return self._scoring.finish(header, trials, replies, requests, self._graders(), begin)

    def _ask_and_score(
        self, model: Model, header: RunHeader, trials: Sequence[Trial], playback: Playback
    ) -> Run:
        folder, survey = self._folder, self._survey(model, trials)
        for hint in (hints := survey.hints()):
            _log.warning("%s Press Ctrl-C to stop the run.", hint)
        check_stored(trials, survey, self._protocol, playback)
        had_replies, set_aside = bool(folder.answered_lines()), survey.set_aside(folder)
        begin = self._beginning(header, model, trials, survey.keys)
        replies, notes = ask_all(trials, survey, playback, folder, begin), self._notes(model)
        if reason := survey.runner.stop_reason:
            notes.append(f"The run stopped early, and resumes if run again: {reason}")
        notes += [*survey.notes(), *hints, *survey.runner.notes()]
        if had_replies and all(reply.error is not None for reply in replies):
            return self._unwritten_run(header.replace(notes=notes), trials, replies)
        header = header.replace(notes=[*notes, *filter(None, [set_aside])])
        try:
            return self._scoring.finish(
                header, trials, replies, survey.keys, self._graders(), begin
            )
        except ModelChangedError as error:
            raise ModelChangedError(
                f"{error} To keep the replies of {model.spec}, and repeat only what comes after "
                "them, give this folder to `earmark score`."
            ) from None

    def _beginning(
        self,
        header: RunHeader,
        model: Model | None,
        trials: Sequence[Trial],
        requests: Sequence[str | None],
    ) -> Callable[[], None]:
        """Return what makes the folder this run's. An earlier run stays until that is called."""

        @once
        def begin() -> None:
            self._store.open()
            lines = map(ReplyLine.asked, trials, [None] * len(trials), requests)
            self._folder.begin(header, self._pins(model), lines)

        if not self._folder.has_begun:
            begin()
        return begin

    def _notes(self, model: Model) -> list[str]:
        """What is known before the first request."""
        missing = missing_audio_notes(self._benchmark) if model.HEARS_AUDIO else ()
        return [*self._options.notes, *self._scope.notes, *missing]

    def _unwritten_run(
        self, header: RunHeader, trials: Sequence[Trial], replies: Sequence[Reply]
    ) -> Run:
        """Report that every request failed, and leave the earlier run in its folder."""
        results = list(map(unscored_result, trials, replies))
        kept = f"No reply came, so the earlier run in {self._folder.path} was left as it was."
        errors = Counter(reply.error for reply in replies).most_common(3)
        reasons = [f"{counted(count, 'request')} failed: {error}" for error, count in errors]
        header = header.replace(notes=[kept, *header.notes, *reasons])
        return Run(self._folder.path, header, Scores.of([], results))

    def _runner(self, model: Model) -> Runner:
        return Runner(model, self._cache, self._options.pace, raises=False, store=self._store)

    def _graders(self) -> Graders:
        models = (self._options.judge, self._options.reader)
        return Graders(*(self._runner(model) if model else None for model in models))

    def _survey(self, model: Model, trials: Sequence[Trial]) -> Survey:
        return Survey.of(list(map(request_of, trials)), self._runner(model))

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
        trials += list(control_trials(self._options.controls, trials, self._protocol, playback))
        trials = list(sampled_trials(trials, self._options.samples or 1))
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
            controls=options.controls,
            name=options.name,
            samples=options.samples or 1,
            metrics={each.name: each.record for each in options.metrics},
            tools=tool_versions(),
        )
