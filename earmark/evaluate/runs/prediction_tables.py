"""Predictions in a table, a DataFrame or a mapping from id to reply."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any, Literal

from earmark.benchmark.item import Item
from earmark.core.errors import InputError
from earmark.core.records import Settings
from earmark.core.storage.files import writable
from earmark.core.text import read_text
from earmark.evaluate.asking.option_labels import without_own_letters
from earmark.evaluate.runs.prediction_ids import plain_wording, with_ids
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.scoring.results import Trial, rotation_variant
from earmark.formats.columns import Source, named_source, only_candidate
from earmark.formats.option_cells import (
    LIST_COLUMNS,
    option_columns,
    options_in_cell,
    options_in_columns,
)
from earmark.formats.questions.columns import USUAL_COLUMNS
from earmark.models.prompt import Reply
from earmark.models.thinking import split_thinking
from earmark.tables import arrow_files, table_files
from earmark.tables.cell_lists import parse_nested
from earmark.tables.rows import (
    MissingColumnError,
    Row,
    Table,
    cell_text,
    column_key,
    read_table,
    table_of_records,
)

# `answer` is not listed, because a benchmark's own metadata would then score 100 %.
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
_LABEL = re.compile(r"^[(<]?[a-z][.):>]+ ")
_PRINTED_LIST = re.compile(r"""\[\s*["'].*["']\s*\]""", re.DOTALL)
_SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


class PredictionOptions(Settings):
    #: The columns of the reply and of the item's id. Either may be a pattern.
    prediction: str | None = None
    prediction_id: str | None = None
    #: What to do with a row whose own question or options differ from the benchmark's.
    changed_questions: Literal["missing", "score"] = "missing"
    #: If the predictions are indexes, the index of the first option. "none" means they are not.
    prediction_first_index: int | Literal["none"] | None = None


@dataclass(frozen=True)
class PredictionTable:
    lines: list[ReplyLine]
    #: By id and variant.
    rows: dict[tuple[str, str], Row]
    notes: list[str]
    #: The column of the replies.
    column: str

    def asks_something_else(self, line: ReplyLine, trial: Trial) -> bool:
        """Whether the row has its own question or options, and they are not the item's."""
        row, item = self.rows[line.id, line.variant or ""], trial.item
        question, own = plain_wording(row["question"]), plain_wording(item.question)
        # The column may hold the whole prompt, with the options after the question.
        is_prompt = own in question and all(
            plain_wording(each) in question for each in item.choices
        )
        if question and question not in (own, plain_wording(trial.prompt.text)) and not is_prompt:
            return True
        if not item.choices or len(options := _options_in(row)) < 2:
            return False
        lists = (item.choices, trial.prompt.choices, without_own_letters(item.choices))
        known = [list(filter(None, map(plain_wording, each))) for each in lists]
        return options not in known and [_LABEL.sub("", each) for each in options] not in known


def table_in_memory(predictions: Any, name: Path) -> Table:
    """From a mapping or a Series by id, or from a DataFrame."""
    import pandas as pd

    if isinstance(predictions, pd.Series):
        if not predictions.index.is_unique:
            raise InputError("An id appears twice in the predictions. Remove one.")
        predictions = predictions.astype(object).where(predictions.notna(), None).to_dict()
    if isinstance(predictions, Mapping):
        return _from_mapping(predictions, name)
    if not isinstance(predictions, pd.DataFrame):
        raise InputError(
            f"The predictions are a {type(predictions).__name__}. Give a path, a DataFrame, or a "
            "dict from id to reply."
        )
    has_id = any(column_key(each) in USUAL_COLUMNS["id"] for each in predictions.columns)
    if not has_id and not isinstance(predictions.index, pd.RangeIndex):
        predictions = predictions.reset_index(names=predictions.index.name or "id")
    if not predictions.columns.is_unique:
        raise InputError("Two columns of the predictions have the same name. Rename one.")
    records = json.loads(predictions.to_json(orient="records", default_handler=str))
    return table_of_records(name, enumerate(records, 1), ())


def table_in_file(path: Path, options: PredictionOptions) -> Table:
    ids, replies = _headings(options)
    if not arrow_files.is_arrow(path) and path.suffix.lower() == ".json":
        objects = table_files.json_objects(text := read_text(path), path)
        if len(objects) == 1 and {*ids, *replies}.isdisjoint(map(column_key, objects[0][1])):
            table_files.refuse_repeated_keys(text, path)
            return _from_mapping(objects[0][1], path)
    try:
        return read_table(path, required=[ids, replies] if options.prediction_id else [replies])
    except MissingColumnError as error:
        raise InputError(
            f"{error} Or name it with --option prediction=COLUMN or --option prediction_id=COLUMN."
        ) from error


def read_prediction_table(
    table: Table, options: PredictionOptions, items: Sequence[Item], reply_column: str | None = None
) -> PredictionTable:
    """If the table has `reply_column`, no other usual column is a candidate for the replies."""
    if (
        table.rows
        and not options.prediction_id
        and {*table.columns}.isdisjoint(USUAL_COLUMNS["id"])
    ):
        table = with_ids(table, items)
    has_id = "id" in table.columns
    ids = _source(table, "prediction_id", options, ["id"] if has_id else USUAL_COLUMNS["id"])
    usual = [name for name in table.columns if name == reply_column] or _REPLY_COLUMNS
    replies = _source(table, "prediction", options, usual)
    column = replies.columns[0]
    # A sheet cannot distinguish an empty reply, which is wrong, from no reply. Other tables can.
    keeps_empty_texts = table.path.suffix.lower() not in _SHEET_SUFFIXES
    kinds = {item.id: item.kind for item in items}
    # A reply may begin with a bracket, so in a sheet only a whole column of lists is unpacked.
    are_lists = not replies.is_pattern and (
        any(isinstance(row.raw.get(column), list) for row in table.rows)
        or (
            not keeps_empty_texts
            and all(_PRINTED_LIST.fullmatch(row[column]) for row in table.rows if row[column])
        )
    )
    first_rows: dict[tuple[str, str], Row] = {}

    def line_of(row: Row) -> ReplyLine:
        id_, variant = ids.text(row), _variant_of(row)
        if not id_:
            raise ValueError(f"'{ids.name}' is empty; fill it in or remove the row")
        first = first_rows.setdefault((id_, variant), row)
        if replies.text(first) != replies.text(row):
            raise ValueError(f"'{id_}' has another prediction in row {first.number}; remove one")
        # The text keeps its thinking, because the published scripts are given all of it. The
        # strict reader removes the thinking itself.
        text = replies.text(row) if replies.is_pattern else row.as_written(column)
        if are_lists and text.strip():
            text = _only_text(row, column, kinds.get(id_))
        reply = Reply(text=text, thinking=row[_THINKING_COLUMN] or split_thinking(text)[1])
        is_given = text.strip() or (keeps_empty_texts and isinstance(row.raw.get(column), str))
        return ReplyLine(id=id_, variant=variant or None, reply=reply if is_given else None)

    lines, notes = table.convert(line_of), []
    if len(table.columns) > 2:
        notes.append(
            f"The predictions' ids are from '{ids.name}', the replies from '{replies.name}'."
        )
    if repeats := len(lines) - len(first_rows):
        notes.append(f"Rows that repeat an id and its prediction were counted once: {repeats:,}.")
    return PredictionTable(lines, first_rows, notes, column)


def _only_text(row: Row, column: str, kind: str | None) -> str:
    """Many scripts store a reply in a list. For a span or a set, the list is the reply."""
    cell = row.raw[column]
    if isinstance(cell, str) and _PRINTED_LIST.fullmatch(row[column]):
        with suppress(ValueError):
            cell = parse_nested(row[column])
    while isinstance(cell, list) and len(cell) == 1:
        cell = cell[0]
    if isinstance(cell, list) and kind not in ("span", "set", None):
        if cell:
            raise ValueError(f"'{column}' lists {len(cell)} replies; keep only one")
        return ""
    return writable(cell) if isinstance(cell, str) else cell_text(cell)


def _headings(options: PredictionOptions) -> tuple[tuple[str, ...], tuple[str, ...]]:
    def named(given: str | None) -> tuple[str, ...]:
        return tuple(Source(given).columns[:1]) if given else ()

    ids = named(options.prediction_id) or USUAL_COLUMNS["id"]
    return ids, named(options.prediction) or _REPLY_COLUMNS


def _source(table: Table, option: str, options: PredictionOptions, usual: Sequence[str]) -> Source:
    if not table.rows:
        return Source(usual[0])
    if given := getattr(options, option):
        return named_source(table, option, given)
    if source := only_candidate(table, option, usual):
        return source
    raise InputError(
        f"{table.path} has no column '{option.removeprefix('prediction_')}', but these: "
        f"{', '.join(table.columns):.200}. Name it with --option {option}=COLUMN."
    )


def _from_mapping(replies: Mapping[Any, Any], name: Path) -> Table:
    """A value is the reply, or a record that holds it."""

    def record(id_: object, value: Any) -> dict[str, Any]:
        if isinstance(value, list) and any(isinstance(each, dict) for each in value):
            raise InputError(
                f"{name}: '{id_}' has a list, not a reply. Give one reply for each id, or a list "
                "of rows that each have an id and a prediction."
            )
        is_nan = isinstance(value, float) and math.isnan(value)
        fields = value if isinstance(value, Mapping) else {"prediction": None if is_nan else value}
        return {**fields, "id": id_}

    return table_of_records(name, enumerate(starmap(record, replies.items()), 1), ())


def _variant_of(row: Row) -> str:
    """From `variant`, or from a numbered `rotate_id`. An item's first trial has no variant."""
    rotation = row["rotate_id"]
    return row["variant"] or (rotation_variant(int(rotation)) if rotation else "")


def _options_in(row: Row) -> list[str]:
    column = next((name for name in LIST_COLUMNS if row[name]), None)
    try:
        if column:
            options = options_in_cell(row, column, row["answer"])
        else:
            options = options_in_columns(row, option_columns(row.raw, bare_letters=True))
    except ValueError:  # Options that cannot be read say nothing about the prediction.
        return []
    return list(filter(None, map(plain_wording, options)))
