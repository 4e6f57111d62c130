"""Sending the needed tasks to the server, each only once, and withdrawing outdated ones."""

import html
from collections import Counter, defaultdict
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
    ticket_digest,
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
_SHORTCUTS_HELP = (
    "Alt+1, Alt+2 and so on play and pause the clips. Each option's keyboard shortcut is shown "
    "beside it. Ctrl+Enter submits. Choose Audio broken if a clip does not play or is not what it "
    "should be."
)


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
    """One push. It starts from a fresh pull, so that finished work is not requested again."""

    def __init__(self, snapshot: ReviewSnapshot, client: LabelStudio) -> None:
        self._snapshot = snapshot
        self._benchmark = snapshot.benchmark
        self._policy = policy_of(self._benchmark)
        self._client = client
        self._folder = ReviewFolder(self._benchmark.root)
        self._playables = Playables(self._benchmark, self._folder)
        self._problems = {v.step: v.problem for v in snapshot.verdict_log.entries}
        self._delivery = ClipDelivery(client, self._folder, self._benchmark.name)

    def run(self, selector: TaskSelector) -> PushSummary:
        items, verdict_log = self._benchmark.items, self._snapshot.verdict_log
        states = item_states(self._benchmark, self._policy, verdict_log)
        waiting, withdrawn = self._withdraw(states)
        grouped: dict[_Layout, list[tuple[WorkItem, _Clips]]] = defaultdict(list)
        unplayable = []
        for work_item in selector.wanted(items, states, verdict_log):
            try:
                clips = self._clips(work_item)
            except UnreadableAudio as error:
                unplayable.append(f"{work_item.need.step.item}: {error}")
            else:
                grouped[_layout(work_item)].append((work_item, clips))
        queues = tuple(
            queue for layout, work in grouped.items() for queue in self._fill(layout, work, waiting)
        )
        notes = (*selector.notes, *self._notes(selector))
        return PushSummary(self._snapshot.summary, queues, withdrawn, tuple(unplayable), notes)

    def _withdraw(self, states: Mapping[str, ItemState]) -> tuple[dict[Step, ServerTask], int]:
        """Delete the open tasks that nobody should spend time on. Returns the others."""
        digests = {item.id: item.digest for item in self._benchmark.items} | {"": ""}
        needed = {each.need.step for each in states.values() if each.need}
        waiting: dict[Step, ServerTask] = {}
        outdated: dict[Project, list[int]] = defaultdict(list)
        for task, ticket in self._snapshot.tasks:
            step = ticket.step
            if not task.is_open:
                continue
            is_begun = any(not annotation["was_cancelled"] for annotation in task.annotations)
            is_wanted = step not in waiting and (step in needed or step.is_extra or not step.item)
            if digests.get(step.item) == step.digest and (is_wanted or is_begun):
                waiting.setdefault(step, task)
            else:
                outdated[task.project].append(task.id)
        for project, ids in outdated.items():
            self._client.delete_tasks(project, ids)
        # Finish the work of a push that was interrupted just after it imported its tasks.
        hidden = {task.project for task in waiting.values() if not task.is_offered}
        for project in hidden | {p for p in self._snapshot.projects if not p.is_requeuing}:
            self._client.recount(project)
        return waiting, sum(map(len, outdated.values()))

    def _clips(self, work_item: WorkItem) -> _Clips:
        clips = (
            load_queue(work_item.need.step.queue).clips(work_item.item) if work_item.item else []
        )
        return [(title, self._playables.of(clip)) for title, clip in clips]

    def _fill(
        self,
        layout: _Layout,
        work: Sequence[tuple[WorkItem, _Clips]],
        waiting: Mapping[Step, ServerTask],
    ) -> Iterator[QueueSummary]:
        new = [
            (work_item, clips) for work_item, clips in work if work_item.need.step not in waiting
        ]
        project = self._project(layout) if new else waiting[work[0][0].need.step].project
        files = {clip.name: clip.path for _, clips in work for _, clip in clips}
        urls = self._delivery.addresses(files, project)
        tasks = [self._task(work_item, clips, urls) for work_item, clips in new]
        if layout.queue in queue_names():  # the benchmark's order may reveal the answers
            tasks.sort(key=lambda task: task["data"][TICKET_FIELD])
        for start in range(0, len(tasks), _TASKS_PER_REQUEST):
            self._client.add_tasks(project, tasks[start : start + _TASKS_PER_REQUEST])
        if any(task["annotations"] for task in tasks):
            self._client.recount(project)
        # If an upgrade of Earmark changed the page, some tasks still wait in an older project.
        steps = (work_item.need.step for work_item, _ in work)
        waiting_in = Counter(waiting[step].project for step in steps if step in waiting)
        for each in dict.fromkeys([project, *waiting_in]):
            created = len(new) if each == project else 0
            yield QueueSummary(each.title, self._client.link(each), created, waiting_in[each])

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
        if same_titles := sum(project.title.startswith(title) for project in projects):
            title += f" {same_titles + 1}"
        project = self._client.create_project(
            title,
            f"{guide} Do not change this mark: {mark}",
            label_config=layout.page,
            maximum_annotations=layout.people,
            expert_instruction="".join(
                f"<p>{html.escape(p)}</p>" for p in (*instructions, _SHORTCUTS_HELP)
            ),
            show_instruction=False,
        )
        projects.append(project)
        return project

    def _task(self, work_item: WorkItem, clips: _Clips, urls: Mapping[str, str]) -> dict[str, Any]:
        step, item, context = work_item.need.step, work_item.item, list(work_item.context)
        queue = load_queue(step.queue) if item else None
        if (problem := self._problems.get(step)) and not (queue and queue.IS_BLIND):
            context.append(passage("The last attempt could not be used", problem))
        data: Data = queue.data(item) if queue and item else {"number": f"Form {step.round}"}
        data["context"] = context
        if item and "facts" in data:  # only pages that show the answer have facts
            data["facts"] += starmap(passage, self._benchmark.traits(item).review_facts.items())
        digest = ticket_digest(self._folder, step, data)
        # Write the ticket first. Otherwise an interruption could leave a task without one.
        if digest not in self._snapshot.ticket_digests:
            shown = item and item.replace(timeline=None, published=None, tags={})
            self._folder.tickets.append(Ticket(key=digest, step=step, item=shown))
        task = {
            "data": {**data, **_players(clips, urls), TICKET_FIELD: digest},
            # The server cannot assign tasks, but it never offers one to somebody who skipped it.
            "annotations": [
                {"completed_by": id_, "was_cancelled": True, "ground_truth": False, "result": []}
                for id_, annotator in self._snapshot.accounts.items()
                if not work_item.need.admits(annotator)
            ],
        }
        if queue and item and (marks := queue.marks(item)):
            task["predictions"] = [{"model_version": _MODEL_VERSION, "result": marks}]
        return task

    def _notes(self, selector: TaskSelector) -> Iterator[str]:
        for reason, ids in selector.refused.items():
            yield f"{counted(len(ids), 'item')} not sent, such as {ids[0]}: {reason}"
        for stage in self._policy.stages or ():
            for absent in sorted(set(stage.by or ()) - set(self._snapshot.accounts.values())):
                yield f"the stage '{stage.name}' is for {absent}, who has no account yet"
        if converted := self._playables.converted:
            yield f"{counted(converted, 'clip')} copied into 24-bit WAV, which browsers can play"
        if uploaded := self._delivery.uploaded:
            yield f"{counted(uploaded, 'clip')} uploaded, because the server cannot read this disk"


def _layout(work_item: WorkItem) -> _Layout:
    step = work_item.need.step
    page = (
        load_queue(step.queue).page(work_item.item)
        if work_item.item
        else load_form(step.queue).page()
    )
    return _Layout(step.stage, step.queue, page, work_item.need.people)


def _players(clips: _Clips, urls: Mapping[str, str]) -> Data:
    if not clips:
        return {}
    slots: Data = {slot: [] for slot in CLIP_SLOTS}
    for number, (title, clip) in enumerate(clips, 1):
        slot = CLIP_SLOTS[min(number, len(CLIP_SLOTS)) - 1]
        hotkey = f" (Alt+{number})" if number < len(CLIP_SLOTS) else ""
        slots[slot].append({"title": title + hotkey, "url": urls[clip.name]})
    return slots | {"url": urls[clips[0][1].name]}
