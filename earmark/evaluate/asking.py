"""Getting a reply to every trial, paying for none twice."""

from collections.abc import Sequence

from earmark.core.errors import InputError
from earmark.core.jsonl import Log
from earmark.evaluate.playback import Playback
from earmark.evaluate.results import Trial
from earmark.evaluate.run_folder import ReplyLine
from earmark.models.prompt import Reply
from earmark.models.runner import NOT_ASKED, Runner


def check_audio_present(trials: Sequence[Trial], playback: Playback) -> None:
    """A few missing clips fail their own requests. If all are missing, nothing is asked."""
    paths = [playback.original(clip).path for trial in trials for clip in trial.item.audio]
    if paths and not any(path.is_file() for path in paths):
        raise InputError(
            f"This model listens, but none of the benchmark's audio is there (such as {paths[0]}). "
            "Put the audio in place, or build the benchmark."
        )


def ask_all(
    trials: Sequence[Trial], runner: Runner, playback: Playback, log: Log[ReplyLine]
) -> list[Reply]:
    """Each reply is logged as it comes, so the run folder resumes even without the cache."""
    logged, failed = set(), set()
    for line in log.read():
        if line.request and line.reply and line.reply.error is None:
            runner.remember(line.request, line.reply)
            logged.add((line.id, line.request))
        elif line.reply and line.reply.error != NOT_ASKED:
            failed.add(line.id)
    playback.prepare(trial.prompt for trial in trials if runner.cached(trial.prompt) is None)

    async def ask(trial: Trial) -> Reply:
        reply = await runner.ask(trial.prompt)
        request = runner.request_key(trial.prompt)
        if (trial.item.id, request) not in logged and not runner.model.IS_FREE:
            log.append(ReplyLine.asked(trial, reply, request))
        return reply

    # What failed before goes last, so that it cannot stop the run ahead of the rest again.
    order = sorted(range(len(trials)), key=lambda index: trials[index].item.id in failed)
    replies = runner.run(lambda index: ask(trials[index]), order, f"Asking {runner.model.spec}")
    return [reply for _, reply in sorted(zip(order, replies, strict=True))]
