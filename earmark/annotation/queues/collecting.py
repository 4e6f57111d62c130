"""Blank forms on which annotators write new items. They come back as rows of a sheet."""

import json
from dataclasses import dataclass
from typing import NamedTuple

from earmark.annotation.queues import markup
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts import Judgement
from earmark.builders.taxonomy import Taxonomy

_COMPLETE = "Row complete"
_MMAR = Taxonomy.shipped("earmark.suites.mmar.builder").facets
_MMAE = Taxonomy.shipped("earmark.suites.mmae.builder").facets


class FormField(NamedTuple):
    """A text box, or a choice if it has `options`."""

    name: str
    title: str
    options: tuple[str, ...] = ()
    #: Several lines or ticks, which make a JSON array in the cell.
    is_list: bool = False
    is_required: bool = True

    def control(self) -> str:
        title = self.title if self.is_required else f"{self.title} (optional)"
        demand = {"required": "true", "requiredMessage": f"Fill in: {title}"}
        demand = demand if self.is_required else {}
        if not self.options:
            return markup.box(title, self.name, "", 2, **demand)
        kind = "multiple" if self.is_list else "single-radio"
        hotkeys = dict.fromkeys(self.options, "")
        return markup.label(title) + markup.choices(
            self.name, hotkeys, choice=kind, showInline="true", **demand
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

    @property
    def columns(self) -> list[FormField]:
        return [column for row in self.rows for column in row]

    def page(self) -> str:
        rows = (markup.row(*(column.control() for column in row)) for row in self.rows)
        return markup.page(
            self.guide,
            markup.text("number"),
            markup.when("decision", markup.BROKEN, *rows, state="unselected"),
            markup.decision(_COMPLETE),
        )

    def read(self, form: Submission) -> Judgement:
        note = form.text("note") or None
        if form.chosen("decision", [_COMPLETE, markup.BROKEN]) == markup.BROKEN:
            return Judgement(decision="broken", note=note)
        row = {column.name: column.cell(form) for column in self.columns}
        if lacking := [c.name for c in self.columns if c.is_required and not row[c.name]]:
            raise ValueError(f"nothing was given for {', '.join(lacking)}")
        return Judgement(decision="collected", row=row, note=note)


_SOURCE = (
    FormField("url", "Link to the video"),
    FormField("timestamp", "Start and end, such as 1:05,1:23"),
)
_FINDING = "Find a public video, and give the stretch to use. Join stretches with a semicolon."

MMAR_FORM = CollectingForm(
    guide="Write a question that takes listening and several steps of reasoning.",
    instructions=(
        _FINDING,
        "Keep to 30 seconds. The answer must not follow from the picture or the question alone.",
        "Wrong options may be left out: a model can draft them, and somebody will check them.",
    ),
    rows=(
        _SOURCE,
        (FormField("question", "Question"), FormField("rationale", "How the answer follows")),
        (
            FormField("answer", "Right answer"),
            FormField("choices", "Wrong options, one a line", is_list=True, is_required=False),
        ),
        (FormField("modality", "What is heard", tuple(_MMAR["modality"])),),
        (FormField("sub-category", "Kind of reasoning", tuple(_MMAR["sub-category"])),),
        (FormField("language", "Language spoken, such as en", is_required=False),),
    ),
)

MMAE_FORM = CollectingForm(
    guide="Write an instruction for editing a clip, as somebody would really ask it.",
    instructions=(
        _FINDING,
        "For several clips, give one link and one pair of times a line, in the same order.",
        "For several rounds, give one instruction a line.",
    ),
    rows=(
        _SOURCE,
        (
            FormField("instruction", "Instruction"),
            FormField("keywords", "Keywords, one a line", is_list=True, is_required=False),
        ),
        (FormField("modality", "What is heard", tuple(_MMAE["modality"])),),
        (FormField("complexity", "Complexity", tuple(_MMAE["complexity"])),),
        (FormField("operations", "Operations", tuple(_MMAE["operation"]), is_list=True),),
    ),
)
