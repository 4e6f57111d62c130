"""The home page, the links that lead to a task, and the script that is added to the editor."""

# mypy: ignore-errors
from collections import Counter
from functools import cache
from itertools import starmap
from pathlib import Path

import earmark_status
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template import Context, Engine, Template
from django.utils.html import escape
from earmark_work import Work, queues
from tasks.models import Task

_FOLDER = Path(__file__).parent
_SCRIPTS = ("notices", "fields", "drafts", "requests", "keys", "cuts", "navigation", "editor")
_LATEST = 30


def home(request: HttpRequest, *, has_changed: bool = False) -> HttpResponse:
    work = Work(request.user)
    annotations = work.annotations().select_related("task", "project")
    titles = dict(annotations.values_list("id", "project__title")) | work.store.submitted()
    waiting = work.offered().values("project", "project__title").annotate(count=Count("id"))
    drafts = starmap(_draft_entry, work.continuations())
    values = {
        "account": request.user.email,
        "has_changed": has_changed,
        "came_back": [_entry(task) for task in work.came_back()],
        "drafts": [each for each in drafts if "id" in each or each["typed"]],
        "waiting": waiting.order_by("project"),
        "totals": sorted(Counter(titles.values()).items()),
        "latest": [_entry(each.task) for each in annotations.order_by("-updated_at")[:_LATEST]],
        "is_maintainer": request.is_maintainer,
        "benchmarks": earmark_status.reports() if request.is_maintainer else (),
    }
    return HttpResponse(_home_page().render(Context(values)), headers={"Cache-Control": "no-store"})


def next_work(request: HttpRequest) -> HttpResponse:
    """The one link. Without a task it shows the home page, which asks again until there is one."""
    work = Work(request.user)
    if urgent := work.urgent():
        return _open(work, urgent[0])
    task = work.offered().first()
    return redirect(_queue_link(task)) if task else home(request)


def changed_work(request: HttpRequest) -> HttpResponse:
    """Where a page goes whose task is gone: to the item's new version, as soon as there is one."""
    work = Work(request.user)
    task = work.successor(request.GET.get("ticket", ""))
    return _open(work, task) if task else home(request, has_changed=True)


def open_task(request: HttpRequest, task_id: str) -> HttpResponse:
    """The home page's links. They lead to no task that the queue would not hand out next."""
    work = Work(request.user)
    if own := work.annotations().filter(task=task_id).first():
        return redirect(f"{_queue_link(own.task)}#task={task_id}&annotation={own.id}")
    listed = [*work.came_back(), *(task for _, task in work.continuations() if task)]
    task = next((each for each in listed if each.id == int(task_id)), None)
    return _open(work, task) if task else redirect("/")


def waiting(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"has_work": Work(request.user).offered().exists()})


def status(request: HttpRequest) -> HttpResponse:
    if not request.is_maintainer:
        raise PermissionDenied
    if (id_ := request.GET.get("id")) not in [each["id"] for each in earmark_status.reports()]:
        raise Http404
    return JsonResponse({"text": earmark_status.report(id_)})


def editor(request: HttpRequest, project_id: str) -> HttpResponse:
    """Without `labeling`, this page is the task table."""
    is_queue = request.GET.get("labeling") == "1" and queues().filter(id=project_id).exists()
    if not (is_queue or request.is_maintainer):
        return redirect("/")
    return with_script(request, request.pass_on())


def with_script(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """The script comes before Label Studio's own, so that it sees every request and key first."""
    if not response.streaming and response.get("Content-Type", "").startswith("text/html"):
        role = "maintainer" if request.is_maintainer else "annotator"
        tag = f'<script src="/earmark/page.js" data-role="{role}"></script>'
        start = b'<div class="app-wrapper">'
        response.content = response.content.replace(start, tag.encode() + start, 1)
    return response


def script(_: HttpRequest) -> HttpResponse:
    parts = ((_FOLDER / "page" / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    source = '(() => {\n"use strict";\n' + "\n".join(parts) + "})();\n"
    return HttpResponse(source, "text/javascript; charset=utf-8")


def refusal(text: str) -> HttpResponse:
    page = f'<!doctype html><title>Earmark</title><p>{escape(text)} <a href="/">Home</a></p>'
    return HttpResponse(page, status=403)


@cache
def _home_page() -> Template:
    return Engine().from_string((_FOLDER / "home.html").read_text(encoding="utf-8"))


def _open(work: Work, task: Task) -> HttpResponse:
    work.take(task)
    return redirect(f"{_queue_link(task)}#task={task.id}")


def _queue_link(task: Task) -> str:
    return f"/projects/{task.project_id}/data?labeling=1"


def _entry(task: Task) -> dict:
    text = task.data.get("question") or task.data.get("number") or f"Task {task.id}"
    return {"id": task.id, "queue": task.project.title, "text": text}


def _draft_entry(draft: dict, task: Task | None) -> dict:
    typed = [each for each in draft["changes"] if each.get("kind") == "text" and each.get("value")]
    return {"ticket": draft["ticket"], "time": draft["time"], "typed": typed} | (
        _entry(task) if task else {"queue": draft.get("queue"), "text": draft.get("heading")}
    )
