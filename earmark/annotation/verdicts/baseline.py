"""Turning annotators' blind answers into a run, so that the same code scores people and models."""

from dataclasses import replace
from pathlib import Path

from earmark.annotation.verdicts.blind_answers import first_answers, listeners_of
from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.counting import counted_items
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, load_protocol
from earmark.evaluate.asking.routing import with_open_questions
from earmark.evaluate.runs.folder import Run, RunFolder
from earmark.evaluate.runs.options import RunOptions
from earmark.evaluate.runs.predictions import Predictions
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.runs.running import Evaluation
from earmark.evaluate.scoring.results import Trial
from earmark.models.prompt import Reply


def write_baseline(benchmark: Benchmark, path: Path, cache: Cache, workers: Workers) -> Run:
    """A run over the items that count and have a blind answer."""
    folder, (benchmark, _) = ReviewFolder(benchmark.root), counted_items(benchmark)
    if not (answers := first_answers(benchmark, VerdictLog(folder.verdicts.read()))):
        raise InputError(
            f"{benchmark.name} has no blind answers yet. Request them with `earmark review push "
            "--queue answer`, then pull them."
        )
    answered = replace(benchmark, items=tuple(item for item, _ in answers))
    protocol = with_open_questions(load_protocol(answered))
    playback = Playback(answered, cache, workers, listens=False)
    lines = [
        ReplyLine.asked(trial, _reply(trial, verdict, protocol), None)
        for item, verdict in answers
        for trial in protocol.trials(item, playback)
    ]
    evaluation = Evaluation(answered, RunFolder(path), RunOptions(), cache, workers)
    return evaluation.score(Predictions(listeners_of(answers), folder.verdicts.path, lines))


def _reply(trial: Trial, verdict: Verdict, protocol: Protocol) -> Reply:
    """The person's single answer, converted into a reply for each rotation of the item."""
    answer, choices = verdict.answer or "", trial.prompt.choices
    if trial.item.kind != "choice":
        return Reply(text=answer)
    if trial.answer != trial.item.answer:  # the clips were reordered, so the answer changed
        answer = {trial.item.answer: trial.answer, trial.answer: trial.item.answer}.get(
            answer
        ) or answer
    # A click is never ambiguous, so use a spelling that both scorers read correctly.
    labels = dict(zip(choices, trial.prompt.labels or (), strict=False))
    label, score = labels.get(answer, answer), float(answer == trial.answer)
    spellings = [Reply(text=text) for text in (answer, label, f"({label}) {answer}")]
    graded = (protocol.grade(trial, reply) for reply in spellings)
    readable = (r.reply for r in graded if r.parsed == answer and r.official_score in (None, score))
    return next(readable, None) or spellings[0]
