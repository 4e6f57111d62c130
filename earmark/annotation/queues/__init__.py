"""The kinds of work that annotators do, each with its page. A suite may add more."""

from earmark.annotation.queues.answering import Answering
from earmark.annotation.queues.collecting import CollectingForm
from earmark.annotation.queues.correcting import Correcting
from earmark.annotation.queues.judging import Adjudicating, LabellingErrors, Verifying
from earmark.annotation.queues.queue import Queue
from earmark.annotation.queues.rubrics import EditingRubrics
from earmark.benchmark.item import Item
from earmark.benchmark.settings.policy import is_editing_queue
from earmark.benchmark.suite import Suite
from earmark.core.plugins import load_plugin, plugin_names

#: The queue whose tasks are recordings. It is in `annotation/labelling`.
LABEL_QUEUE = "label"

_SHARED_QUEUES: dict[str, type[Queue]] = {
    "answer": Answering,
    "verify": Verifying,
    "correct": Correcting,
    "rubrics": EditingRubrics,
    "adjudicate": Adjudicating,
    "errors": LabellingErrors,
}


def queue_names() -> list[str]:
    """The queues whose tasks are items."""
    return [*_SHARED_QUEUES, *plugin_names("queues")]


def form_names() -> list[str]:
    """The queues whose tasks are blank forms."""
    return plugin_names("forms")


def load_queue(name: str) -> Queue:
    kind: type[Queue] = _SHARED_QUEUES.get(name) or load_plugin("queues", name, "review queue")
    return kind()


def load_form(name: str) -> CollectingForm:
    form: CollectingForm = load_plugin("forms", name, "review form")
    return form


def editor_for(item: Item, suite: Suite) -> str:
    """The queue in which the item's faults can best be corrected."""
    if item.kind == "edit":
        return "rubrics"
    suitable = (name for name in suite.review_queues if not load_queue(name).refusal(item))
    return next(suitable, "correct")


def queue_for(item: Item, wanted: str, suite: Suite) -> str:
    """The stage's queue, or the most similar queue if that one cannot show the item."""
    if is_editing_queue(wanted):
        return editor_for(item, suite) if load_queue(wanted).refusal(item) else wanted
    can_be_answered_blind = item.kind == "choice" and item.answer is not None
    return wanted if can_be_answered_blind else "verify"
