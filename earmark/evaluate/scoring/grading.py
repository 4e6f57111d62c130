"""The end of a run: grading its replies, and writing its scores and report."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from typing import NamedTuple

from earmark.benchmark.withholding import has_answer
from earmark.core.errors import counted
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import write_json
from earmark.core.storage.jsonl import write_records
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.reading.model_reader import read_by_model, reader_metrics, reader_notes
from earmark.evaluate.report.page import run_page
from earmark.evaluate.runs.folder import Run, RunFolder, RunHeader
from earmark.evaluate.runs.options import RunOptions
from earmark.evaluate.runs.questions import write_prompts
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.runs.reply_rows import sheet_row, unscored_row
from earmark.evaluate.scoring.metrics import Metric, Scores
from earmark.evaluate.scoring.own_metrics import own_means, own_metric_notes, with_own_scores
from earmark.evaluate.scoring.population import Population
from earmark.evaluate.scoring.results import Result, Trial
from earmark.evaluate.scoring.samples import (
    majority_metrics,
    sample_notes,
    sampled_metrics,
    with_votes,
)
from earmark.evaluate.scoring.usage import Usage
from earmark.evaluate.studies.control_effects import control_effects, control_notes
from earmark.evaluate.studies.degradation import degradation_curves, degradation_notes, write_curves
from earmark.models.judge import judge_notes
from earmark.models.prompt import Reply
from earmark.models.runner import Runner
from earmark.report.page import write_page
from earmark.tables.sheet_writing import write_sheet


class Graders(NamedTuple):
    """The models that help to score."""

    judge: Runner | None
    reader: Runner | None


@dataclass(frozen=True)
class Scoring:
    protocol: Protocol
    folder: RunFolder
    options: RunOptions
    cache: Cache
    workers: Workers

    def finish(
        self,
        header: RunHeader,
        trials: Sequence[Trial],
        replies: Sequence[Reply | None],
        requests: Sequence[str | None],
        graders: Graders,
        begin: Callable[[], None],
    ) -> Run:
        """`begin` comes before the first file is written, and `scores.json` is the last."""
        protocol, folder, options = self.protocol, self.folder, self.options
        asked = list(zip(trials, replies, requests, strict=True))
        with_answer = [each for each in asked if has_answer(each[0].item)]
        without_answer = [each for each in asked if not has_answer(each[0].item)]
        unscored = [unscored_result(trial, reply) for trial, reply, _ in without_answer]
        graded = [protocol.grade(trial, reply) for trial, reply, _ in with_answer]
        ordinary = with_own_scores(Population(graded).ordinary, options.metrics)
        notes = [warning for each in header.hearing if (warning := each.warning())]
        if judge := graders.judge:
            ordinary = protocol.judge(ordinary, judge)
            notes += judge_notes(judge)
        if reader := graders.reader:
            ordinary = read_by_model(ordinary, reader)
            notes += reader_notes(ordinary, reader.model.spec)
            notes += judge_notes(reader, "reader")
        results = [*with_votes(ordinary), *graded[len(ordinary) :]]
        population = Population(results)
        effects, curves = control_effects(population), degradation_curves(population)
        metrics = [
            *self._scores(population.scored),
            *(metric for effect in effects for metric in effect.metrics),
            *(metric for curve in curves for metric in curve.metrics),
        ]
        scores = Scores.of(metrics, [*results, *unscored])
        scores = scores.replace(usage=Usage.of(replies, requests, options.prices))
        if options.prices and not scores.usage:
            notes.append("No reply came with a count of its tokens, so the cost is unknown.")
        notes += [*_unscored_notes(unscored), *header.notes, *_caveats([*results, *unscored])]
        notes += self._notes(population)
        notes += degradation_notes(population, curves)
        rotates = all(
            protocol.rotates(item) for item in protocol.benchmark if item.kind == "choice"
        )
        applied = [name for name in header.controls if name != "rotation" or not rotates]
        header = header.replace(notes=[*notes, *control_notes(applied, effects)])
        lines = chain(
            map(ReplyLine.scored, results, [request for _, _, request in with_answer]),
            starmap(ReplyLine.asked, without_answer),
        )
        begin()
        write_records(folder.replies.path, map(folder.portable, lines))
        protocol.write_files(folder.path, population.scored)
        write_sheet(folder.sheet_path, chain(map(sheet_row, results), map(unscored_row, unscored)))
        write_prompts(folder.prompts_path, trials)
        write_curves(folder.path, curves)
        folder.write_header(header)
        page = run_page(
            header,
            scores,
            population,
            effects,
            curves,
            protocol,
            folder.path,
            self.cache,
            self.workers,
        )
        write_page(folder.report_path, page, self.cache, self.workers, options.embed_minutes)
        write_json(folder.scores_path, scores.model_dump(mode="json", exclude_none=True))
        return Run(folder.path, header, scores)

    def _scores(self, scored: Sequence[Result]) -> Iterator[Metric]:
        protocol, options = self.protocol, self.options

        def metrics_of(results: Sequence[Result]) -> Iterator[Metric]:
            yield from protocol.metrics(results)
            yield from own_means(results, options.metrics)

        yield from sampled_metrics(scored, metrics_of)
        if options.reader:
            yield from sampled_metrics(scored, lambda each: reader_metrics(each, protocol))
        yield from majority_metrics(scored, metrics_of)

    def _notes(self, population: Population) -> Iterator[str]:
        scored = population.scored
        yield from self.protocol.notes(scored) if scored else ()
        yield from own_metric_notes(scored, self.options.metrics)
        yield from sample_notes(scored)
        yield from population.notes()


def unscored_result(trial: Trial, reply: Reply | None) -> Result:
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
