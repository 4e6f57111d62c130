"""Fetching verdicts from the server, logging them, and turning them into corrections and sheets."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from earmark.annotation.label_studio import LabelStudio, Project, ServerTask
from earmark.annotation.queues import form_names, load_form, load_queue
from earmark.annotation.queues.markup import CLIP_SLOTS
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdict_log import ReviewFolder, VerdictLog
from earmark.annotation.verdicts import Judgement, Step, Ticket, Verdict
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.corrections import Correction, lapsed, with_corrections
from earmark.benchmark.folder import BenchmarkFolder
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.jsonl import write_records
from earmark.core.sheet_writing import write_sheet

#: The field of a task's data that names its ticket.
TICKET_FIELD = "ticket"
_ADDRESS_FIELDS = {TICKET_FIELD, "url", *CLIP_SLOTS}
_ID_LENGTH = 16


@dataclass(frozen=True)
class PullSummary:
    #: Every version of an annotation that was not in the log yet, including skipped and invalid
    #: ones.
    new: tuple[Verdict, ...]
    corrected_items: int
    sheets: tuple[Path, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class ReviewSnapshot:
    """The server and the benchmark just after a pull."""

    benchmark: Benchmark
    verdict_log: VerdictLog
    accounts: dict[int, str]
    projects: list[Project]
    tasks: list[tuple[ServerTask, Ticket]]
    ticket_digests: frozenset[str]
    summary: PullSummary


def ticket_digest(folder: ReviewFolder, step: Step, data: Mapping[str, Any]) -> str:
    shown = {name: value for name, value in data.items() if name not in _ADDRESS_FIELDS}
    return folder.opaque(step.model_dump(), shown)


def project_mark(folder: ReviewFolder) -> str:
    """The text in a project's description which shows that it belongs to this benchmark folder."""
    return f"earmark:{folder.opaque('project')}"


def pull(benchmark: Benchmark, client: LabelStudio) -> ReviewSnapshot:
    """Log the server's new verdicts and apply them.

    Every step can be repeated and depends only on the log, so an interrupted pull loses nothing.
    """
    folder, accounts = ReviewFolder(benchmark.root), client.accounts()
    projects = [p for p in client.projects() if project_mark(folder) in p.description]
    tickets = {ticket.key: ticket for ticket in folder.tickets.read()}
    listed = [task for project in projects for task in client.tasks(project)]
    tasks = [(t, ticket) for t in listed if (ticket := tickets.get(str(t.data.get(TICKET_FIELD))))]

    log = folder.verdicts.read()
    reader = _VerdictReader(folder, accounts, client.url)
    found = [verdict for task, ticket in tasks for verdict in reader.verdicts(task, ticket)]
    logged = {verdict.id for verdict in log}
    new = sorted((v for v in found if v.id not in logged), key=lambda verdict: verdict.created_at)
    for verdict in new:
        folder.verdicts.append(verdict)
    verdict_log = VerdictLog([*log, *new])

    corrections = _record_corrections(benchmark, folder, verdict_log)
    items = tuple(with_corrections(benchmark.items, corrections))
    corrected = sum(old is not now for old, now in zip(benchmark.items, items, strict=True))
    if corrected:
        write_records(BenchmarkFolder(benchmark.root).items_path, items)
        benchmark = replace(benchmark, items=items)

    notes = [
        *lapsed(items, corrections),
        *_deleted_verdict_notes(benchmark, verdict_log, found, client.url),
    ]
    if foreign_tasks := len(listed) - len(tasks):
        notes.append(
            f"{counted(foreign_tasks, 'task')} not pushed from this folder, and therefore ignored"
        )
    summary = PullSummary(tuple(new), corrected, _write_sheets(folder, verdict_log), tuple(notes))
    return ReviewSnapshot(
        benchmark, verdict_log, accounts, projects, tasks, frozenset(tickets), summary
    )


