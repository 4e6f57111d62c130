"""The review process of MMAR's paper, and the form on which annotators write new items."""

from earmark.annotation.queues.collecting import (
    VIDEO_FIELDS,
    VIDEO_INSTRUCTION,
    CollectingForm,
    FormField,
)
from earmark.benchmark.settings.policy import Stage
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.suites.mmar.builder.sheet import QuestionParser

STAGES = (
    Stage(name="correction", queue="correct"),
    Stage(name="inspection", queue="verify", on_failure="revise"),
)

_TAXONOMY = Taxonomy.shipped("earmark.suites.mmar.builder")
_TERMS = _TAXONOMY.facets

FORM = CollectingForm(
    guide="Write a question that takes listening and several steps of reasoning.",
    instructions=(
        VIDEO_INSTRUCTION,
        "Keep to 30 seconds. The answer must not follow from the picture or the question alone.",
        "Wrong options may be left out: a model can draft them, and somebody will check them.",
    ),
    rows=(
        VIDEO_FIELDS,
        (FormField("question", "Question"), FormField("rationale", "How the answer follows")),
        (
            FormField("answer", "Right answer"),
            FormField(
                "choices", "Wrong options, one on each line", is_list=True, is_required=False
            ),
        ),
        (FormField("modality", "What is heard", tuple(_TERMS["modality"])),),
        (FormField("sub-category", "Kind of reasoning", tuple(_TERMS["sub-category"])),),
        (FormField("language", "Language spoken, such as en", is_required=False),),
    ),
    reader=lambda sheet: QuestionParser(sheet, _TAXONOMY),
)
