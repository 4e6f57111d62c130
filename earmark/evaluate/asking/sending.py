"""Getting a reply to every trial, without sending any request twice."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import TARGET
from earmark.benchmark.withholding import has_answer
from earmark.core.errors import InputError, counted, listing
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.runs.resuming import Survey
from earmark.evaluate.scoring.results import Trial
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.evidence import Reading
from earmark.models.replies.lookup import Request
from earmark.models.replies.recheck import Doubt
from earmark.models.replies.store import keep_audio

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


def request_of(trial: Trial) -> Request:
    return Request(trial.prompt)


def check_stored(
    trials: Sequence[Trial], survey: Survey, protocol: Protocol, playback: Playback
) -> None:
    """Raise an error unless the model still gives replies like its stored ones."""

    def read(trial: Trial, reply: Reply) -> Reading:
        result = protocol.grade(trial, reply)
        return Reading(result.parsed, result.score)

    survey.runner.prepare = playback.prepare
    survey.runner.confirm(
        {
            key: Doubt(
                trial.prompt, found, partial(read, trial) if has_answer(trial.item) else None
            )
            for trial, key, found in zip(trials, survey.keys, survey.found, strict=True)
            if found and found.needs_check
        }
    )


def ask_all(
    trials: Sequence[Trial],
    survey: Survey,
    playback: Playback,
    folder: RunFolder,
    begin: Callable[[], None],
) -> list[Reply]:
    """`begin` is called after each new reply, because the folder's results are then outdated."""
    runner, lines = survey.runner, folder.replies.read()
    failed = {
        line.id for line in lines if line.reply and line.reply.error and not line.reply.not_asked
    }
    playback.prepare(t.prompt for t, found in zip(trials, survey.found, strict=True) if not found)

    async def ask(index: int) -> Reply:
        reply = await runner.ask(*survey.requests[index])
        if reply.error is None and not survey.found[index]:
            begin()
        return keep_audio(reply, folder.path, runner.cache)

    # Requests that failed before go last, so that they cannot stop the run again before the others
    # are answered. Stored replies go first, so that each new one can be compared with them.
    def place(index: int) -> tuple[bool, bool, float]:
        if survey.found[index]:
            return False, False, 0
        return True, trials[index].item.id in failed, runner.place_in_line(trials[index].prompt)

    order = sorted(range(len(trials)), key=place)
    replies = runner.run(ask, order, f"Asking {runner.model.spec}")
    return [reply for _, reply in sorted(zip(order, replies, strict=True))]
