"""What a task carries over from an earlier attempt at it, so that nobody has to type twice."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from earmark.annotation.label_studio.task_selection import WorkItem
from earmark.annotation.queues.queue import Data, passage
from earmark.annotation.queues.submission import Submission, tidy
from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import VerdictLog
from earmark.benchmark.settings.policy import REVISION, is_editing_queue

_RETURNED = "This could not be used. Please correct it and submit it again"
_LEFT = "Somebody typed this, and then left the task"


def with_last_attempt(
    context: Sequence[Data], attempts: Sequence[Verdict], page_data: Data
) -> list[Data]:
    """The passages at the top of the page, led by what happened to the last attempt."""
    context = [each for each in context if each.get("title") not in (_RETURNED, _LEFT)]
    if not attempts or attempts[-1].step.is_blind:
        return context
    if problem := attempts[-1].problem:
        return [passage(_RETURNED, f"{problem[0].upper()}{problem[1:]}."), *context]
    shown = {"", *_texts_in(page_data)}
    typed = [text for text in _submission(attempts[-1]).texts() if text not in shown]
    return [passage(_LEFT, "\n".join(typed)), *context] if typed else context


def returned_marks(attempts: Sequence[Verdict]) -> list[Data]:
    """All that the author typed, ticked and drew, except for the decision."""
    if not (attempts and attempts[-1].is_returned):
        return []
    return [
        region
        for region in _submission(attempts[-1]).regions
        if region.get("from_name") != "decision"
    ]


def authors_of_returned(work: WorkItem, verdict_log: VerdictLog) -> set[str]:
    """Those for whom the task is their own work coming back, with a fault or with objections."""
    step = work.need.step
    if (attempts := verdict_log.attempts(step)) and attempts[-1].is_returned:
        return {attempts[-1].annotator}
    if not (work.item and step.stage == REVISION):
        return set()
    return {v.annotator for v in verdict_log.history(work.item) if is_editing_queue(v.step.queue)}


def _submission(attempt: Verdict) -> Submission:
    with suppress(ValueError):
        (submission := Submission(json.loads(attempt.raw or "[]"))).texts()
        return submission
    return Submission([])  # a program sent something that no page could show


def _texts_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield tidy(data)
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts_in(each)
