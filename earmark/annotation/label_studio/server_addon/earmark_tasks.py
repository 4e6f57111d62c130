"""What an annotator's editor may read.

A task is put together here from named fields, so that it cannot hold anything of a colleague's.
"""

# mypy: ignore-errors
import json
import re

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404
from earmark_work import Work, queues
from projects.functions.next_task import get_next_task
from projects.models import Project
from tasks.models import Annotation, Task
from tasks.serializers import AnnotationSerializer, PredictionSerializer


def project(request: HttpRequest, project_id: str | None = None) -> HttpResponse:
    """A queue's page layout and counts. The parameters, which could ask for more, are dropped."""
    queue = _queue(project_id or request.GET.get("project", ""))
    request.GET = QueryDict(f"project={queue.id}")
    return request.pass_on()


def next_task_action(request: HttpRequest) -> HttpResponse:
    """The request's filters are ignored, because a filter on results would reveal them."""
    if request.GET.get("id") != "next_task":
        raise PermissionDenied
    return next_task(request, request.GET.get("project", ""))


def next_task(request: HttpRequest, project_id: str) -> HttpResponse:
    """The tasks that the page names as postponed come last."""
    queue, work = _queue(project_id), Work(request.user)
    postponed = [int(id_) for id_ in re.findall(r"\d{1,18}", request.GET.get("postponed", ""))]
    tasks = queue.tasks.order_by("id")
    urgent = [each.id for each in work.urgent() if each.id not in postponed]
    for group in (
        *(tasks.filter(id=id_) for id_ in urgent),
        tasks.exclude(id__in=postponed),
        *(tasks.filter(id=id_) for id_ in postponed),
    ):
        if chosen := get_next_task(request.user, group, queue, dm_queue=False)[0]:
            work.store.add_opened(chosen)
            return _shown(chosen, work)
    raise Http404


def task(request: HttpRequest, task_id: str) -> HttpResponse:
    found, work = get_object_or_404(Task, id=task_id), Work(request.user)
    if not work.handed_out().filter(id=task_id).exists():
        raise PermissionDenied
    return _shown(found, work)


def annotation(request: HttpRequest, annotation_id: str) -> HttpResponse:
    return JsonResponse(AnnotationSerializer(own_annotation(request, annotation_id)).data)


def own_annotation(request: HttpRequest, annotation_id: str) -> Annotation:
    found = get_object_or_404(Annotation, id=annotation_id)
    if not Work(request.user).annotations().filter(id=annotation_id).exists():
        raise PermissionDenied
    return found


def clip(request: HttpRequest) -> HttpResponse:
    address = request.path_info
    if address.startswith("/data/local-files"):
        address = f"/data/local-files/?d={request.GET.get('d', '')}"
    # A task's text may name an address too, so only the players' own fields count.
    tasks = Work(request.user).handed_out().filter(data__icontains=json.dumps(address))
    if not any(address in _addresses(each.data) for each in tasks):
        raise PermissionDenied
    return request.pass_on()


def _addresses(data: dict) -> list[str]:
    entries = [each for value in data.values() if isinstance(value, list) for each in value]
    return [each.get("url") for each in (data, *entries) if isinstance(each, dict)]


def _queue(project_id: str) -> Project:
    if not (project_id.isdecimal() and (found := queues().filter(id=project_id[:18]).first())):
        raise PermissionDenied
    return found


def _shown(task: Task, work: Work) -> HttpResponse:
    own = work.annotations().filter(task=task)
    return JsonResponse(
        {
            "id": task.id,
            "project": task.project_id,
            "data": task.data,
            "predictions": PredictionSerializer(task.predictions.all(), many=True).data,
            "annotations": AnnotationSerializer(own, many=True).data,
            "drafts": [],
        }
    )
