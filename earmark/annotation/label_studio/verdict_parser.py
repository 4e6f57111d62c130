"""Reading the annotations on the server as verdicts."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from earmark.annotation.label_studio.client import ServerTask
from earmark.annotation.queues import load_form, load_queue
from earmark.annotation.queues.markup import CLIP_SLOTS, LEAVE
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts.verdict import (
    OVERWRITTEN,
    TASK_CHANGED,
    Judgement,
    Step,
    Ticket,
    Verdict,
)
from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.core.digests import digest_of

#: The field of a task's data that names its ticket.
TICKET_FIELD = "ticket"
_ADDRESS_FIELDS = {TICKET_FIELD, "url", *CLIP_SLOTS}
_ID_LENGTH = 16
#: The two times of an annotation that was never changed differ by much less than this.
_SHORTEST_CHANGE = timedelta(seconds=1)

_Annotation = Mapping[str, Any]


def ticket_digest(folder: ReviewFolder, step: Step, data: Mapping[str, Any]) -> str:
    shown = {name: value for name, value in data.items() if name not in _ADDRESS_FIELDS}
    return folder.opaque(step.model_dump(), shown)


def annotation_id(ticket: Ticket, annotation: _Annotation) -> str:
    """The id that all versions of the annotation have in the log."""
    return digest_of(_identity(ticket, annotation))[:_ID_LENGTH]


def _identity(ticket: Ticket, annotation: _Annotation) -> list[object]:
    return [ticket.key, annotation["id"], annotation["created_at"]]


@dataclass(frozen=True)
class VerdictParser:
    folder: ReviewFolder
    verdict_log: VerdictLog
    accounts: Mapping[int, str]
    server: str

    def new_verdicts(self, task: ServerTask, ticket: Ticket) -> Iterator[Verdict]:
        """The versions of the task's annotations that the log does not have."""
        for annotation in task.annotations:
            is_timed = annotation.get("lead_time") is not None  # only the page sends a time
            if _is_plain_skip(annotation) and not is_timed:
                continue  # Earmark added this skip to hide the task from that person
            annotator = self._name(annotation["completed_by"])
            id_ = digest_of([_identity(ticket, annotation), annotation["updated_at"]])[:_ID_LENGTH]
            shared_id = annotation_id(ticket, annotation)
            revised = self.verdict_log.versions.get(ticket.revises or "")
            if revised and revised[0].annotator == annotator:
                shared_id = revised[0].annotation
            earlier = self.verdict_log.versions.get(shared_id, [])
            if any(version.id == id_ for version in earlier):
                continue
            fields = self._fields(annotation, task, ticket, is_logged=bool(earlier))
            # A verdict keeps the time at which it first counted, however often it is updated.
            times = [v.created_at for v in earlier if v.is_usable and "raw" not in fields]
            times.append(annotation["updated_at" if earlier else "created_at"])
            yield Verdict(
                **fields,
                id=id_,
                annotation=shared_id,
                step=ticket.step,
                annotator=annotator,
                server=self.server,
                created_at=times[0],
                seconds=annotation.get("lead_time"),
                scripted=not is_timed or annotator.startswith("scripted"),
            )

    def _fields(
        self, annotation: _Annotation, task: ServerTask, ticket: Ticket, is_logged: bool
    ) -> dict[str, Any]:
        raw = json.dumps(annotation["result"])
        # A project may have a Skip button, which also cancels a page that was submitted before.
        if _is_plain_skip(annotation) or (annotation["was_cancelled"] and is_logged):
            return {"decision": "skipped", "raw": raw}
        try:
            judgement = self._judgement(annotation, task, ticket)
        except ValueError as error:
            return {"decision": "invalid", "problem": str(error), "raw": raw}
        return dict(judgement) if judgement.is_usable else {**dict(judgement), "raw": raw}

    def _judgement(self, annotation: _Annotation, task: ServerTask, ticket: Ticket) -> Judgement:
        if annotation.get("updated_by") not in (None, annotation["completed_by"]):
            raise ValueError(f"{OVERWRITTEN} {self._name(annotation['updated_by'])}")
        if ticket_digest(self.folder, ticket.step, task.data) != ticket.key:
            raise ValueError(TASK_CHANGED)
        page = Submission(annotation["result"])
        if page.has_ticked("decision", LEAVE):
            return Judgement(decision="skipped", note=page.text("note") or None)
        if ticket.item:
            return load_queue(ticket.step.queue).read(page, ticket.item)
        form = load_form(ticket.step.queue)
        if row := (judgement := form.read(page)).row:
            form.check(row, self.folder.path)
        return judgement

    def _name(self, account: int) -> str:
        return self.accounts.get(account, f"account {account}")


def _is_plain_skip(annotation: _Annotation) -> bool:
    """Whether it was a skip from the start. Even then it may contain a filled-in page."""
    if not annotation["was_cancelled"]:
        return False
    created, updated = (
        datetime.fromisoformat(annotation[f"{e}_at"]) for e in ("created", "updated")
    )
    return not annotation["result"] or updated - created < _SHORTEST_CHANGE
