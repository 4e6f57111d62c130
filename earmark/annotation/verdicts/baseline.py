"""Turning annotators' blind answers into a run, so that the same code scores people and models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.annotation.workflow.counted_items import counted_items
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, load_protocol
from earmark.evaluate.runs.folder import ReplyLine, Run, RunFolder
from earmark.evaluate.runs.options import RunOptions
from earmark.evaluate.runs.predictions import Predictions
from earmark.evaluate.runs.running import Evaluation
from earmark.evaluate.scoring.results import Trial
from earmark.models.prompt import Reply

Answers = Sequence[tuple[Item, Verdict]]


def first_answers(benchmark: Benchmark, verdict_log: VerdictLog) -> Answers:
    """For each item's current version, the first answer by somebody who had not seen it before.

    A majority vote would be unfair: a group does better than its members, and a model gets only one
    try. Scripted answers are used only if there are no others.
    """
    unbiased = []
    for item in benchmark.items:
        telling = [v for v in verdict_log.encounters(item) if v.is_usable or not v.step.is_blind]
        first_verdicts = {verdict.annotator: verdict for verdict in reversed(telling)}.values()
        unbiased += [
            (item, verdict)
            for verdict in sorted(first_verdicts, key=lambda verdict: verdict.created_at)
            if verdict.decision == "answered" and verdict.step.digest == item.digest
        ]
    first: dict[str, tuple[Item, Verdict]] = {}
    for item, verdict in [pair for pair in unbiased if not pair[1].scripted] or unbiased:
        first.setdefault(item.id, (item, verdict))
    return list(first.values())


def listeners_of(answers: Answers) -> str:
    return "scripted" if any(verdict.scripted for _, verdict in answers) else "human"


def write_baseline(benchmark: Benchmark, path: Path, cache: Cache, workers: Workers) -> Run:
    """A run over the items that count and have a blind answer."""
    folder, (benchmark, _) = ReviewFolder(benchmark.root), counted_items(benchmark)
    if not (answers := first_answers(benchmark, VerdictLog(folder.verdicts.read()))):
        raise InputError(
            f"{benchmark.name} has no blind answers yet. Request them with `earmark review push "
            "--queue answer`, then pull them."
        )
    answered = replace(benchmark, items=tuple(item for item, _ in answers))
    protocol = load_protocol(answered)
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
    if not choices:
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
