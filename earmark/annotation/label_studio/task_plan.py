"""Which tasks belong on the server, and which must leave it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from earmark.annotation.label_studio.client import ServerTask
from earmark.annotation.label_studio.pulling import ReviewSnapshot
from earmark.annotation.label_studio.task_selection import (
    TaskSelector,
    WorkItem,
    extra_need,
    is_left_out,
)
from earmark.annotation.verdicts.verdict import Step, Ticket
from earmark.annotation.workflow.staffing import Staffing, is_recent
from earmark.annotation.workflow.standings import ItemState, Need
from earmark.benchmark.item import Item

_Task = tuple[ServerTask, Ticket]


@dataclass(frozen=True)
class Offer:
    work: WorkItem
    #: The accounts that may take it.
    people: frozenset[str]
    #: The open task that already asks for it, if there is one.
    task: ServerTask | None


@dataclass
class TaskPlan:
    offers: list[Offer] = field(default_factory=list)
    removals: list[_Task] = field(default_factory=list)
    #: The items with work that must wait, because only one of its pages may show the answer.
    postponed: list[str] = field(default_factory=list)


class Planner:
    """An item is either blind on the server or shown with its answer, and never both."""

    def __init__(
        self,
        snapshot: ReviewSnapshot,
        states: Mapping[str, ItemState],
        staffing: Staffing,
        hides_colleagues: bool,
    ) -> None:
        #: Whether the server keeps each person's annotations from the others.
        self._hides_colleagues = hides_colleagues
        self._snapshot = snapshot
        self._verdict_log = snapshot.verdict_log
        self._items = {item.id: item for item in snapshot.benchmark.items}
        self._states = states
        self._staffing = staffing

    def plan(self, selector: TaskSelector) -> TaskPlan:
        # Forms have the empty id, and are planned together.
        tasks: dict[str, list[_Task]] = defaultdict(list)
        for task, ticket in self._snapshot.tasks:
            tasks[ticket.step.item].append((task, ticket))
        selected: dict[str, list[WorkItem]] = defaultdict(list)
        items = self._snapshot.benchmark.items
        for work in selector.wanted(items, self._states, self._verdict_log):
            selected[work.need.step.item].append(work)
        plan = TaskPlan()
        for id_ in dict.fromkeys([*selected, *tasks]):
            # Requests beside the policy go first. The policy's step comes back by itself.
            wanted: dict[Step, WorkItem] = {}
            for work in (
                *self._unfinished_requests(tasks[id_]),
                *selected[id_],
                *self._begun_policy_step(id_, tasks[id_], selector),
            ):
                wanted.setdefault(work.need.step, work)
            self._plan_item(plan, id_, list(wanted.values()), tasks[id_])
        return plan

    def _plan_item(
        self, plan: TaskPlan, id_: str, wanted: Sequence[WorkItem], tasks: Sequence[_Task]
    ) -> None:
        offers = [self._offer(work, tasks) for work in wanted]
        # Work that nobody can take must not keep other work off the server.
        offers.sort(key=lambda offer: offer.people.isdisjoint(self._staffing.annotators))
        is_blind = bool(offers) and offers[0].work.need.step.is_blind
        offers = [offer for offer in offers if offer.work.need.step.is_blind == is_blind]
        if len(offers) < len(wanted):
            plan.postponed.append(id_)
        plan.offers += offers
        in_use = {offer.task.id for offer in offers if offer.task}
        for task, ticket in tasks:
            if task.id in in_use:
                continue
            if task.is_open:
                stays = not wanted and self._lacks_last_votes(task, ticket.step)
            else:  # it stays so that its author can update it, unless it reveals an answer
                stays = not is_blind or (self._hides_colleagues and ticket.step.is_blind)
            if not stays:
                plan.removals.append((task, ticket))

    def _offer(self, work: WorkItem, tasks: Iterable[_Task]) -> Offer:
        need = work.need
        people = self._staffing.offered(need, self._states.get(need.step.item))
        usable = (
            task
            for task, ticket in tasks
            if (ticket.step, ticket.revises) == (need.step, work.revises)
            and task.is_open
            and task.overlap == need.people
            # The server never offers a task to the same person twice.
            and people.isdisjoint(map(self._snapshot.accounts.get, task.submitters))
        )
        return Offer(work, people, next(usable, None))

    def _lacks_last_votes(self, task: ServerTask, step: Step) -> bool:
        """Whether a panel has decided, but its last members may be at work on the task."""
        process, item = self._staffing.process, self._items.get(step.item)
        sizes = [process.panel(stage)[0] for stage in process.checks if stage.name == step.stage]
        is_current = item is not None and item.digest == step.digest and sizes == [task.overlap]
        return is_current and 0 < len(self._verdict_log.on(step)) < task.overlap

    def _begun_policy_step(
        self, id_: str, tasks: Sequence[_Task], selector: TaskSelector
    ) -> Iterator[WorkItem]:
        """A step that an earlier push sent stays on offer, whatever this push selects."""
        need = self._states[id_].need if id_ in self._states else None
        if need and any(ticket.step == need.step for _, ticket in tasks):
            yield selector.work_item(self._items[id_], need, self._verdict_log)

    def _unfinished_requests(self, tasks: Sequence[_Task]) -> Iterator[WorkItem]:
        """Earlier requests beside the policy, and updates that could not be used."""
        for task, ticket in reversed(tasks):
            step, context = ticket.step, tuple(task.data.get("context") or ())
            item = self._items.get(step.item)
            if step.item and item is None:
                continue
            yield from self._failed_updates(ticket, item)
            is_request = item is None or (
                step.is_extra
                and item.digest == step.digest
                and not is_left_out(step.queue, self._states[item.id])
            )
            if is_request and (need := extra_need(step, task.overlap, item, self._verdict_log)):
                yield WorkItem(need, item, context)

    def _failed_updates(self, ticket: Ticket, item: Item | None) -> Iterator[WorkItem]:
        """The author gets the same page again. Until then, the earlier version counts."""
        for verdict in self._verdict_log.on(ticket.step):
            last = self._verdict_log.versions[verdict.annotation][-1]
            if last.is_returned and is_recent(last):
                shown = item and ticket.item and ticket.item.replace(tags=item.tags)
                need = Need(ticket.step, only=(verdict.annotator,))
                yield WorkItem(need, shown, revises=verdict.annotation)
