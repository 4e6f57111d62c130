"""The one link that leads each annotator to their next task, in whichever queue it is.

This folder is imported by the server, which has Django and Label Studio but not Earmark.
"""

# mypy: ignore-errors
from collections.abc import Callable
from pathlib import Path

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from tasks.models import Task

_LINK = "/earmark/"
_FOLDER = Path(__file__).parent
_SCRIPT_TAG = f'<script src="{_LINK}page.js"></script>'.encode()


class NextWork:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == f"{_LINK}page.js":
            return HttpResponse((_FOLDER / "page.js").read_bytes(), "text/javascript")
        if request.path in (_LINK, _LINK.rstrip("/"), f"{_LINK}waiting"):
            return _next_work(request)
        response = self._get_response(request)
        if request.path.startswith("/projects") and not response.streaming:
            response.content = response.content.replace(b"</body>", _SCRIPT_TAG + b"</body>")
        return response


def _next_work(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return redirect(f"/user/login/?next={_LINK}")
    open_tasks = Task.objects.filter(
        project__organization=request.user.active_organization,
        project__description__contains="earmark:",
        is_labeled=False,
    )
    theirs = open_tasks.exclude(annotations__completed_by=request.user).order_by("id")
    task = next((each for each in theirs.iterator() if not each.has_lock(request.user)), None)
    if request.path.endswith("waiting"):
        return JsonResponse({"has_work": task is not None})
    if task:
        return redirect(f"/projects/{task.project_id}/data?labeling=1")
    return HttpResponse((_FOLDER / "nothing_yet.html").read_bytes())
