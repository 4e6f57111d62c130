"""Submitting and updating an annotation."""

# mypy: ignore-errors
import json
import threading

from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404
from earmark_tasks import own_annotation
from earmark_work import Work
from tasks.models import Annotation, Task
from tasks.serializers import AnnotationSerializer

#: With other fields, one could submit in a colleague's name or move work to another task.
_PAGE_FIELDS = ("result", "lead_time", "was_cancelled")
_VERSION_FIELDS = ("result", "lead_time", "was_cancelled", "updated_at", "updated_by")
# An update rewrites its whole task, and a repeated request may overtake the first.
_ONE_AT_A_TIME = threading.Lock()


def submit(request: HttpRequest, task_id: str) -> HttpResponse:
    task, work = get_object_or_404(Task, id=task_id), Work(request.user)
    with _ONE_AT_A_TIME:
        if not request.is_maintainer:
            if not any(t.filter(id=task_id).exists() for t in (work.handed_out(), work.offered())):
                raise PermissionDenied
            page = _keep_page_fields(request)
            # The page sends again if the server stopped before it could answer.
            for earlier in work.annotations().filter(task=task, lead_time__isnull=False):
                if [earlier.result, earlier.lead_time] == [page.get(f) for f in _PAGE_FIELDS[:2]]:
                    return JsonResponse(AnnotationSerializer(earlier).data, status=201)
        response = request.pass_on()
    if response.status_code == 201 and work.annotations().filter(id=response.data["id"]).exists():
        work.store.add_submitted(task.id, response.data["id"], task.project.title)
    return response


def update(request: HttpRequest, annotation_id: str) -> HttpResponse:
    with _ONE_AT_A_TIME:
        if request.is_maintainer:
            annotation = get_object_or_404(Annotation, id=annotation_id)
        else:
            annotation = own_annotation(request, annotation_id)
            _keep_page_fields(request)
        _remember_version(annotation)
        return request.pass_on()


def json_object(request: HttpRequest) -> dict:
    try:
        content = json.loads(request.body)
    except ValueError as error:
        raise BadRequest("The request is not JSON.") from error
    if not isinstance(content, dict):
        raise BadRequest("The request is not a JSON object.")
    return content


def _keep_page_fields(request: HttpRequest) -> dict:
    page = {name: value for name, value in json_object(request).items() if name in _PAGE_FIELDS}
    request._body, request.GET = json.dumps(page).encode(), QueryDict()
    request.META["CONTENT_TYPE"] = "application/json"
    return page


def _remember_version(annotation: Annotation) -> None:
    """Label Studio keeps only the last version, but of a blind answer the first one counts."""
    serialized, meta = AnnotationSerializer(annotation).data, annotation.task.meta or {}
    versions = meta.setdefault("earlier_versions", {}).setdefault(str(annotation.id), [])
    versions.append({name: serialized[name] for name in _VERSION_FIELDS})
    Task.objects.filter(id=annotation.task_id).update(meta=meta)
