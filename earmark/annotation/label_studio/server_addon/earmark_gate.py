"""Every request passes here. The maintainer reaches everything, and others only `_ROUTES`."""

# mypy: ignore-errors
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import urlencode

import earmark_drafts as drafts
import earmark_pages as pages
import earmark_submitting as submitting
import earmark_tasks as tasks
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from earmark_work import is_maintainer
from jwt_auth.auth import TokenAuthenticationPhaseout
from rest_framework.exceptions import AuthenticationFailed

_PUBLIC = re.compile(
    r"/(static|react-app)/.+|/(favicon\.ico|sw\.js|sw-fallback\.js)"
    r"|/(user/login|user/signup|logout|health|api/version|api/token/refresh)/?"
)
_REFUSAL = "An annotator's account reaches only its own work."


class _Route(NamedTuple):
    method: str
    #: Its groups are the handler's arguments. A final slash is optional.
    path: str
    handler: Callable[..., HttpResponse]
    #: Otherwise the maintainer gets Label Studio's own response.
    is_for_maintainer: bool = False


def _unchanged(request: HttpRequest) -> HttpResponse:
    return request.pass_on()


_ROUTES = (
    _Route("GET", r"", pages.home, True),
    _Route("GET", r"/earmark", pages.next_work, True),
    _Route("GET", r"/earmark/changed", pages.changed_work, True),
    _Route("GET", r"/earmark/open/(\d{1,18})", pages.open_task, True),
    _Route("GET", r"/earmark/waiting", pages.waiting, True),
    _Route("GET", r"/earmark/status", pages.status, True),
    _Route("GET", r"/earmark/page\.js", pages.script, True),
    _Route("GET", r"/earmark/tasks/(\d{1,18})/drafts", drafts.of_task, True),
    _Route("PUT", r"/earmark/drafts/([0-9a-f]{1,64})", drafts.save, True),
    _Route("GET", r"/projects/(\d{1,18})/data", pages.editor, True),
    _Route("POST", r"/api/tasks/(\d{1,18})/annotations", submitting.submit, True),
    _Route("PATCH", r"/api/annotations/(\d{1,18})", submitting.update, True),
    _Route("GET", r"/api/annotations/(\d{1,18})", tasks.annotation),
    _Route("GET", r"/api/tasks/(\d{1,18})", tasks.task),
    _Route("GET", r"/api/projects/(\d{1,18})/next", tasks.next_task),
    _Route("POST", r"/api/dm/actions", tasks.next_task_action),
    _Route("GET", r"/api/projects/(\d{1,18})(?:/label-stream-history)?", tasks.project),
    _Route("GET", r"/api/dm/(?:project|columns)", tasks.project),
    _Route("GET", r"/data/(?:local-files|upload/.+)", tasks.clip),
    _Route("GET", r"/api/current-user/(?:whoami|token)", _unchanged),
    _Route("GET", r"/projects(?:/\d+)?|/user/account(?:/[\w-]+)?", lambda _: redirect("/")),
)


class Gate:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if _PUBLIC.fullmatch(request.path_info):
            return self._get_response(request)
        try:  # as in Label Studio's views, a token comes before the session
            if found := TokenAuthenticationPhaseout().authenticate(request):
                request.user = found[0]
        except AuthenticationFailed as error:
            return _error(401, str(error))
        if not request.user.is_authenticated:
            if request.method == "GET" and _wants_page(request):
                return redirect(f"/user/login/?{urlencode({'next': request.get_full_path()})}")
            return _error(401, "Log in first.")
        request.pass_on = lambda: self._get_response(request)
        try:
            return self._answer(request)
        except PermissionDenied:
            return pages.refusal(_REFUSAL) if _wants_page(request) else _error(403, _REFUSAL)
        except Http404:
            return _error(404, "This is not on the server.")
        except BadRequest as error:
            return _error(400, str(error))

    def _answer(self, request: HttpRequest) -> HttpResponse:
        request.is_maintainer = is_maintainer(request.user)
        for route in _ROUTES:
            applies = route.is_for_maintainer or not request.is_maintainer
            match = re.fullmatch(f"(?:{route.path})/?", request.path_info)
            if applies and match and route.method == request.method:
                return route.handler(request, *match.groups())
        if not request.is_maintainer:
            raise PermissionDenied
        return pages.with_script(request, request.pass_on())


def _wants_page(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "")


def _error(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
