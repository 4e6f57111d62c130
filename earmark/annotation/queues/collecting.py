"""Blank forms on which annotators write new items. They come back as rows of a sheet."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from earmark.annotation.queues import markup
from earmark.annotation.queues.submission import Submission, lines_of
from earmark.annotation.verdicts.verdict import Judgement
from earmark.builders.sheets.item_sheet import COLLECTED_PREFIX, RowParser
from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.corpora.links import parse_link
from earmark.tables.sheet_writing import write_sheet

_COMPLETE = "Row complete"


class FormField(NamedTuple):
    """A text box, or a choice if it has `options`."""

    name: str
    title: str
    options: tuple[str, ...] = ()
    #: Whether it takes several lines or ticks. They are stored as a JSON array in the cell.
    is_list: bool = False
    is_required: bool = True

    def control(self) -> str:
        title = self.title if self.is_required else f"{self.title} (optional)"
        requirement = markup.required(f"Fill in: {title}") if self.is_required else {}
        if not self.options:
            return markup.box(title, self.name, "", 2, **requirement)
        kind = "multiple" if self.is_list else "single-radio"
        hotkeys = dict.fromkeys(self.options, "")
        return markup.label(title) + markup.choices(
            self.name, hotkeys, choice=kind, showInline="true", **requirement
        )

    def cell(self, form: Submission) -> str:
        values = form.ticked(self.name, self.options) if self.options else form.lines(self.name)
        if self.is_list and values:
            return json.dumps(values, ensure_ascii=False)
        return "\n".join(values)


@dataclass(frozen=True)
class CollectingForm:
    guide: str
    instructions: tuple[str, ...]
    rows: tuple[tuple[FormField, ...], ...]
    #: Makes the builder's parser for a sheet. A row that it refuses goes back to its author.
    reader: Callable[[Path], RowParser[Any]] | None = None

    @property
    def columns(self) -> list[FormField]:
        return [column for row in self.rows for column in row]

    def page(self) -> str:
        rows = (markup.row(*(column.control() for column in row)) for row in self.rows)
        return markup.page(
            self.guide,
            markup.text("number"),
            markup.when("decision", f"{markup.BROKEN},{markup.LEAVE}", *rows, state="unselected"),
            markup.decision(_COMPLETE),
        )

    def read(self, form: Submission) -> Judgement:
        note = form.text("note") or None
        if form.chosen("decision", [_COMPLETE, markup.BROKEN]) == markup.BROKEN:
            return Judgement(decision="broken", note=note)
        row = {column.name: column.cell(form) for column in self.columns}
        if missing := [c.name for c in self.columns if c.is_required and not row[c.name]]:
            raise ValueError(f"nothing was given for {', '.join(missing)}")
        return Judgement(decision="collected", row=row, note=note)

    def check(self, cells: Mapping[str, str], folder: Path) -> None:
        """Raise ValueError if the builder would refuse this row in a sheet in that folder."""
        if self.reader is None:
            return
        trial = folder / ".trial-row.csv"
        try:
            write_sheet(trial, [sheet_row("trial", cells)])
            problems = self.reader(trial).read().problems
        except InputError as error:
            raise ValueError(
                "the form does not fit into a row of a sheet; look for a very long text or an "
                "unusual character"
            ) from error
        finally:
            trial.unlink(missing_ok=True)
        if problems:
            raise ValueError("; ".join(problem for _, problem in problems))
        for line in lines_of(cells.get("url", "")):
            # Unlike `Path.is_file`, this does not fail on a name that is too long.
            if (path := parse_link(line, folder).path) and not os.path.isfile(path):  # noqa: PTH113
                raise ValueError(f"'{line[:80]}' is neither an http(s) link nor the path of a file")


def sheet_row(annotation: str, cells: Mapping[str, str]) -> dict[str, str]:
    """The sheet's row for a filled-in form."""
    row = {"id": COLLECTED_PREFIX + annotation[:10], **cells}
    if row.get("choices"):  # the form asks for the wrong options, but a sheet lists all options
        options = dict.fromkeys([row["answer"], *json.loads(row["choices"])])
        shuffled = sorted(options, key=lambda option: digest_of([annotation, option]))
        row["choices"] = json.dumps(shuffled, ensure_ascii=False)
    return row


#: The fields and the instruction with which a form asks for a clip from an online video.
VIDEO_FIELDS = (
    FormField("url", "Link to the video"),
    FormField("timestamp", "Start and end, such as 1:05,1:23"),
)
VIDEO_INSTRUCTION = (
    "Find a public video, and give the time span to use. Join several spans with a semicolon."
)
