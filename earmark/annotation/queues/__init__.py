"""The kinds of work that annotators do, each with its page."""

from earmark.annotation.queues.answering import Answering
from earmark.annotation.queues.collecting import MMAE_FORM, MMAR_FORM, CollectingForm
from earmark.annotation.queues.correcting import Correcting
from earmark.annotation.queues.judging import Adjudicating, LabellingErrors, Verifying
from earmark.annotation.queues.queue import Queue
from earmark.annotation.queues.rubrics import EditingRubrics
from earmark.benchmark.item import Item
from earmark.benchmark.policy import EDITING_QUEUES
from earmark.suites.starbench.review import MovingCuts

QUEUES: dict[str, Queue] = {
    "answer": Answering(),
    "verify": Verifying(),
    "correct": Correcting(),
    "cuts": MovingCuts(),
    "rubrics": EditingRubrics(),
    "adjudicate": Adjudicating(),
    "errors": LabellingErrors(),
}
#: Queues whose tasks are blank forms, not items.
FORMS: dict[str, CollectingForm] = {"collect-mmar": MMAR_FORM, "collect-mmae": MMAE_FORM}


def editor_for(item: Item) -> str:
    """The queue in which the item's faults can best be mended."""
    if item.kind == "edit":
        return "rubrics"
    return "correct" if QUEUES["cuts"].refusal(item) else "cuts"


def queue_for(item: Item, wanted: str) -> str:
    """A stage's queue, or the nearest one that can take the item."""
    if wanted in EDITING_QUEUES:
        return editor_for(item) if QUEUES[wanted].refusal(item) else wanted
    has_keyed_options = item.kind == "choice" and item.answer is not None
    return wanted if has_keyed_options else "verify"
