"""Fetching verdicts from the server, logging them, and turning them into corrections and sheets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.annotation.label_studio.client import LabelStudio, Project, ServerTask
from earmark.annotation.label_studio.verdict_parser import (
    TICKET_FIELD,
    VerdictParser,
    annotation_id,
)
from earmark.annotation.verdicts.collected_sheets import CollectedSheets
from earmark.annotation.verdicts.corrections import ReviewCorrections
from earmark.annotation.verdicts.verdict import Step, Ticket, Verdict
from earmark.annotation.verdicts.verdict_log import Accounts, ReviewFolder, VerdictLog
from earmark.annotation.workflow.rejections import rejection_lines
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.counting import report_held
from earmark.benchmark.item import Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.core.errors import counted


@dataclass(frozen=True)
class PullSummary:
    #: Every version of an annotation that was not in the log yet, including skipped and invalid
    #: ones.
    new: tuple[Verdict, ...]
    corrected_items: int
    sheets: tuple[Path, ...]
    notes: tuple[str, ...]
    #: The files into which the work of the queue `label` was written.
    label_files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class ReviewSnapshot:
    """The server and the benchmark just after a pull."""

    benchmark: Benchmark
    verdict_log: VerdictLog
    accounts: dict[int, str]
    projects: list[Project]
    tasks: list[tuple[ServerTask, Ticket]]
    #: Every ticket that was ever written, by its key.
    tickets: Mapping[str, Ticket]
    summary: PullSummary


def project_mark(folder: ReviewFolder) -> str:
    """The text in a project's description which shows that it belongs to this benchmark folder."""
    return f"earmark:{folder.opaque('project')}"


def pull(benchmark: Benchmark, client: LabelStudio) -> ReviewSnapshot:
    """Log the server's new verdicts and apply them.

    Every step can be repeated and depends only on the log, so an interrupted pull loses nothing.
    """
    folder, accounts = ReviewFolder(benchmark.root), client.accounts()
    folder.save_accounts(
        Accounts(emails=sorted(accounts.values()), maintainer=client.own_account())
    )
    if client.home:
        client.home.register(folder.opaque("project"), benchmark.root)
    projects = [p for p in client.projects() if project_mark(folder) in p.description]
    tickets = {ticket.key: ticket for ticket in folder.tickets.read()}
    listed = [task for project in projects for task in client.tasks(project)]
    tasks = [(t, ticket) for t in listed if (ticket := tickets.get(str(t.data.get(TICKET_FIELD))))]

    before = VerdictLog(folder.verdicts.read())
    parser = VerdictParser(folder, before, accounts, client.url)
    found = (verdict for task, ticket in tasks for verdict in parser.new_verdicts(task, ticket))
    new = sorted(found, key=lambda verdict: verdict.created_at)
    for verdict in new:
        folder.verdicts.append(verdict)
    verdict_log = VerdictLog([*before.entries, *new])

    applied_before = {item.id: item.corrections for item in benchmark.items}
    held_before = {each.id for each in benchmark.decisions.held}
    shown = {ticket.step: ticket.item for ticket in tickets.values()}
    benchmark, conflicts = _corrected(benchmark, verdict_log, shown)
    report_held(benchmark.root, [h for h in benchmark.decisions.held if h.id not in held_before])
    items = benchmark.items
    corrected = sum(item.corrections != applied_before.get(item.id) for item in items)

    sheets = CollectedSheets(folder, verdict_log)
    paths = tuple(sheets.update())
    notes = [
        *(conflicts[verdict.id] for verdict in new if verdict.id in conflicts),
        *(
            f"{each.annotator} changed a blind answer to {each.step.item}. The first one stands"
            for each in verdict_log.changed_answers[len(before.changed_answers) :]
        ),
        *sheets.notes,
        *_deleted_verdict_notes(benchmark, verdict_log, tasks, client.url),
    ]
    if foreign_tasks := len(listed) - len(tasks):
        notes.append(
            f"{counted(foreign_tasks, 'task')} not pushed from this folder, and therefore ignored"
        )
    summary = PullSummary(tuple(new), corrected, paths, tuple(notes))
    return ReviewSnapshot(benchmark, verdict_log, accounts, projects, tasks, tickets, summary)


def _corrected(
    benchmark: Benchmark, verdict_log: VerdictLog, shown: Mapping[Step, Item | None]
) -> tuple[Benchmark, dict[str, str]]:
    """Log the new edits and rejections. Also returns, by verdict, what could not be applied."""
    folder, conflicts = BenchmarkFolder(benchmark.root), dict[str, str]()
    while True:
        if folder.is_finished and folder.items.log():
            folder.items.refresh()
            benchmark = folder.read()
        edits = ReviewCorrections(benchmark.decisions, shown)
        lines = list(edits.next_lines(verdict_log)) or list(rejection_lines(benchmark))
        conflicts |= edits.conflicts
        if not lines:
            return benchmark, conflicts
        ReviewFolder(benchmark.root).corrections.extend(lines)


def _deleted_verdict_notes(
    benchmark: Benchmark,
    verdict_log: VerdictLog,
    tasks: Sequence[tuple[ServerTask, Ticket]],
    server: str,
) -> Iterator[str]:
    expected = {annotation_id(ticket, each) for task, ticket in tasks for each in task.annotations}
    expected |= {mention.id for mention in ReviewFolder(benchmark.root).removed.read()}
    if deleted := [
        v for v in verdict_log.effective if v.server == server and v.annotation not in expected
    ]:
        current = {"", *(item.digest for item in benchmark.items)}
        if deleted := [verdict for verdict in deleted if verdict.step.digest in current]:
            yield (
                f"{counted(len(deleted), 'verdict')} deleted on the server, but kept in the log "
                f"and counted, such as {deleted[0].annotator}'s on "
                f"{deleted[0].step.item or 'a form'}"
            )
