"""Reading the annotations on the server as verdicts."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from earmark.annotation.label_studio.client import ServerTask
from earmark.annotation.queues import load_form, load_queue
from earmark.annotation.queues.markup import CLIP_SLOTS, LEAVE
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts.verdict import (
    Judgement,
    Mishap,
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
            if _is_plain_skip(annotation) and annotation.get("lead_time") is None:
                continue  # Earmark added this skip to hide the task from that person
            shared_id = annotation_id(ticket, annotation)
            revised = self.verdict_log.versions.get(ticket.revises or "")
            if revised and revised[0].annotator == self._name(annotation["completed_by"]):
                shared_id = revised[0].annotation
            earlier = list(self.verdict_log.versions.get(shared_id, ()))
            # Only of a blind answer does a replaced version matter.
            replaced = task.earlier_versions.get(str(annotation["id"]), ())
            for version in (*(replaced if ticket.step.is_blind else ()), annotation):
                verdict = self._verdict(annotation | version, task, ticket, shared_id, earlier)
                if verdict:
                    earlier.append(verdict)
                    yield verdict

    def _verdict(
        self,
        annotation: _Annotation,
        task: ServerTask,
        ticket: Ticket,
        shared_id: str,
        earlier: Sequence[Verdict],
    ) -> Verdict | None:
        """None if this version is one of the earlier ones."""
        id_ = digest_of([_identity(ticket, annotation), annotation["updated_at"]])[:_ID_LENGTH]
        if any(version.id == id_ for version in earlier):
            return None
        annotator = self._name(annotation["completed_by"])
        seconds = annotation.get("lead_time")  # only the page sends a time
        fields = self._fields(annotation, task, ticket, earlier)
        # A verdict keeps the time at which it first counted, however often it is updated.
        times = [v.created_at for v in earlier if v.is_usable and "raw" not in fields]
        times.append(annotation["updated_at" if earlier else "created_at"])
        return Verdict(
            **fields,
            id=id_,
            annotation=shared_id,
            step=ticket.step,
            annotator=annotator,
            server=self.server,
            created_at=times[0],
            seconds=seconds,
            scripted=seconds is None or annotator.startswith("scripted"),
        )

    def _fields(
        self, annotation: _Annotation, task: ServerTask, ticket: Ticket, earlier: Sequence[Verdict]
    ) -> dict[str, Any]:
        raw = json.dumps(annotation["result"])
        # A project may have a Skip button, which also cancels a page that was submitted before.
        if _is_plain_skip(annotation) or (annotation["was_cancelled"] and earlier):
            return {"decision": "skipped", "raw": raw}
        if found := self._mishap(annotation, task, ticket, earlier):
            return {"decision": "invalid", "mishap": found[0], "problem": found[1], "raw": raw}
        try:
            judgement = self._judgement(annotation, ticket)
        except ValueError as error:
            return {"decision": "invalid", "problem": str(error), "raw": raw}
        return dict(judgement) if judgement.is_usable else {**dict(judgement), "raw": raw}

    def _mishap(
        self, annotation: _Annotation, task: ServerTask, ticket: Ticket, earlier: Sequence[Verdict]
    ) -> tuple[Mishap, str] | None:
        if annotation.get("updated_by") not in (None, annotation["completed_by"]):
            return "overwritten", f"it was overwritten by {self._name(annotation['updated_by'])}"
        if ticket_digest(self.folder, ticket.step, task.data) != ticket.key:
            return "task changed", "the task's text was changed on the server"
        # The log lacks the first version if the first that it saw was already an update.
        is_first_lost = (
            earlier[0].mishap in ("first answer lost", "overwritten")
            if earlier
            else _was_updated(annotation)
        )
        if ticket.step.is_blind and is_first_lost:
            return "first answer lost", "the blind answer was changed before the first was pulled"
        return None

    def _judgement(self, annotation: _Annotation, ticket: Ticket) -> Judgement:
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
    return not (annotation["result"] and _was_updated(annotation))


def _was_updated(annotation: _Annotation) -> bool:
    created, updated = (
        datetime.fromisoformat(annotation[f"{e}_at"]) for e in ("created", "updated")
    )
    return updated - created >= _SHORTEST_CHANGE
