"""Earlier runs that are kept in subfolders of a run folder, so that no reply is overwritten."""

from collections.abc import Mapping
from pathlib import Path

from earmark.core.storage.files import copy_file
from earmark.core.storage.folders import new_folder
from earmark.core.storage.jsonl import write_records
from earmark.evaluate.runs.folder import ReplyLine, RunFolder, with_audio
from earmark.models.prompt import Reply

_SET_ASIDE = "set-aside"
#: This file marks a run that was set aside before --fresh, so its replies do not come back.
_SUPERSEDED = "superseded"


def with_set_aside_runs(folder: RunFolder) -> list[RunFolder]:
    """The run if it has begun, and then the earlier runs in it that may still be resumed."""
    earlier = _resumable_runs(folder)
    return [folder, *earlier] if folder.header_path.is_file() else earlier


def keep_only(folder: RunFolder, requests: Mapping[str, str], fresh: bool) -> Path | None:
    """Keep the replies to these requests, each under its new cache key.

    If that would lose a reply, the run is first copied to a subfolder, which is returned.
    """
    saved = {_content(line) for run in _resumable_runs(folder) for line in run.answered_lines()}
    outdated = (line for line in folder.answered_lines() if line.request not in requests)
    would_lose = not saved.issuperset(map(_content, outdated))
    copy = _set_aside(folder) if would_lose else None
    if fresh:
        for run in _set_aside_runs(folder):
            (run.path / _SUPERSEDED).touch()
    # Failures stay too, so that a resumed run still knows which requests to send last.
    kept = (
        line.replace(request=requests.get(line.request or "", line.request))
        for line in folder.replies.read()
        if line.request in requests or (line.reply and line.reply.error)
    )
    write_records(folder.replies.path, list(kept))
    return copy


def _resumable_runs(folder: RunFolder) -> list[RunFolder]:
    return [run for run in _set_aside_runs(folder) if not (run.path / _SUPERSEDED).exists()]


def _set_aside_runs(folder: RunFolder) -> list[RunFolder]:
    """The newest comes first."""
    paths = (path for path in (folder.path / _SET_ASIDE).glob("*") if path.name.isdecimal())
    runs = map(RunFolder, sorted(paths, key=lambda path: -int(path.name)))
    return [run for run in runs if run.header_path.is_file()]


def _set_aside(folder: RunFolder) -> Path:
    number = 1 + max((int(run.path.name) for run in _set_aside_runs(folder)), default=0)
    path = folder.path / _SET_ASIDE / str(number)
    lines = (
        with_audio(line, Path("../..", line.reply.audio))
        if line.reply and line.reply.audio
        else line
        for line in folder.replies.read()
    )
    others = (folder.header_path, folder.pins_path, folder.scores_path)
    with new_folder(path) as copy:
        write_records(copy / folder.replies.path.name, lines)
        for file in filter(Path.is_file, others):
            copy_file(file, copy / file.name)
    return path


def _content(line: ReplyLine) -> tuple[str | None, Reply | None]:
    """The request and its reply, without any path, since a path depends on the folder."""
    return line.request, line.reply and line.reply.replace(audio=None)