@dataclass(frozen=True)
class _VerdictReader:
    folder: ReviewFolder
    accounts: Mapping[int, str]
    server: str

    def verdicts(self, task: ServerTask, ticket: Ticket) -> Iterator[Verdict]:
        for annotation in task.annotations:
            is_timed = annotation.get("lead_time") is not None  # only the page sends a time
            if annotation["was_cancelled"] and not is_timed:
                continue  # Earmark added this skip to hide the task from that person
            annotator = self._name(annotation["completed_by"])
            try:
                fields = dict(self._judgement(annotation, task, ticket))
            except ValueError as error:
                raw = json.dumps(annotation["result"])
                fields = {"decision": "invalid", "problem": str(error), "raw": raw}
            identity = [ticket.key, annotation["id"], annotation["created_at"]]
            yield Verdict(
                **fields,
                id=digest_of([identity, annotation["updated_at"]])[:_ID_LENGTH],
                annotation=digest_of(identity)[:_ID_LENGTH],
                step=ticket.step,
                annotator=annotator,
                server=self.server,
                created_at=annotation["created_at"],
                seconds=annotation.get("lead_time"),
                scripted=not is_timed or annotator.startswith("scripted"),
            )

    def _judgement(self, annotation: dict[str, Any], task: ServerTask, ticket: Ticket) -> Judgement:
        if annotation["was_cancelled"]:  # a skip may still contain a filled-in page
            return Judgement(decision="skipped")
        if annotation.get("updated_by") not in (None, annotation["completed_by"]):
            raise ValueError(f"it was overwritten by {self._name(annotation['updated_by'])}")
        if ticket_digest(self.folder, ticket.step, task.data) != ticket.key:
            raise ValueError("the task's text was changed on the server")
        form = Submission(annotation["result"])
        if ticket.item is None:
            return load_form(ticket.step.queue).read(form)
        return load_queue(ticket.step.queue).read(form, ticket.item)

    def _name(self, account: int) -> str:
        return self.accounts.get(account, f"account {account}")


def _record_corrections(
    benchmark: Benchmark, folder: ReviewFolder, verdict_log: VerdictLog
) -> list[Correction]:
    """Record the new edits.

    If an annotator changed an edit before it was applied, only the later version is kept.
    """
    before = folder.corrections.read()
    applied = {id_ for item in benchmark.items for id_ in item.corrections or ()}
    superseded = (
        {v.id for v in verdict_log.entries} - {v.id for v in verdict_log.effective} - applied
    )
    corrections = {each.id: each for each in before if each.id not in superseded}
    for verdict in verdict_log.effective:
        if verdict.edit and verdict.id not in corrections:
            corrections[verdict.id] = Correction(
                id=verdict.id,
                item=verdict.step.item,
                base_digest=verdict.step.digest,
                edit=verdict.edit,
            )
    if (after := list(corrections.values())) != before:
        write_records(folder.corrections.path, after)
    return after


def _deleted_verdict_notes(
    benchmark: Benchmark, verdict_log: VerdictLog, found: Sequence[Verdict], server: str
) -> Iterator[str]:
    present = {verdict.annotation for verdict in found}
    if deleted := [
        v for v in verdict_log.effective if v.server == server and v.annotation not in present
    ]:
        current = {"", *(item.digest for item in benchmark.items)}
        if deleted := [verdict for verdict in deleted if verdict.step.digest in current]:
            yield (
                f"{counted(len(deleted), 'verdict')} deleted on the server, but kept in the log "
                "and "
                f"counted, such as {deleted[0].annotator}'s on {deleted[0].step.item or 'a form'}"
            )


def _write_sheets(folder: ReviewFolder, verdict_log: VerdictLog) -> tuple[Path, ...]:
    paths = []
    for queue in form_names():
        rows = [
            _sheet_row(verdict.annotation, verdict.row)
            for verdict in verdict_log.effective
            if verdict.row and verdict.step.queue == queue
        ]
        if rows:
            paths.append(folder.path / f"{queue.replace('collect', 'collected')}.csv")
            write_sheet(paths[-1], rows)
    return tuple(paths)


def _sheet_row(id_: str, cells: Mapping[str, str]) -> dict[str, str]:
    row = {"id": f"collected-{id_[:10]}", **cells}
    if row.get("choices"):  # the form asks for the wrong options, but a sheet lists all options
        options = dict.fromkeys([row["answer"], *json.loads(row["choices"])])
        shuffled = sorted(options, key=lambda option: digest_of([id_, option]))
        row["choices"] = json.dumps(shuffled, ensure_ascii=False)
    return row
