"""Making the server hold the tasks that are wanted: each once, and none that is out of date."""

import html
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from earmark.annotation.clip_delivery import ClipDelivery, Playable, Playables
from earmark.annotation.label_studio import LabelStudio, Project, ServerTask
from earmark.annotation.policies import policy_of
from earmark.annotation.pulling import (
    TICKET_FIELD,
    PullSummary,
    ReviewSnapshot,
    project_mark,
    ticket_key,
)
from earmark.annotation.queues import form_names, load_form, load_queue, queue_names
from earmark.annotation.queues.markup import CLIP_SLOTS
from earmark.annotation.queues.queue import Data, passage
from earmark.annotation.task_selection import TaskSelector, WorkItem
from earmark.annotation.verdict_log import ReviewFolder
from earmark.annotation.verdicts import Step, Ticket
from earmark.annotation.workflow import ItemState, item_states
from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.policy import EXTRA
from earmark.core.digests import digest_of
from earmark.core.errors import counted

_TASKS_PER_REQUEST = 1000
_LONGEST_TITLE = 50
_MODEL_VERSION = "earmark"
_KEYS = (
    "Alt+1, Alt+2... play and pause the clips. The key for each option stands beside it. "
    "Ctrl+Enter submits. Choose Audio broken if a clip does not play or is not what it should be."
)


@dataclass(frozen=True)
class QueueSummary:
    title: str
    link: str
    created: int
    #: Wanted too, but already there.
    waiting: int


@dataclass(frozen=True)
class PushSummary:
    pulled: PullSummary
    queues: tuple[QueueSummary, ...]
    withdrawn: int
    #: Items that were not sent because a clip cannot be played, each with the reason.
    unplayable: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def created(self) -> int:
        return sum(queue.created for queue in self.queues)


@dataclass(frozen=True)
class _Layout:
    """What the tasks of one project have in common."""

    stage: str
    queue: str
    page: str
    people: int

    @property
    def mark(self) -> str:
        return digest_of([self.stage, self.page, self.people])[:12]


_Clips = list[tuple[str, Playable]]


