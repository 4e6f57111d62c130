"""Getting a reply to every trial, without sending any request twice."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import TARGET
from earmark.core.errors import InputError, counted, listing
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.runs.folder import ReplyLine, RunFolder
from earmark.evaluate.scoring.results import Trial
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner

_MOST_CLIPS_LISTED = 10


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


def check_audio_unchanged(benchmark: Benchmark, cache: Cache) -> None:
    """Refuse clips that differ from their recorded digests, since the answers may not fit them."""
    changed = {
        path: item.id
        for item in benchmark.items
        for clip in item.clips
        if clip.sha256
        and (path := benchmark.audio_path(clip, fetch=False)).is_file()
        and cache.file_digest(path) != clip.sha256
    }
    if changed:
        headline = (
            f"{counted(len(changed), 'clip')} of {benchmark.name} changed after it was built or "
            "imported, so nothing was asked. Restore the files, or build or import it again"
        )
        clips = [f"{path} (item {id_})" for path, id_ in changed.items()]
        raise InputError(listing(headline, clips, _MOST_CLIPS_LISTED))


def ask_all(
    trials: Sequence[Trial],
    runner: Runner,
    playback: Playback,
    folder: RunFolder,
    begin: Callable[[], None],
) -> list[Reply]:
    """Each reply is logged as it comes, so the run folder resumes even without the cache.

    `begin` prepares the folder for this run. If the folder holds replies, that waits for the first
    reply, so that a run in which every request fails changes nothing.
    """
    lines = folder.read_replies()
    failed = {
        line.id for line in lines if line.reply and line.reply.error and not line.reply.not_asked
    }
    logged: set[tuple[str, str | None, str | None]] = set()
    if has_begun := not folder.answered_lines():
        begin()
    playback.prepare(trial.prompt for trial in trials if runner.cached(trial.prompt) is None)

    async def ask(trial: Trial) -> Reply:
        nonlocal has_begun
        reply = folder.keep_audio(await runner.ask(trial.prompt), runner.cache)
        if not has_begun and reply.error is None:
            begin()
            has_begun = True
            logged.update(
                (line.id, line.request, line.reply.audio_sha256)
                for line in folder.answered_lines()
                if line.reply
            )
        request = runner.request_key(trial.prompt)
        is_logged = (trial.item.id, request, reply.audio_sha256) in logged
        if has_begun and not is_logged and not runner.model.IS_FREE:
            folder.replies.append(folder.portable(ReplyLine.asked(trial, reply, request)))
        return reply

    # Requests that failed before go last, so that they cannot stop the run again before the others
    # are answered.
    order = sorted(range(len(trials)), key=lambda index: trials[index].item.id in failed)
    replies = runner.run(lambda index: ask(trials[index]), order, f"Asking {runner.model.spec}")
    return [reply for _, reply in sorted(zip(order, replies, strict=True))]
