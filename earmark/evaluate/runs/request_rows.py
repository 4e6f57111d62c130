"""Predictions that name their requests, as `export --format requests` gave them."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.benchmark.withholding import own_ids
from earmark.core.errors import InputError, counted
from earmark.evaluate.asking.request_ids import SEPARATOR, request_id
from earmark.evaluate.scoring.results import Trial
from earmark.tables.rows import Table

REQUEST_ID = "request_id"
_CAUSES = "The benchmark may have changed since the export, or the export had other --option flags."


def with_requests_resolved(table: Table, trials: Sequence[Trial]) -> tuple[Table, list[str]]:
    """The rows with the `id` and `variant` of their requests, and a note on those that fit none.

    Another tool may keep the requests' ids in a column `id`, or use `request_id` for its own.
    """
    item_ids = {trial.item.id for trial in trials}
    naming = (
        column
        for column in (REQUEST_ID, "id")
        if any(SEPARATOR in row[column] and row[column] not in item_ids for row in table.rows)
    )
    if (column := next(naming, None)) is None:
        return table, []
    known = {request_id(trial): trial for trial in trials}
    named = [each.rpartition(SEPARATOR) for each in table.convert(lambda row: row.required(column))]
    own = own_ids((id_ for id_, _, _ in named), (trial.item for trial in trials))
    if column != REQUEST_ID and not any(own.get(id_, id_) in item_ids for id_, _, _ in named):
        return table, []
    rows, unknown = [], []
    for row, (id_, separator, digest) in zip(table.rows, named, strict=True):
        if trial := known.get(own.get(id_, id_) + separator + digest):
            rows.append(
                replace(row, raw={**row.raw, "id": trial.item.id, "variant": trial.variant})
            )
        else:
            unknown.append(row[column])
    if not rows:
        raise InputError(
            f"{table.path} answers no request of this benchmark. It has ids like '{unknown[0]}', "
            f"and the requests have ids like '{next(iter(known))}'. {_CAUSES}"
        )
    columns = tuple(dict.fromkeys([*table.columns, "id", "variant"]))
    notes = [
        f"{counted(len(unknown), 'prediction')} fit no request that was scored, such as "
        f"'{example}'. {_CAUSES}"
        for example in unknown[:1]
    ]
    return Table(table.path, columns, tuple(rows)), notes
