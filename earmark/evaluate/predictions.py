"""Replies that already exist: a table of predictions, or an earlier run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.benchmark.withholding import own_ids
from earmark.core.errors import InputError, counted
from earmark.core.jsonl import Log
from earmark.core.tables import Row, Table, read_table
from earmark.evaluate.edited_clips import checked_clip, read_edits
from earmark.evaluate.results import Trial, rotation_variant
from earmark.evaluate.run_folder import ReplyLine, RunFolder, RunHeader
from earmark.models.prompt import Reply
from earmark.models.thinking import split_thinking

# In order of preference. `answer` is not listed, because a benchmark's own metadata would then
# score 100 %.
_REPLY_COLUMNS = (
    "answer_prediction",
    "model_prediction",
    "model_response",
    "prediction",
    "reply",
    "response",
    "model_output",
    "output",
)
_THINKING_COLUMN = "thinking_prediction"


@dataclass(frozen=True)
class Predictions:
    #: The run's model, or the name of the file.
    name: str
    path: Path
    #: None for a table, which is read later, when it is known whether it should hold text or audio.
    lines: Sequence[ReplyLine] | None = None
    #: For a run, how its questions were asked. Scoring it again must use the same settings.
    header: RunHeader | None = None

    def match(self, trials: Sequence[Trial]) -> tuple[list[ReplyLine | None], list[str]]:
        """Each trial's line if it has one, and notes on the lines that fit no trial."""
        if self.lines is None:
            is_edit = any(trial.prompt.is_edit for trial in trials)
            lines, remarks = read_edits(self.path) if is_edit else (_read_lines(self.path), [])
            matched, notes = replace(self, lines=lines).match(trials)
            return matched, [*remarks, *notes]
        own = own_ids((line.id for line in self.lines), (trial.item for trial in trials))
        by_trial = {(own.get(line.id, line.id), line.variant or ""): line for line in self.lines}
        matched = [by_trial.get((trial.item.id, trial.variant)) for trial in trials]
        if not any(matched):
            example = f"It has ids like '{self.lines[0].id}'" if self.lines else "It has no rows"
            raise InputError(
                f"{self.path} has no prediction for this benchmark. {example}, "
                f"and the benchmark has ids like '{trials[0].item.id}'."
            )
        notes = []
        if unknown := sorted(
            by_trial.keys() - {(trial.item.id, trial.variant) for trial in trials}
        ):
            notes.append(
                f"{counted(len(unknown), 'prediction')} fit no item that was scored, "
                f"such as '{' '.join(unknown[0]).strip()}'."
            )
        stale = [
            index
            for index, (trial, line) in enumerate(zip(trials, matched, strict=True))
            if line and line.is_stale_for(trial)
        ]
        for index in stale:
            matched[index] = None
        if stale:
            notes.append(
                f"{counted(len(stale), 'reply', 'replies')} answered items that have since "
                f"changed, and count as missing, such as '{trials[stale[0]].item.id}'."
            )
        return [line and checked_clip(line) for line in matched], notes


def read_predictions(path: Path) -> Predictions:
    folder = RunFolder(path if path.is_dir() else path.parent)
    if folder.header_path.is_file() and path in (folder.path, folder.replies.path):
        header = folder.read_header()
        return Predictions(header.model, path, folder.read_replies(), header)
    if not path.is_file():
        what = "is a folder, but not a run" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {what}. Give a file of predictions, or a run folder.")
    return Predictions(path.name, path)


def _read_lines(path: Path) -> list[ReplyLine]:
    table = read_table(path, required=["id", _REPLY_COLUMNS])
    if any(isinstance(row.raw.get("reply"), dict) for row in table.rows):
        return Log(path, ReplyLine).read()
    return _lines_of(table)


def _lines_of(table: Table) -> list[ReplyLine]:
    column = next((name for name in _REPLY_COLUMNS if name in table.columns), "")
    is_json = table.path.suffix.lower() in (".json", ".jsonl")
    first_rows: dict[tuple[str, str], Row] = {}

    def line_of(row: Row) -> ReplyLine:
        id_, variant = row.required("id"), _variant_of(row)
        first = first_rows.setdefault((id_, variant), row)
        if first[column] != row[column]:
            raise ValueError(f"'{id_}' has another prediction in row {first.number}; remove one")
        # The text keeps its thinking, because the published scripts are given all of it. The
        # strict reader removes the thinking itself.
        text = row.as_written(column)
        reply = Reply(text=text, thinking=row[_THINKING_COLUMN] or split_thinking(text)[1])
        # JSON can distinguish an empty reply, which is wrong, from no reply. A blank cell cannot.
        is_given = row[column] or (is_json and isinstance(row.raw.get(column), str))
        return ReplyLine(id=id_, variant=variant or None, reply=reply if is_given else None)

    return table.convert(line_of)


def _variant_of(row: Row) -> str:
    """From `variant`, or from a numbered `rotate_id`. An item's first trial has no variant."""
    rotation = row["rotate_id"]
    return row["variant"] or (rotation_variant(int(rotation)) if rotation else "")
