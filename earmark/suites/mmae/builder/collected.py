"""The task `collected`: from a sheet of clips and instructions to items with rubrics."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from pydantic import Field

from earmark.benchmark import editing
from earmark.benchmark.item import Turn
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.builders.builder import PlanContext
from earmark.builders.planning.captioning import audio_parts, caption_request
from earmark.builders.planning.drafting import Drafter
from earmark.builders.sheets.item_sheet import ItemSheet, sheet_notes
from earmark.builders.sheets.linked_clips import CutSettings, LinkedClip, UsedVideos, cut_clips
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.builders.taxonomy.task import Entry, IdeaForm, TaxonomyTask
from earmark.core.errors import counted
from earmark.core.records import ManifestPath
from earmark.corpora.corpus import MissingCorpus
from earmark.corpora.downloader import Fetching
from earmark.corpora.excerpts import timestamp_of
from earmark.models.structured import ModelSection
from earmark.suites.mmae.builder import prompts
from earmark.suites.mmae.builder.sheet import TAXONOMY, EditParser, EditRow
from earmark.suites.mmae.details import CollectedDetails, needs_consistency
from earmark.tables.rows import raise_for_rows

#: Each row's inputs, by its id.
Inputs = Mapping[str, Sequence[LinkedClip]]

_MOST_FAULTS_NAMED = 10


class Collected(TaxonomyTask, CutSettings):
    BASE_TAXONOMY: ClassVar[Taxonomy] = TAXONOMY
    IDEAS: ClassVar[IdeaForm] = prompts.IDEAS

    #: The sheet of clips and instructions.
    sheet: ManifestPath
    #: How videos are downloaded.
    fetch: Fetching = Field(default_factory=Fetching)
    #: The audio model that describes each clip for `draft`, where the sheet does not.
    caption: ModelSection | None = None
    #: The most rubrics to draft in each category. A small model repeats itself if this is high.
    most_rubrics: int = Field(default=8, ge=1, le=1000)

    def entries(self) -> Sequence[Entry]:
        if not self.sheet.exists():
            return []
        sheet = EditParser(self.sheet, self.whole_taxonomy).read()
        raise_for_rows(self.sheet, sheet.problems)
        rows = (*sheet.rows, *sheet.ideas)
        return [Entry(editing.request_text(row.instructions), row.labels) for row in rows]

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        if not self.sheet.exists():
            raise MissingCorpus(f"{self.sheet} does not exist. Write it, or take the task out.")
        sheet = EditParser(self.sheet, self.whole_taxonomy).read()
        for idea in sheet.ideas:
            context.leave_out(f"row {idea.number}", "it has no clip yet", "unused")
        inputs, drafter = self._cut(sheet, context), Drafter(context)
        rows = [row for row in sheet.rows if row.id in inputs]
        rows = self._with_captions(rows, inputs, drafter, context)
        rows = self._with_rubrics(rows, inputs, drafter, context)
        for row in rows:
            if failures := drafter.failures[row.id]:
                reasons = [f"drafting {step} failed ({why})" for step, why in failures.items()]
                remedy = "it was built without rubrics; write them, or try another model"
                name = f"{row.id} (row {row.number})"
                context.leave_out(name, "; ".join([*reasons, remedy]), "undone")
        for note in self._notes(rows, inputs, drafter):
            context.note(note)
        return [_item(row, inputs[row.id], drafter, context) for row in rows]

    def _cut(self, sheet: ItemSheet[EditRow], context: PlanContext) -> Inputs:
        rows = [row for row in sheet.rows if row.inputs]
        wanted = context.worth_planning([row.id for row in rows])
        linked = [each for row in rows if row.id in wanted for each in row.linked]
        cuts = cut_clips(linked, self, self.fetch, context)
        raise_for_rows(self.sheet, [*sheet.problems, *cuts.problems])
        return {
            row.id: [cuts.clips[each] for each in row.linked]
            for row in rows
            if all(each in cuts.clips for each in row.linked)
        }

    def _with_captions(
        self, rows: Sequence[EditRow], inputs: Inputs, drafter: Drafter, context: PlanContext
    ) -> list[EditRow]:
        uncaptioned = {row.id: inputs[row.id] for row in rows if not (row.captions or row.rubrics)}
        captions: dict[str, list[str]] = {id_: [] for id_ in uncaptioned}
        for index in range(max(map(len, uncaptioned.values()), default=0)):
            heard = {
                id_: clips[index].plan for id_, clips in uncaptioned.items() if index < len(clips)
            }
            parts = audio_parts(heard, context, render=bool(self.caption))
            wanted = {id_: caption_request(part) for id_, part in parts.items()}
            for id_, draft in drafter.draft(f"caption {index + 1}", wanted, self.caption).items():
                captions[id_].append(draft.caption)

        def captioned(row: EditRow) -> EditRow:
            if len(captions.get(row.id, ())) != len(row.inputs):
                return row
            mark = {"captions": drafter.authors(row.id)["caption 1"]}
            return replace(row, captions=tuple(captions[row.id]), drafted=row.drafted | mark)

        return list(map(captioned, rows))

    def _with_rubrics(
        self, rows: Sequence[EditRow], inputs: Inputs, drafter: Drafter, context: PlanContext
    ) -> list[EditRow]:
        will_be_captioned = context.services.dry_run and self.caption is not None
        wanted = {
            row.id: prompts.rubrics(
                row,
                row.captions or [""] * len(row.inputs),
                _durations_s(inputs[row.id]),
                self.most_rubrics,
            )
            for row in rows
            if not row.rubrics and (row.captions or will_be_captioned)
        }
        drafts = drafter.draft("rubrics", wanted, self.draft)

        def completed(row: EditRow) -> EditRow:
            mark = {"rubrics": drafter.authors(row.id)["rubrics"]}
            return replace(row, rubrics=drafts[row.id].rubrics(), drafted=row.drafted | mark)

        return [completed(row) if row.id in drafts else row for row in rows]

    def _notes(self, rows: Sequence[EditRow], inputs: Inputs, drafter: Drafter) -> Iterator[str]:
        without_rubrics = [row for row in rows if not (row.rubrics or drafter.failures[row.id])]
        if without_rubrics := [
            r for r in without_rubrics if not (self.draft and (self.caption or r.captions))
        ]:
            yield (
                f"{counted(len(without_rubrics), 'row')}, such as row {without_rubrics[0].number}, "
                "cannot be scored without rubrics; write them in the sheet or in review, or set "
                "`caption` and `draft`"
            )
        faults = [
            f"row {row.number}: {fault}"
            for row in rows
            if row.rubrics and not any(clip.is_estimate for clip in inputs[row.id])
            for fault in rubric_faults(
                row.rubrics, _durations_s(inputs[row.id]), needs_consistency(row.operations)
            )
        ]
        yield from faults[:_MOST_FAULTS_NAMED]
        if more := len(faults[_MOST_FAULTS_NAMED:]):
            yield f"the sheet's rubrics have {counted(more, 'more fault')}"
        yield from sheet_notes(rows)


def _durations_s(clips: Sequence[LinkedClip]) -> list[float]:
    return [round(clip.plan.recipe.shape.duration_s, 3) for clip in clips]


def _item(
    row: EditRow, clips: Sequence[LinkedClip], drafter: Drafter, context: PlanContext
) -> PlannedItem:
    origins = [timestamp_of(clip.excerpts) for clip in clips]
    details = CollectedDetails(
        operations=row.operations,
        keywords=[list(row.keywords) for _ in row.instructions],
        url="\n".join(url for url, _ in origins),
        timestamp="\n".join(times for _, times in origins),
        **({"captions": row.captions} if row.captions else {}),
    )
    videos = {name: video for clip in clips for name, video in clip.assignment.videos.items()}
    every_clip = tuple(range(len(clips)))
    return PlannedItem(
        id=row.id,
        task=context.task,
        question=editing.request_text(row.instructions),
        turns=tuple(Turn(instruction=text, audio=every_clip) for text in row.instructions),
        audio=tuple(clip.plan for clip in clips),
        rubrics=row.rubrics,
        tags={**row.other_tags, **row.labels},
        group=row.group,
        details=details,
        drafted=row.drafted or None,
    ).assigned(UsedVideos(videos=videos), drafter.assignment(row.id))
