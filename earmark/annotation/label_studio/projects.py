"""The Label Studio project that holds each kind of task."""

import html
from dataclasses import dataclass
from typing import Self

from earmark.annotation.label_studio.client import LabelStudio, Project
from earmark.annotation.label_studio.pulling import ReviewSnapshot, project_mark
from earmark.annotation.label_studio.task_selection import WorkItem
from earmark.annotation.queues import form_names, load_form, load_queue
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.benchmark.settings.policy import EXTRA
from earmark.core.digests import digest_of

#: Label Studio calls the marks on a new page a prediction, and wants a model's name for it.
MODEL_VERSION = "earmark"

_LONGEST_TITLE = 50
_GENERAL_HELP = (
    "Alt+1, Alt+2 and so on play and pause the clips. Each option's keyboard shortcut is shown "
    "beside it. Ctrl+Enter submits.",
    "Choose Audio broken if a clip does not play or is not what it should be. Choose Leave it to "
    "somebody else if you cannot or should not do this task.",
)
_HELP_WITHOUT_ADDON = (
    "What you type is kept only when you submit, so do not leave or reload the page. Click outside "
    "a text box before you press Ctrl+Enter."
)


@dataclass(frozen=True)
class Layout:
    """What the tasks of one project have in common."""

    stage: str
    queue: str
    page: str
    people: int

    @classmethod
    def of(cls, work: WorkItem) -> Self:
        step, item = work.need.step, work.item
        page = load_queue(step.queue).page(item) if item else load_form(step.queue).page()
        return cls(step.stage, step.queue, page, work.need.people)

    @property
    def mark(self) -> str:
        return digest_of([self.stage, self.page, self.people])[:12]


def project_for(layout: Layout, snapshot: ReviewSnapshot, client: LabelStudio) -> Project:
    """Find the project, or create it and add it to the snapshot."""
    benchmark, projects = snapshot.benchmark, snapshot.projects
    mark = f"{project_mark(ReviewFolder(benchmark.root))}:{layout.mark}"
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
    title = benchmark.name[: _LONGEST_TITLE - len(ending) - 3] + ending
    if same_titles := sum(project.title.startswith(title) for project in projects):
        title += f" {same_titles + 1}"
    help_ = (*instructions, *_GENERAL_HELP, *(() if client.home else (_HELP_WITHOUT_ADDON,)))
    project = client.create_project(
        title,
        f"{guide} Do not change this mark: {mark}",
        label_config=layout.page,
        maximum_annotations=layout.people,
        expert_instruction="".join(f"<p>{html.escape(p)}</p>" for p in help_),
        show_instruction=False,
    )
    projects.append(project)
    return project
