"""Getting a reply to every trial, without sending any request twice."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.benchmark.editing import TARGET
from earmark.core.errors import InputError
from earmark.evaluate.playback import Playback
from earmark.evaluate.results import Trial
from earmark.evaluate.run_folder import ReplyLine, RunFolder
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import NOT_ASKED, Runner


def suited_to(model: Model, trials: Sequence[Trial], playback: Playback) -> list[Trial]:
    """The trials as this model gets them. Raises InputError if it gives the wrong kind of reply."""
    if not model.GIVES_AUDIO and any(trial.prompt.is_edit for trial in trials):
        raise InputError(
            f"These items ask for edited audio, but {model.spec} gives text. Use identity, noise, "
            "target, python:MODULE:NAME or command:LINE."
        )
    if not model.GIVES_TEXT and not all(trial.prompt.is_edit for trial in trials):
        raise InputError(f"{model.spec} edits audio, but these items ask for text.")
    if not model.HEARS_TARGET:
        return list(trials)

    def with_target(trial: Trial) -> Trial:
        if (target := (trial.item.references or {}).get(TARGET)) is None:
            raise InputError(
                f"{trial.item.id} has no target clip; only procedural items do. "
                "Choose them with --option task=procedural."
            )
        parts = (playback.original(target), trial.item.question)
        return replace(trial, prompt=Prompt(parts, is_edit=True))

    return list(map(with_target, trials))


def check_audio_present(trials: Sequence[Trial], playback: Playback) -> None:
    """A few missing clips fail their own requests. If all are missing, nothing is asked."""
    paths = [playback.original(clip).path for trial in trials for clip in trial.item.audio]
    if paths and not any(path.is_file() for path in paths):
        raise InputError(
            "This model listens, but none of the benchmark's audio is there (the first missing "
            f"file is {paths[0]}). Put the audio in place, or build the benchmark."
        )


def ask_all(
    trials: Sequence[Trial], runner: Runner, playback: Playback, folder: RunFolder
) -> list[Reply]:
    """Each reply is logged as it comes, so the run folder resumes even without the cache."""
    logged, failed = set(), set()
    for line in folder.read_replies():
        if line.request and line.reply and line.reply.error is None:
            runner.remember(line.request, line.reply)
            logged.add((line.id, line.request, line.reply.audio_sha256))
        elif line.reply and line.reply.error != NOT_ASKED:
            failed.add(line.id)
    playback.prepare(trial.prompt for trial in trials if runner.cached(trial.prompt) is None)

    async def ask(trial: Trial) -> Reply:
        reply = folder.keep_audio(await runner.ask(trial.prompt), runner.cache)
        request = runner.request_key(trial.prompt)
        is_logged = (trial.item.id, request, reply.audio_sha256) in logged
        if not is_logged and not runner.model.IS_FREE:
            folder.replies.append(folder.portable(ReplyLine.asked(trial, reply, request)))
        return reply

    # Requests that failed before go last, so that they cannot stop the run again before the others
    # are answered.
    order = sorted(range(len(trials)), key=lambda index: trials[index].item.id in failed)
    replies = runner.run(lambda index: ask(trials[index]), order, f"Asking {runner.model.spec}")
    return [reply for _, reply in sorted(zip(order, replies, strict=True))]
