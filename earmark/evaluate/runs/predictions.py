"""Replies that already exist: a table of predictions, or an earlier run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import JsonValue

from earmark.benchmark.item import Item
from earmark.benchmark.withholding import own_ids
from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import InputError, counted
from earmark.core.storage.jsonl import Log
from earmark.evaluate.runs.edited_clips import checked_clip, read_edits
from earmark.evaluate.runs.folder import RunHeader, run_at
from earmark.evaluate.runs.prediction_indexes import Predicted, first_index_of_predictions
from earmark.evaluate.runs.prediction_tables import (
    PredictionOptions,
    PredictionTable,
    read_prediction_table,
    table_in_file,
    table_in_memory,
)
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.runs.request_rows import with_requests_resolved
from earmark.evaluate.scoring.results import Trial
from earmark.formats.answer_cells import as_index
from earmark.models.prompt import Reply
from earmark.tables.rows import Table


@dataclass(frozen=True)
class Predictions:
    #: The run's model, or the name of the file.
    name: str
    path: Path
    #: None for a table, which is read later, when it is known whether it should hold text or audio.
    lines: Sequence[ReplyLine] | None = None
    #: For a run, how its questions were asked. Scoring it again must use the same settings.
    header: RunHeader | None = None
    #: A table that is not in a file.
    table: Table | None = None
    options: PredictionOptions = field(default_factory=PredictionOptions)

    def identity(self) -> dict[str, JsonValue]:
        """What sets these predictions apart from others with the same name."""
        if self.header:
            return self.header.settings | self.header.identity
        rows = self.table and [repr(row.raw) for row in self.table.rows]
        digest = digest_of(rows) if self.table else file_digest(self.path)
        return {"predictions": digest_of([digest, self.options.prediction])[:16]}

    def match(
        self, trials: Sequence[Trial], reply_column: str | None = None, items: Sequence[Item] = ()
    ) -> tuple[list[ReplyLine | None], list[str]]:
        """Each trial's line if it has one, and notes on the lines that fit no trial.

        `items` are all the benchmark's items, by which rows without ids are recognised.
        """
        if self.lines is None:
            return self._match_table(trials, reply_column, items)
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

    def _match_table(
        self, trials: Sequence[Trial], reply_column: str | None, items: Sequence[Item]
    ) -> tuple[list[ReplyLine | None], list[str]]:
        if any(trial.prompt.is_edit for trial in trials):
            if self.table:
                raise InputError(
                    "Edited clips are read from a file. Save the table, and give that."
                )
            lines, remarks = read_edits(self.path, trials=trials)
            matched, notes = replace(self, lines=lines).match(trials)
            return matched, [*remarks, *notes]
        table = self.table or table_in_file(self.path, self.options)
        if not self.table and any(isinstance(row.raw.get("reply"), dict) for row in table.rows):
            return replace(self, lines=Log(self.path, ReplyLine).read()).match(trials)
        table, unknown = with_requests_resolved(table, trials)
        read = read_prediction_table(table, self.options, items, reply_column)
        matched, notes = replace(self, lines=read.lines).match(trials)
        changed = [
            index
            for index, (line, trial) in enumerate(zip(matched, trials, strict=True))
            if line and read.asks_something_else(line, trial)
        ]
        if changed:
            notes.append(self._changed_note(len(changed), trials[changed[0]].item.id))
        for index in changed if self.options.changed_questions == "missing" else ():
            matched[index] = None
        notes += self._resolve_options(matched, trials, read)
        return matched, [*read.notes, *unknown, *notes]

    def _resolve_options(
        self, lines: list[ReplyLine | None], trials: Sequence[Trial], read: PredictionTable
    ) -> list[str]:
        """Put the option's text in place of each index. A published scorer still gets the index."""
        predicted = {}
        for place, (line, trial) in enumerate(zip(lines, trials, strict=True)):
            if line and line.reply and line.reply.text.strip() and trial.item.kind == "choice":
                row = read.rows[line.id, line.variant or ""]
                is_number = isinstance(row.raw.get(read.column), int | float)
                predicted[place] = Predicted(line.reply.text.strip(), row, trial, is_number)
        unlabelled = [each for each in predicted.values() if not each.by_own_label()]
        first = first_index_of_predictions(
            unlabelled, self.options.prediction_first_index, self.path
        )
        for place, each in predicted.items():
            option = each.by_own_label()
            if option is None and first is not None and as_index(each.text) is not None:
                option = each.by_index(first) or ""
            if option is not None and (line := lines[place]):
                lines[place] = line.replace(reply=Reply(text=option, whole_text=each.text))
        return [] if first is None else [f"The predictions are indexes, counted from {first}."]

    def _changed_note(self, count: int, example: str) -> str:
        found = (
            f"In {counted(count, 'prediction')}, such as '{example}', the row's own question or "
            "options differ from the benchmark's, which may be another version."
        )
        if self.options.changed_questions == "score":
            return f"{found} They were scored against the benchmark's."
        return (
            f"{found} They count as missing. To score them, add --option changed_questions=score."
        )


def read_predictions(path: Path, options: PredictionOptions) -> Predictions:
    folder = run_at(path.parent if path.is_file() else path)
    if folder.has_begun and path in (folder.path, folder.replies.path):
        header = folder.read_header()
        return Predictions(header.model, path, folder.read_replies(), header)
    if not path.is_file():
        what = "is a folder, but not a run" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {what}. Give a file of predictions, or a run folder.")
    return Predictions(path.name, path, options=options)


def predictions_in_memory(given: object, name: str, options: PredictionOptions) -> Predictions:
    """From a DataFrame or a dict. They have no file, so they are known by `name`."""
    path = Path("The table of predictions")
    return Predictions(name, path, table=table_in_memory(given, path), options=options)
