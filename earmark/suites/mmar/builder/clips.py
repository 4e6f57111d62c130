"""The task `clips`: from a sheet of links and questions to items."""

import logging
from collections.abc import Iterable, Sequence
from typing import ClassVar

from pydantic import Field, PositiveFloat

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.sheets.item_sheet import ItemSheet, sheet_notes
from earmark.builders.sheets.linked_clips import CutSettings, LinkedClip, cut_clips
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.builders.taxonomy.task import Entry, IdeaForm, TaxonomyTask
from earmark.core.errors import counted
from earmark.core.records import ManifestPath
from earmark.corpora.downloader import Fetching
from earmark.corpora.excerpts import timestamp_of
from earmark.models.structured import ModelSection
from earmark.suites.mmar.builder import prompts
from earmark.suites.mmar.builder.drafted_fields import FieldDrafting
from earmark.suites.mmar.builder.guessing import Guessing
from earmark.suites.mmar.builder.listening import Listening
from earmark.suites.mmar.builder.sheet import QuestionParser, QuestionRow
from earmark.suites.mmar.details import ClipDetails
from earmark.tables.rows import raise_for_rows

_log = logging.getLogger(__name__)

_MOST_ROWS_NAMED = 8


class Clips(TaxonomyTask, CutSettings):
    BASE_TAXONOMY: ClassVar[Taxonomy] = Taxonomy.shipped("earmark.suites.mmar.builder")
    IDEAS: ClassVar[IdeaForm] = prompts.IDEAS

    #: The sheet of questions.
    sheet: ManifestPath
    #: How videos are downloaded.
    fetch: Fetching = Field(default_factory=Fetching)
    #: The number of options to draft for a row that has none. A yes-or-no question gets 2.
    options: int = Field(default=4, ge=2, le=10)
    #: An audio model that describes each clip, so that `draft` can take wrong options from it.
    caption: ModelSection | None = None
    #: A recogniser that transcribes each clip for the same purpose, such as
    #: `whisper:openai/whisper-small`.
    recogniser: str | None = None
    #: A text model that tries each question with drafted options, without the audio.
    guesser: ModelSection | None = None
    #: How often the wrong options are drafted again while the guesser finds the answer.
    redrafts: int = Field(default=3, ge=0, le=20)
    #: A longer clip is kept, but a note names its row.
    longest_s: PositiveFloat = 30

    def entries(self) -> Sequence[Entry]:
        if not self.sheet.exists():
            _log.warning(
                "%s does not exist yet, so all labels count as having no items.", self.sheet
            )
            return []
        sheet = QuestionParser(self.sheet, self.whole_taxonomy).read()
        raise_for_rows(self.sheet, sheet.problems)
        return [Entry(row.question, row.labels) for row in (*sheet.rows, *sheet.ideas)]

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        sheet = QuestionParser(self.sheet, self.whole_taxonomy).read()
        for idea in sheet.ideas:
            context.leave_out(f"row {idea.number}", "it has no link or answer yet", "unused")
        clips = self._cut(sheet, context)
        drafting = FieldDrafting((r for r in sheet.rows if r.id in clips), self.draft, context)
        drafting.add_reasoning()
        drafting.add_choices(
            self.options,
            {id_: clip.plan for id_, clip in clips.items()},
            Listening(self.caption, self.recogniser, drafting.drafter, context),
            Guessing(self.guesser, self.draft, self.redrafts, drafting.drafter, context),
        )
        drafting.add_sub_category(self.whole_taxonomy)
        drafting.add_rubrics()
        _report_undone(drafting, context)
        rows = list(filter(drafting.can_be_asked, drafting.rows.values()))
        self._note(rows, clips, sheet, context)
        return [
            _item(row, clips[row.id], context).assigned(*drafting.assignments(row)) for row in rows
        ]

    def _cut(self, sheet: ItemSheet[QuestionRow], context: PlanContext) -> dict[str, LinkedClip]:
        """Download the videos even for a faulty sheet, so that its spans are checked too."""
        rows = [row.linked for row in sheet.rows if row.excerpts]
        wanted = context.worth_planning([row.id for row in rows])
        is_remote = any(not excerpt.link.path for row in rows for excerpt in row.excerpts)
        if sheet.problems and is_remote and not context.services.dry_run:
            _log.warning(
                "%s has problems. They are listed once the spans have been checked against the "
                "videos; --dry-run lists them now.",
                self.sheet,
            )
        cuts = cut_clips([row for row in rows if row.id in wanted], self, self.fetch, context)
        raise_for_rows(self.sheet, [*sheet.problems, *cuts.problems])
        return {row.id: clip for row, clip in cuts.clips.items()}

    def _note(
        self,
        rows: Sequence[QuestionRow],
        clips: dict[str, LinkedClip],
        sheet: ItemSheet[QuestionRow],
        context: PlanContext,
    ) -> None:
        remarks = sheet.remarks | {
            f"the clip lasts over {self.longest_s:g} s": [
                row.number
                for row in rows
                if round(clips[row.id].plan.recipe.shape.duration_s, 3) > self.longest_s
            ],
            "without a rationale, there is no thinking to draft": [
                row.number for row in rows if not (row.thinking or row.rationale)
            ],
            "thinking or rubrics are missing, and no `draft` model is set": [
                row.number
                for row in rows
                if (row.thinking or row.rationale) and not (row.rubrics or self.draft)
            ],
        }
        for remark, numbers in remarks.items():
            if numbers:
                named = ", ".join(map(str, numbers[:_MOST_ROWS_NAMED]))
                more = ", ..." if len(numbers) > _MOST_ROWS_NAMED else ""
                context.note(f"in {counted(len(numbers), 'row')} ({named}{more}), {remark}")
        for note in sheet_notes(rows, usual_tags=("language", "source")):
            context.note(note)


def _report_undone(drafting: FieldDrafting, context: PlanContext) -> None:
    for row in drafting.rows.values():
        failures = drafting.drafter.failures[row.id]
        reasons = [f"drafting {step} failed ({reason})" for step, reason in failures.items()]
        if not drafting.can_be_asked(row):
            reasons.append("it has no options; write them, or set `draft` to a model that can")
        elif reasons:
            reasons.append(
                "it was built without that field; write it yourself, or try another model"
            )
        if reasons:
            context.leave_out(f"{row.id} (row {row.number})", "; ".join(reasons), "undone")


def _item(row: QuestionRow, clip: LinkedClip, context: PlanContext) -> PlannedItem:
    url, timestamp = timestamp_of(clip.excerpts)
    rationale = {"rationale": row.rationale} if row.rationale else {}
    return PlannedItem(
        id=row.id,
        task=context.task,
        question=row.question,
        choices=row.choices or (),
        answer=row.answer,
        answer_kind=row.answer_kind,
        unit=row.unit,
        tolerance=row.tolerance,
        other_answers=row.other_answers,
        audio=(clip.plan,),
        tags={**row.labels, "source": row.excerpts[0].link.site, **row.other_tags},
        group=row.group,
        thinking=row.thinking,
        cue=row.cue,
        rubrics=row.rubrics,
        details=ClipDetails(url=url, timestamp=timestamp, **rationale),
        drafted=row.drafted or None,
        assignment=clip.assignment,
    )
