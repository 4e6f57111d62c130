"""Adding collected rows to their sheet, without disturbing the maintainer's edits of it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.annotation.queues import form_names
from earmark.annotation.queues.collecting import sheet_row
from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import Mention, ReviewFolder, VerdictLog
from earmark.core.errors import InputError
from earmark.tables.rows import column_key, read_table
from earmark.tables.sheet_writing import write_sheet

_Cells = dict[str, str]


class CollectedSheets:
    def __init__(self, folder: ReviewFolder, verdict_log: VerdictLog) -> None:
        self._folder = folder
        self._verdict_log = verdict_log
        self._delivered = {mention.id for mention in folder.delivered.read()}
        self.notes: list[str] = []

    def update(self) -> Iterator[Path]:
        """Bring each sheet up to date, and yield the path of each one that exists."""
        for queue in form_names():
            path = self._folder.path / f"{queue.replace('collect', 'collected')}.csv"
            verdicts = [v for v in self._verdict_log.effective if v.step.queue == queue]
            if path.exists():
                verdicts = [v for v in verdicts if v.id not in self._delivered]
            try:
                self._deliver(verdicts, path)
            except (InputError, PermissionError) as error:  # Windows locks a file that is open
                self.notes.append(f"new rows wait until the sheet can be updated: {error}")
            if path.exists():
                yield path

    def _deliver(self, verdicts: Sequence[Verdict], path: Path) -> None:
        if not verdicts:
            return
        exists = path.exists()
        table = read_table(path, ["id"]).rows if exists else ()
        rows = [{column: row[column] for column in row.raw} for row in table]
        for verdict in verdicts:
            versions = self._verdict_log.versions[verdict.annotation]
            delivered = [v for v in versions if exists and v.id in self._delivered]
            _merge(rows, _cells(delivered[-1]) if delivered else {}, _cells(verdict))
        if rows or exists:
            write_sheet(path, rows, ["id"])
        new = [Mention(id=v.id) for v in verdicts if v.id not in self._delivered]
        self._folder.delivered.extend(new)


def _cells(verdict: Verdict) -> _Cells:
    row = sheet_row(verdict.annotation, verdict.row) if verdict.row else {}
    return {column_key(name): cell for name, cell in row.items()}


def _merge(rows: list[_Cells], before: _Cells, after: _Cells) -> None:
    """Apply the annotator's change, except where the maintainer has edited or deleted the row."""
    id_ = (after or before).get("id")
    row = next((row for row in rows if row.get("id") == id_), None)
    if row is None:
        if after and not before:
            rows.append(after)
    elif after:
        row |= {name: cell for name, cell in after.items() if row.get(name) == before.get(name)}
    elif all(row.get(name) == cell for name, cell in before.items()):
        rows.remove(row)