class Push:
    """It starts from a fresh pull, so that work which was just done is not asked for again."""

    def __init__(self, snapshot: ReviewSnapshot, studio: LabelStudio) -> None:
        self._snapshot = snapshot
        self._benchmark = snapshot.benchmark
        self._policy = policy_of(self._benchmark)
        self._studio = studio
        self._folder = ReviewFolder(self._benchmark.root)
        self._playables = Playables(self._benchmark, self._folder)
        self._problems = {v.step: v.problem for v in snapshot.ledger.log}
        self._delivery = ClipDelivery(studio, self._folder, self._benchmark.name)

    def run(self, orders: TaskSelector) -> PushSummary:
        items, ledger = self._benchmark.items, self._snapshot.ledger
        standing = item_states(self._benchmark, self._policy, ledger)
        waiting, withdrawn = self._withdraw(standing)
        grouped: dict[_Layout, list[tuple[WorkItem, _Clips]]] = defaultdict(list)
        unplayable = []
        for order in orders.wanted(items, standing, ledger):
            try:
                clips = self._clips(order)
            except UnreadableAudio as error:
                unplayable.append(f"{order.need.step.item}: {error}")
            else:
                grouped[_layout(order)].append((order, clips))
        queues = tuple(self._fill(layout, work, waiting) for layout, work in grouped.items())
        notes = (*orders.notes, *self._notes(orders))
        return PushSummary(self._snapshot.summary, queues, withdrawn, tuple(unplayable), notes)

    def _withdraw(self, standing: Mapping[str, ItemState]) -> tuple[dict[Step, ServerTask], int]:
        """Delete the open tasks that nobody should spend time on. Returns the others."""
        digests = {item.id: item.digest for item in self._benchmark.items} | {"": ""}
        needed = {each.need.step for each in standing.values() if each.need}
        waiting: dict[Step, ServerTask] = {}
        doomed: dict[Project, list[int]] = defaultdict(list)
        for task, ticket in self._snapshot.tasks:
            step = ticket.step
            if not task.is_open:
                continue
            is_begun = any(not annotation["was_cancelled"] for annotation in task.annotations)
            is_wanted = step not in waiting and (step in needed or step.is_extra or not step.item)
            if digests.get(step.item) == step.digest and (is_wanted or is_begun):
                waiting.setdefault(step, task)
            else:
                doomed[task.project].append(task.id)
        for project, ids in doomed.items():
            self._studio.delete_tasks(project, ids)
        # What a push that was killed after its import left undone.
        hidden = {task.project for task in waiting.values() if not task.is_offered}
        for project in hidden | {p for p in self._snapshot.projects if not p.is_requeuing}:
            self._studio.recount(project)
        return waiting, sum(map(len, doomed.values()))

    def _clips(self, order: WorkItem) -> _Clips:
        clips = load_queue(order.need.step.queue).clips(order.item) if order.item else []
        return [(title, self._playables.of(clip)) for title, clip in clips]

    def _fill(
        self,
        layout: _Layout,
        work: Sequence[tuple[WorkItem, _Clips]],
        waiting: Mapping[Step, ServerTask],
    ) -> QueueSummary:
        new = [(order, clips) for order, clips in work if order.need.step not in waiting]
        project = self._project(layout) if new else waiting[work[0][0].need.step].project
        files = {clip.name: clip.path for _, clips in work for _, clip in clips}
        urls = self._delivery.addresses(files, project)
        tasks = [self._task(order, clips, urls) for order, clips in new]
        if layout.queue in queue_names():  # the benchmark's own order may tell the answers
            tasks.sort(key=lambda task: task["data"][TICKET_FIELD])
        for start in range(0, len(tasks), _TASKS_PER_REQUEST):
            self._studio.add_tasks(project, tasks[start : start + _TASKS_PER_REQUEST])
        if any(task["annotations"] for task in tasks):
            self._studio.recount(project)
        link = self._studio.link(project)
        return QueueSummary(project.title, link, len(new), len(work) - len(new))

    def _project(self, layout: _Layout) -> Project:
        mark = f"{project_mark(self._folder)}:{layout.mark}"
        projects = self._snapshot.projects
        if found := next((project for project in projects if mark in project.description), None):
            return found
        if layout.queue in form_names():
            form = load_form(layout.queue)
            guide, instructions = form.guide, form.instructions
        else:
            queue = load_queue(layout.queue)
            guide, instructions = queue.GUIDE, queue.INSTRUCTIONS
        stage = layout.stage.removeprefix(EXTRA)
        ending = f": {stage}" if stage == layout.queue else f": {stage} ({layout.queue})"
        title = self._benchmark.name[: _LONGEST_TITLE - len(ending) - 3] + ending
        if namesakes := sum(project.title.startswith(title) for project in projects):
            title += f" {namesakes + 1}"
        project = self._studio.create_project(
            title,
            f"{guide} Leave this mark as it is: {mark}",
            label_config=layout.page,
            maximum_annotations=layout.people,
            expert_instruction="".join(f"<p>{html.escape(p)}</p>" for p in (*instructions, _KEYS)),
            show_instruction=False,
        )
        projects.append(project)
        return project

    def _task(self, order: WorkItem, clips: _Clips, urls: Mapping[str, str]) -> dict[str, Any]:
        step, item, context = order.need.step, order.item, list(order.context)
        queue = load_queue(step.queue) if item else None
        if (problem := self._problems.get(step)) and not (queue and queue.IS_BLIND):
            context.append(passage("The last attempt could not be used", problem))
        data: Data = queue.data(item) if queue and item else {"number": f"Form {step.round}"}
        data["context"] = context
        if item and "facts" in data:  # only pages that show the answer have facts
            data["facts"] += starmap(passage, self._benchmark.traits(item).review_facts.items())
        key = ticket_key(self._folder, step, data)
        # Before the task exists, or a kill could orphan it.
        if key not in self._snapshot.ticket_keys:
            shown = item and item.replace(timeline=None, published=None, tags={})
            self._folder.tickets.append(Ticket(key=key, step=step, item=shown))
        task = {
            "data": {**data, **_players(clips, urls), TICKET_FIELD: key},
            # The server cannot assign tasks, but it never offers one to somebody who skipped it.
            "annotations": [
                {"completed_by": id_, "was_cancelled": True, "ground_truth": False, "result": []}
                for id_, annotator in self._snapshot.accounts.items()
                if not order.need.admits(annotator)
            ],
        }
        if queue and item and (marks := queue.marks(item)):
            task["predictions"] = [{"model_version": _MODEL_VERSION, "result": marks}]
        return task

    def _notes(self, orders: TaskSelector) -> Iterator[str]:
        for reason, ids in orders.refused.items():
            yield f"{counted(len(ids), 'item')} not sent, such as {ids[0]}: {reason}"
        for stage in self._policy.stages or ():
            for absent in sorted(set(stage.by or ()) - set(self._snapshot.accounts.values())):
                yield f"the stage '{stage.name}' is for {absent}, who has no account yet"
        if converted := self._playables.converted:
            yield f"{counted(converted, 'clip')} copied into 24-bit WAV, which browsers can play"
        if uploaded := self._delivery.uploaded:
            yield f"{counted(uploaded, 'clip')} uploaded, as the server cannot see this disk"


def _layout(order: WorkItem) -> _Layout:
    step = order.need.step
    page = load_queue(step.queue).page(order.item) if order.item else load_form(step.queue).page()
    return _Layout(step.stage, step.queue, page, order.need.people)


def _players(clips: _Clips, urls: Mapping[str, str]) -> Data:
    if not clips:
        return {}
    slots: Data = {slot: [] for slot in CLIP_SLOTS}
    for number, (title, clip) in enumerate(clips, 1):
        slot = CLIP_SLOTS[min(number, len(CLIP_SLOTS)) - 1]
        hotkey = f" (Alt+{number})" if number < len(CLIP_SLOTS) else ""
        slots[slot].append({"title": title + hotkey, "url": urls[clip.name]})
    return slots | {"url": urls[clips[0][1].name]}
