"""Spatial items from a sheet of questions that people wrote about stereo recordings or videos."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.edits import Span
from earmark.benchmark.item import item_id
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.sheets.item_sheet import ItemRow, RowParser
from earmark.builders.sheets.linked_clips import CutSettings, LinkedClip, LinkedRow, cut_clips
from earmark.core.digests import digest_of
from earmark.core.errors import counted, suggestion
from earmark.corpora.corpus import MissingCorpus
from earmark.corpora.downloader import Fetching
from earmark.corpora.excerpts import LinkedExcerpt, read_excerpts, timestamp_of
from earmark.suites.starbench.builder.spatial.direction_questions import WordedQuestion
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES, SpatialKind
from earmark.tables.rows import raise_for_rows

_KINDS: dict[str, SpatialKind] = {
    name.casefold(): kind
    for kind, title in SPATIAL_CATEGORIES.items()
    for name in (kind, kind.replace("isa", "iza"), title)
}


@dataclass(frozen=True)
class _SpatialRow(ItemRow):
    excerpts: tuple[LinkedExcerpt, ...]
    #: None if the row has a fault.
    question: WordedQuestion | None


class _SpatialParser(RowParser[_SpatialRow]):
    REQUIRED_COLUMNS = (
        ("url", "path"),
        "question",
        ("choices", "options", "choice_a"),
        "answer",
        "category",
    )

    def read_row(self) -> _SpatialRow:
        row, attempt = self.row, self.attempt
        link_column = "url" if row["url"] or "path" not in row.raw else "path"
        excerpts = attempt(lambda: read_excerpts(row, self.path.parent, link_column)) or ()
        kind, choices = attempt(self._kind), attempt(self._choices)
        text = attempt(lambda: row.required("question"))
        answer = attempt(lambda: self.answer(choices)) if choices else None
        id_, question = item_id("spatial", row["id"]) if row["id"] else "", None
        if kind and excerpts and not id_:
            id_ = f"spatial_{kind}_{digest_of([timestamp_of(excerpts), kind])[:8]}"
        if kind and text and choices and answer:
            question = WordedQuestion(kind, text, choices, choices.index(answer))
        return _SpatialRow(
            excerpts, question, id=id_, number=row.number, group=self.group(excerpts)
        )

    def _kind(self) -> SpatialKind:
        category = self.row.required("category")
        if (kind := _KINDS.get(category.casefold())) is None:
            hint = suggestion(category, SPATIAL_CATEGORIES)
            raise ValueError(f"unknown category '{category}'. {hint}")
        return kind

    def _choices(self) -> tuple[str, ...]:
        choices = self.options() or ()
        if not 2 <= len({choice.casefold() for choice in choices}) == len(choices) <= 26:
            raise ValueError("give 2 to 26 choices, all different")
        return choices


def sheet_items(path: Path, fetching: Fetching, context: PlanContext) -> Iterator[PlannedItem]:
    if not path.exists():
        raise MissingCorpus(f"{path} does not exist. Expected a sheet of spatial questions.")
    sheet = _SpatialParser(path).read()
    raise_for_rows(path, sheet.problems)
    rows = {row.id: row for row in sheet.rows}
    wanted = [rows[id_] for id_ in sorted(context.worth_planning(list(rows)))]
    linked = [LinkedRow(row.id, row.number, row.excerpts) for row in wanted]
    cuts = cut_clips(linked, CutSettings(), fetching, context)
    raise_for_rows(path, cuts.problems)
    for cut, clip in cuts.clips.items():
        row = rows[cut.id]
        if fault := _not_stereo(clip):
            context.leave_out(f"{row.id} (row {row.number})", fault, "unusable")
        elif row.question:
            yield row.question.item(
                row.id, clip.plan, "sheet", group=row.group, assignment=clip.assignment
            )


def _not_stereo(clip: LinkedClip) -> str | None:
    for span in clip.plan.recipe.find(Span):
        if span.channels != 2:
            return f"its recording has {counted(span.channels, 'channel')}; use a stereo one"
    return None
