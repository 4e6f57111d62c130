"""Spatial items from a sheet of questions that people wrote about stereo recordings or videos."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from earmark.audio.edits import Span
from earmark.benchmark.item import item_id
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.linked_clips import CutSettings, LinkedClip, LinkedRow, cut_clips
from earmark.builders.sheet_choices import answer_in, choices_in
from earmark.core.digests import digest_of
from earmark.core.errors import counted, suggestion
from earmark.core.tables import Row, raise_for_rows, read_table
from earmark.corpora.corpus import MissingCorpus
from earmark.corpora.downloader import Fetching
from earmark.corpora.excerpts import read_excerpts, timestamp_of
from earmark.suites.starbench.builder.direction_questions import DirectionQuestion
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES, SpatialKind

_COLUMNS = (("url", "path"), "question", ("choices", "options", "choice_a"), "answer", "category")
_KINDS: dict[str, SpatialKind] = {
    name.casefold(): kind
    for kind, title in SPATIAL_CATEGORIES.items()
    for name in (kind, kind.replace("isa", "iza"), title)
}


class _Entry(NamedTuple):
    linked: LinkedRow
    question: DirectionQuestion
    group: str


def sheet_items(path: Path, fetching: Fetching, context: PlanContext) -> Iterator[PlannedItem]:
    if not path.exists():
        raise MissingCorpus(f"{path} does not exist. Expected a sheet of spatial questions.")
    entries: dict[str, _Entry] = {}
    problems: list[tuple[int, str]] = []
    for row in read_table(path, _COLUMNS).rows:
        try:
            entry = _entry(row, path.parent)
            if (first := entries.setdefault(entry.linked.id, entry)) is not entry:
                raise ValueError(f"it repeats row {first.linked.number}; give each its own `id`")
        except ValueError as error:
            problems.append((row.number, str(error)))
    raise_for_rows(path, problems)
    wanted = context.worth_planning(list(entries))
    rows = [entries[id_].linked for id_ in sorted(wanted)]
    cuts = cut_clips(rows, CutSettings(), fetching, context)
    raise_for_rows(path, cuts.problems)
    for linked, clip in cuts.clips.items():
        id_, (_, question, group) = linked.id, entries[linked.id]
        if fault := _not_stereo(clip):
            context.leave_out(f"{id_} (row {linked.number})", fault, "unusable")
        else:
            yield question.item(id_, clip.plan, "sheet", group=group, assignment=clip.assignment)


def _entry(row: Row, folder: Path) -> _Entry:
    excerpts = read_excerpts(row, folder, "url" if row["url"] or "path" not in row.raw else "path")
    category, choices = row.required("category"), _choices(row)
    if (kind := _KINDS.get(category.casefold())) is None:
        hint = suggestion(category, SPATIAL_CATEGORIES)
        raise ValueError(f"unknown category '{category}'. {hint}")
    key = choices.index(answer_in(row, choices))
    question = DirectionQuestion(kind, row.required("question"), choices, key)
    anchor = digest_of([timestamp_of(excerpts), kind])[:8]
    id_ = item_id("spatial", row["id"]) if row["id"] else f"spatial_{kind}_{anchor}"
    return _Entry(
        LinkedRow(id_, row.number, excerpts), question, row["group"] or excerpts[0].link.name
    )


def _choices(row: Row) -> tuple[str, ...]:
    choices = choices_in(row) or ()
    if not 2 <= len({choice.casefold() for choice in choices if choice}) == len(choices) <= 26:
        raise ValueError("give 2 to 26 choices, all different")
    return choices


def _not_stereo(clip: LinkedClip) -> str | None:
    for span in clip.plan.recipe.find(Span):
        if span.channels != 2:
            return f"its recording has {counted(span.channels, 'channel')}; use a stereo one"
    return None
