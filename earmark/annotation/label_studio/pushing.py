"""Sending the needed tasks to the server, each only once, and withdrawing outdated ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

from earmark.annotation.label_studio.client import LabelStudio, Project, ServerTask
from earmark.annotation.label_studio.clip_delivery import ClipDelivery, Playable, Playables
from earmark.annotation.label_studio.projects import MODEL_VERSION, Layout, project_for
from earmark.annotation.label_studio.pulling import PullSummary, ReviewSnapshot, pull
from earmark.annotation.label_studio.returned_work import (
    authors_of_returned,
    returned_marks,
    with_last_attempt,
)
from earmark.annotation.label_studio.task_plan import Offer, Planner, TaskPlan
from earmark.annotation.label_studio.task_selection import TaskSelector, WorkItem
from earmark.annotation.label_studio.verdict_parser import (
    TICKET_FIELD,
    annotation_id,
    ticket_digest,
)
from earmark.annotation.queues import load_queue, queue_names
from earmark.annotation.queues.markup import CLIP_SLOTS
from earmark.annotation.queues.queue import Data, passage
from earmark.annotation.verdicts.verdict import Ticket
from earmark.annotation.verdicts.verdict_log import Mention, ReviewFolder
from earmark.annotation.workflow.policies import policy_of
from earmark.annotation.workflow.staffing import Staffing
from earmark.annotation.workflow.standings import item_states
from earmark.annotation.workflow.team_process import Process
from earmark.annotation.workflow.waiting import WaitingItems, waiting_items
from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import EarmarkError, counted

_TASKS_PER_REQUEST = 1000
_MOST_ATTEMPTS = 5


@dataclass(frozen=True)
class QueueSummary:
    title: str
    link: str
    created: int
    #: Tasks that are also needed, but were already on the server.
    waiting: int


@dataclass(frozen=True)
class PushSummary:
    pulled: PullSummary
    queues: tuple[QueueSummary, ...]
    withdrawn: int
    #: Items that were not sent because a clip cannot be played, each with the reason.
    unplayable: tuple[str, ...]
    notes: tuple[str, ...]
    #: Every pending item, with who can do its next step or why nobody can.
    waiting: tuple[WaitingItems, ...] = ()
    #: The one link that leads each annotator to their next task, if the server has it.
    link: str | None = None
    #: In the queue `label`, the recordings that were not sent because of a fault in their labels.
    mislabelled: tuple[str, ...] = ()

    @property
    def created(self) -> int:
        return sum(queue.created for queue in self.queues)


_Clips = list[tuple[str, Playable]]


def push(benchmark: Benchmark, client: LabelStudio, selector: TaskSelector) -> PushSummary:
    """Pull first, so that finished work is not requested again."""
    snapshot = pull(benchmark, client)
    for _ in range(_MOST_ATTEMPTS):
        if summary := _Push(snapshot, client).run(selector):
            return summary
        first, snapshot = snapshot.summary, pull(snapshot.benchmark, client)
        both = replace(
            snapshot.summary,
            new=(*first.new, *snapshot.summary.new),
            corrected_items=first.corrected_items + snapshot.summary.corrected_items,
            notes=tuple(dict.fromkeys([*first.notes, *snapshot.summary.notes])),
        )
        snapshot = replace(snapshot, summary=both)
    raise EarmarkError("tasks kept changing on the server while they were withdrawn. Push again.")


class _Push:
    def __init__(self, snapshot: ReviewSnapshot, client: LabelStudio) -> None:
        self._snapshot = snapshot
        self._benchmark = snapshot.benchmark
        self._policy = policy_of(self._benchmark)
        self._client = client
        self._folder = ReviewFolder(self._benchmark.root)
        self._playables = Playables(self._benchmark, self._folder)
        self._delivery = ClipDelivery(client, self._folder, self._benchmark.name)
        process, accounts = Process(self._policy), self._folder.accounts()
        self._staffing = Staffing(process, snapshot.verdict_log, accounts)
        self._tickets_of: dict[tuple[str, str], list[Ticket]] = defaultdict(list)
        for ticket in snapshot.tickets.values():
            self._tickets_of[ticket.step.item, ticket.step.queue].append(ticket)

    def run(self, selector: TaskSelector) -> PushSummary | None:
        """Returns None if somebody has just worked on a task that was to be removed."""
        states = item_states(self._benchmark, self._policy, self._snapshot.verdict_log)
        hides_colleagues = self._client.home is not None
        plan = Planner(self._snapshot, states, self._staffing, hides_colleagues).plan(selector)
        if not self._remove(plan.removals):
            return None
        self._delivery.remove_others(clip for item in self._benchmark for clip in item.clips)
        self._update_open_tasks(plan.offers)
        grouped: dict[Layout, list[tuple[Offer, _Clips]]] = defaultdict(list)
        unplayable = []
        for offer in plan.offers:
            try:
                clips = self._clips(offer.work)
            except UnreadableAudio as error:
                unplayable.append(f"{offer.work.need.step.item}: {error}")
            else:
                grouped[Layout.of(offer.work)].append((offer, clips))
        queues = tuple(q for layout, offers in grouped.items() for q in self._fill(layout, offers))
        return PushSummary(
            self._snapshot.summary,
            queues,
            withdrawn=sum(task.is_open for task, _ in plan.removals),
            unplayable=tuple(unplayable),
            notes=(*selector.notes, *self._notes(selector, plan)),
            waiting=waiting_items(self._benchmark, states, self._staffing),
            link=self._client.next_work_link,
        )

    def _remove(self, removals: Sequence[tuple[ServerTask, Ticket]]) -> bool:
        if not removals:
            return True
        self._client.protect_ids()
        ids = {annotation_id(ticket, a) for task, ticket in removals for a in task.annotations}
        logged = sorted(ids & self._snapshot.verdict_log.versions.keys())
        self._folder.removed.extend([Mention(id=id_) for id_ in logged])
        of_project: dict[Project, list[ServerTask]] = defaultdict(list)
        for task, _ in removals:
            of_project[task.project].append(task)
        return all(starmap(self._client.delete_tasks, of_project.items()))

    def _update_open_tasks(self, offers: Sequence[Offer]) -> None:
        """Change who is offered each task. The task stays, because somebody may be typing in it."""
        # A push may have been interrupted just after it imported its tasks.
        miscounted = {project for project in self._snapshot.projects if not project.is_requeuing}
        for offer in offers:
            if (task := offer.task) is None:
                continue
            for annotation in task.annotations:
                person = self._snapshot.accounts.get(annotation["completed_by"])
                if annotation["was_cancelled"] and person in offer.people:
                    self._client.delete_annotation(annotation)
            present = {annotation["completed_by"] for annotation in task.annotations}
            for skip in self._skips(offer):
                if skip["completed_by"] not in present:
                    self._client.add_annotation(task, skip)
            if not task.is_offered:
                miscounted.add(task.project)
        for project in miscounted:
            self._client.recount(project)

    def _skips(self, offer: Offer) -> list[dict[str, Any]]:
        """The server cannot assign tasks, but it never offers one to somebody who skipped it."""
        return [
            {"completed_by": id_, "was_cancelled": True, "ground_truth": False, "result": []}
            for id_, annotator in self._snapshot.accounts.items()
            if annotator not in offer.people
        ]

    def _clips(self, work: WorkItem) -> _Clips:
        clips = load_queue(work.need.step.queue).clips(work.item) if work.item else []
        return [(title, self._playables.of(clip)) for title, clip in clips]

    def _fill(
        self, layout: Layout, offers: Sequence[tuple[Offer, _Clips]]
    ) -> Iterator[QueueSummary]:
        new = [(offer, clips) for offer, clips in offers if offer.task is None]
        # If the page's layout has changed, some tasks still wait in a project with the old one.
        waiting_in = Counter(offer.task.project for offer, _ in offers if offer.task)
        project = (
            project_for(layout, self._snapshot, self._client) if new else next(iter(waiting_in))
        )
        files = {clip.name: clip.path for _, clips in offers for _, clip in clips}
        urls = self._delivery.addresses(files, project)
        tasks = [self._task(offer, clips, urls) for offer, clips in new]
        if layout.queue in queue_names():  # the benchmark's order may reveal the answers
            tasks.sort(key=lambda task: task["data"][TICKET_FIELD])
        for start in range(0, len(tasks), _TASKS_PER_REQUEST):
            self._client.add_tasks(project, tasks[start : start + _TASKS_PER_REQUEST])
        if any(task["annotations"] for task in tasks):
            self._client.recount(project)
        for each in dict.fromkeys([project, *waiting_in]):
            created = len(new) if each == project else 0
            yield QueueSummary(each.title, self._client.link(each), created, waiting_in[each])

    def _task(self, offer: Offer, clips: _Clips, urls: Mapping[str, str]) -> dict[str, Any]:
        work = offer.work
        step, item = work.need.step, work.item
        attempts = self._snapshot.verdict_log.attempts(step)
        queue = load_queue(step.queue) if item else None
        data: Data = queue.data(item) if queue and item else {"number": f"Form {step.round}"}
        data["context"] = with_last_attempt(work.context, attempts, data)
        if item and "facts" in data:  # only pages that show the answer have facts
            data["facts"] += starmap(passage, self._benchmark.traits(item).review_facts.items())
        if work.revises:  # otherwise it could share its ticket with an earlier attempt
            data["revises"] = work.revises
        digest = ticket_digest(self._folder, step, data)
        # Write the ticket first. Otherwise an interruption could leave a task without one.
        if digest not in self._snapshot.tickets:
            shown = item and item.replace(timeline=None, published=None, tags={})
            ticket = Ticket(key=digest, step=step, item=shown, revises=work.revises)
            self._folder.tickets.append(ticket)
        task = {
            "data": {**data, **_players(clips, urls), TICKET_FIELD: digest},
            "annotations": self._skips(offer),
        }
        if self._client.home:
            task["meta"] = self._directions(work, digest)
        if marks := returned_marks(attempts) or (queue.marks(item) if queue and item else []):
            task["predictions"] = [{"model_version": MODEL_VERSION, "result": marks}]
        return task

    def _directions(self, work: WorkItem, key: str) -> Data:
        """What the add-on must know: whose drafts lead to the task, and to whom it comes back."""
        step = work.need.step
        earlier = self._tickets_of[step.item, step.queue]
        directions = {
            "replaces": [
                ticket.key
                for ticket in earlier
                if ticket.key != key and (step.item or ticket.step == step)
            ],
            "back_to": sorted(authors_of_returned(work, self._snapshot.verdict_log)),
        }
        return {name: values for name, values in directions.items() if values}

    def _notes(self, selector: TaskSelector, plan: TaskPlan) -> Iterator[str]:
        for reason, ids in selector.refused.items():
            yield f"{counted(len(ids), 'item')} not sent, such as {min(ids)}: {reason}"
        if postponed := plan.postponed:
            yield (
                f"some work on {counted(len(postponed), 'item')} must wait, such as on "
                f"{postponed[0]}: a blind task and a task that shows its answer are never on the "
                "server together. Push again when the open task is done"
            )
        annotators = self._staffing.annotators
        if unwanted := [
            offer.work.need.step.item
            for offer in plan.offers
            if offer.work.need.step.is_extra and annotators and annotators.isdisjoint(offer.people)
        ]:
            yield (
                f"nobody can take the extra task of {counted(len(unwanted), 'item')}, such as "
                f"{unwanted[0]}: everybody has done it or has seen the answer. Add another person"
            )
        for stage in self._policy.stages or ():
            for absent in sorted(set(stage.by or ()) - set(self._snapshot.accounts.values())):
                yield f"the stage '{stage.name}' is for {absent}, who has no account yet"
        needed = self._staffing.process.people_needed
        if plan.offers and self._policy.team is None and 0 < len(annotators) < needed:
            yield (
                f"the policy may need {needed} people, and the server has "
                f"{counted(len(annotators), 'annotator')}. If nobody else will join, set "
                f"`team: {len(annotators)}` in the policy"
            )
        if converted := self._playables.converted:
            yield f"{counted(converted, 'clip')} copied into 24-bit WAV, which browsers can play"
        if uploaded := self._delivery.uploaded:
            yield f"{counted(uploaded, 'clip')} uploaded, because the server cannot read this disk"


def _players(clips: _Clips, urls: Mapping[str, str]) -> Data:
    if not clips:
        return {}
    slots: Data = {slot: [] for slot in CLIP_SLOTS}
    for number, (title, clip) in enumerate(clips, 1):
        slot = CLIP_SLOTS[min(number, len(CLIP_SLOTS)) - 1]
        hotkey = f" (Alt+{number})" if number < len(CLIP_SLOTS) else ""
        slots[slot].append({"title": title + hotkey, "url": urls[clip.name]})
    return slots | {"url": urls[clips[0][1].name]}
