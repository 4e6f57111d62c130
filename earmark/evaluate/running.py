"""A run from start to end: trials, replies, grades, scores, report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.header import tool_versions
from earmark.core.cache import Cache
from earmark.core.errors import InputError, counted
from earmark.core.files import write_json
from earmark.core.jsonl import write_records
from earmark.core.parallel import Workers
from earmark.evaluate.asking import ask_all, check_audio_present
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


@dataclass(frozen=True)
class RunOptions:
    split: str | None = None
    protocol_options: Mapping[str, JsonValue] = field(default_factory=dict)
    judge: Model | None = None
    pace: Pace = field(default_factory=Pace)
    #: How much audio the report carries inside itself. It links to the rest.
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
        self._benchmark = benchmark.only_split(options.split)
        self._folder = folder
        self._options = options
        self._cache = cache
        self._workers = workers
        self._protocol = load_protocol(self._benchmark, options.protocol_options)
        if not self._benchmark.items:
            raise InputError(f"{benchmark.name} has no items.")
        if options.judge and not self._protocol.HAS_JUDGE:
            raise InputError(f"{benchmark.name} has nothing to judge. Leave out --judge.")

    def ask(self, model: Model) -> Run:
        playback = Playback(self._benchmark, self._cache, self._workers, model.HEARS_AUDIO)
        trials = self._trials(playback)
        if model.HEARS_AUDIO:
            check_audio_present(trials, playback)
        settings = model.settings.model_dump(mode="json", exclude_defaults=True)
        header = self._header(model.spec, asked=True).replace(settings=settings)
        runner = Runner(model, self._cache, self._options.pace)
        with self._folder.claimed(header):
            replies = ask_all(trials, runner, playback, self._folder.replies)
            requests = [runner.request_key(trial.prompt) for trial in trials]
            reused = 0 if model.IS_FREE else runner.counts["reused"]
            notes = (
                [f"{reused:,} of {len(trials):,} replies came from the cache."] if reused else []
            )
            return self._finish(header.replace(notes=notes), trials, replies, requests)

    def score(self, predictions: Predictions) -> Run:
        trials = self._trials(Playback(self._benchmark, self._cache, self._workers, listens=False))
        lines, notes = predictions.match(trials)
        header = self._header(predictions.name, asked=False).replace(notes=notes)
        with self._folder.claimed(header):
            replies = [line.reply if line else None for line in lines]
            return self._finish(
                header, trials, replies, [line.request if line else None for line in lines]
            )

    def _trials(self, playback: Playback) -> list[Trial]:
        items = self._benchmark.items
        return [trial for item in items for trial in self._protocol.trials(item, playback)]

    def _header(self, model: str, asked: bool) -> RunHeader:
        options = self._options
        return RunHeader(
            benchmark=self._benchmark.name,
            protocol=self._benchmark.header.protocol,
            model=model,
            asked=asked,
            split=options.split,
            judge=options.judge.spec if options.judge else None,
            options=self._protocol.options.model_dump(mode="json", exclude_defaults=True),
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
        results: Sequence[Result] = list(map(protocol.grade, trials, replies))
        if self._options.judge:
            results = protocol.judge(
                results, Runner(self._options.judge, self._cache, self._options.pace)
            )
        scores = Scores.of(protocol.metrics(results), results)
        notes = (*_caveats(results), *protocol.notes(results), *header.notes)
        header = header.replace(notes=notes)
        write_records(folder.replies.path, map(ReplyLine.scored, results, requests))
        folder.write_header(header)
        page = run_page(header, scores, results, protocol)
        write_page(
            folder.report_path, page, self._cache, self._workers, self._options.embed_minutes
        )
        write_json(folder.scores_path, scores.model_dump(mode="json", exclude_none=True))
        return Run(folder.path, header, scores)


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
