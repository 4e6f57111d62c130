"""The review process of MMAE's paper, and the form on which annotators write new items."""

from earmark.annotation.queues.collecting import (
    VIDEO_FIELDS,
    VIDEO_INSTRUCTION,
    CollectingForm,
    FormField,
)
from earmark.benchmark.settings.policy import Stage
from earmark.suites.mmae.builder.sheet import TAXONOMY, EditParser

STAGES = (
    Stage(name="rubrics", queue="rubrics"),
    Stage(name="inspection", queue="verify", on_failure="revise"),
)

_TERMS = TAXONOMY.facets

FORM = CollectingForm(
    guide="Write an instruction for editing a clip, as somebody would really ask it.",
    instructions=(
        VIDEO_INSTRUCTION,
        "For several clips, put each link and each pair of times on its own line, in the same "
        "order.",
        "For several rounds, put each instruction on its own line.",
    ),
    rows=(
        VIDEO_FIELDS,
        (
            FormField("instruction", "Instruction"),
            FormField("keywords", "Keywords, one on each line", is_list=True, is_required=False),
        ),
        (FormField("modality", "What is heard", tuple(_TERMS["modality"])),),
        (FormField("complexity", "Complexity", tuple(_TERMS["complexity"])),),
        (FormField("operations", "Operations", tuple(_TERMS["operation"]), is_list=True),),
    ),
    reader=lambda sheet: EditParser(sheet, TAXONOMY),
)
