"""Keeping what a person has typed and not yet submitted. `page/drafts.js` writes the content."""

# mypy: ignore-errors
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.timezone import now
from earmark_store import Store
from earmark_submitting import json_object
from earmark_work import Work
from tasks.models import Task, TaskLock

_LARGEST_DRAFT_BYTES = 2_000_000


def of_task(request: HttpRequest, task_id: str) -> HttpResponse:
    """The person's drafts for this task, and for the tasks that it replaces."""
    task, work = get_object_or_404(Task, id=task_id), Work(request.user)
    if not (request.is_maintainer or work.handed_out().filter(id=task_id).exists()):
        raise PermissionDenied
    replaces = (task.meta or {}).get("replaces", [])
    tickets = {task.data.get("ticket"), *replaces}
    drafts = [each for each in work.store.drafts(with_ended=True) if each["ticket"] in tickets]
    return JsonResponse({"drafts": drafts, "replaces": replaces})


def save(request: HttpRequest, ticket: str) -> HttpResponse:
    """The task may be gone by now, so the draft is stored under its ticket."""
    draft = json_object(request) | {"ticket": ticket}
    changes = draft.get("changes")
    is_whole = isinstance(changes, list) and all(isinstance(each, dict) for each in changes)
    if not (is_whole and isinstance(draft.get("time"), int | float)):
        raise BadRequest("A draft needs a time and a list of changes.")
    if len(request.body) > _LARGEST_DRAFT_BYTES:
        raise BadRequest("The draft is too large.")
    Store(request.user.id).save_draft(draft)
    # Somebody who is still typing keeps the task.
    locks = TaskLock.objects.filter(user=request.user, expire_at__gt=now())
    expiry = now() + timedelta(seconds=settings.TASK_LOCK_TTL)
    locks.filter(task__data__ticket=ticket).update(expire_at=expiry)
    return JsonResponse({})
