"""Predictions that are clips: conversations that end in audio, or a table of paths."""

import os
from collections.abc import Sequence
from pathlib import Path

from earmark.audio.decode import decode, measure
from earmark.audio.errors import UnreadableAudio
from earmark.core.errors import InputError, counted
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.runs.request_rows import REQUEST_ID, with_requests_resolved
from earmark.evaluate.scoring.results import Trial
from earmark.formats.conversations import spoken_by
from earmark.models.prompt import Reply
from earmark.tables.rows import Row, read_table

_PATH_COLUMNS = ("audio_path", "prediction", "output")


def read_edits(
    path: Path, roots: Sequence[Path] = (), trials: Sequence[Trial] = ()
) -> tuple[list[ReplyLine], list[str]]:
    """Each row's output, and notes. The inputs that a conversation names are ignored.

    A relative path is tried under `roots`, beside the file, then in the working directory.
    """
    table = read_table(path, required=[("id", REQUEST_ID), ("messages", *_PATH_COLUMNS)])
    table, notes = with_requests_resolved(table, trials) if trials else (table, [])
    rows = table.convert(lambda row: (row.required("id"), _clips_of(row)))
    if not any(clips for _, clips in rows):
        raise InputError(
            f"{path} names no edited clip. End each row's messages with an assistant turn that "
            "holds one, or give the columns id and audio_path."
        )
    folders = [*roots, path.parent, Path()]
    lines, earlier_rounds = [], []
    for id_, clips in dict(rows).items():
        found = [_find(clip, folders) for clip in clips]
        present = next(filter(None, reversed(found)), None)
        if present and not found[-1]:
            earlier_rounds.append(id_)
        audio = present or ((path.parent / clips[-1]).absolute() if clips else None)
        lines.append(ReplyLine(id=id_, reply=Reply(audio=str(audio)) if audio else None))
    if repeats := len(rows) - len(lines):
        notes.append(f"{counted(repeats, 'row')} repeated an id. The last row of each id counts.")
    if earlier_rounds:
        notes.append(
            f"For {counted(len(earlier_rounds), 'prediction')}, such as '{earlier_rounds[0]}', the "
            "last round's clip does not exist, so an earlier round's was scored."
        )
    return lines, notes


def checked_clip(line: ReplyLine) -> ReplyLine:
    """The line unchanged, or a failed reply with the reason if its clip cannot be fully decoded."""
    if line.reply and line.reply.audio:
        path = Path(line.reply.audio)
        try:
            for _ in decode(path, 0, measure(path).frames):
                pass
        except UnreadableAudio as error:
            return line.replace(reply=Reply(error=f"the output of '{line.id}', {error}"))
    return line


def _clips_of(row: Row) -> list[str]:
    if row["messages"]:
        turns = spoken_by("assistant", row.nested("messages"))
        clips = [clip for _, of_turn in turns for clip in of_turn]
    else:
        clips = [row[column] for column in _PATH_COLUMNS if row[column]][:1]
    if any("\0" in clip for clip in clips):
        raise ValueError("its clip's path holds a null character; remove that character")
    return [clip.replace("\\", "/") for clip in clips]


def _find(clip: str, folders: Sequence[Path]) -> Path | None:
    paths = ((folder / clip).absolute() for folder in folders)
    return next(filter(os.path.isfile, paths), None)
