"""A client for a Label Studio server, whether Earmark started it or somebody else did."""

import json
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from earmark.annotation.label_studio.server import NEXT_WORK_PATH, ServerFolder
from earmark.annotation.label_studio.server_address import LOOPBACK
from earmark.core.errors import EarmarkError, InputError, import_extra

_TIMEOUT_S = 300
_PAGE_SIZE = 2000
# The SDK would repeat a POST whose response was lost, and the server would then do it twice.
_NO_RETRIES = {"max_retries": 0}
_SKIPS_GO_TO_OTHERS = "REQUEUE_FOR_OTHERS"
_NO_ANNOTATORS = {"filter": "filter:tasks:annotators", "type": "List", "operator": "empty"}
_PLACEHOLDER = "This keeps the numbers of deleted tasks from being used again. Do not delete it."
_UPDATED_AT = {"filter": "filter:tasks:updated_at", "type": "Datetime"}
_NEWEST_FIRST = json.dumps({"ordering": ["-tasks:updated_at"]})


@dataclass(frozen=True)
class Project:
    id: int
    title: str
    description: str
    is_requeuing: bool = True


@dataclass(frozen=True)
class ServerTask:
    id: int
    project: Project
    data: dict[str, Any]
    #: These include skips, but not drafts.
    annotations: list[dict[str, Any]]
    #: How many people should annotate it.
    overlap: int
    is_offered: bool
    #: When the task or one of its annotations last changed.
    updated_at: datetime
    #: By an annotation's id, the versions that updates replaced. Only Earmark's server keeps them.
    earlier_versions: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    @property
    def submitters(self) -> set[int]:
        return {each["completed_by"] for each in self.annotations if not each["was_cancelled"]}

    @property
    def is_open(self) -> bool:
        return len(self.submitters) < self.overlap


class LabelStudio:
    def __init__(self, url: str, token: str, audio_root: Path | None, http: Any) -> None:
        self.url = url
        #: The folder that the server serves local files from, if we know of one.
        self.audio_root = audio_root
        #: The address in the links for annotators.
        self.public_url = url
        #: The folder of Earmark's own server. Any other server lacks the add-on.
        self.home: ServerFolder | None = None
        self._http = http
        self._annotations: dict[tuple[int, datetime], list[dict[str, Any]]] = {}
        sdk = import_extra("label_studio_sdk", "review")
        self._sdk = sdk.LabelStudio(
            base_url=url, api_key=token, httpx_client=http, timeout=_TIMEOUT_S
        )

    @property
    def next_work_link(self) -> str | None:
        """The one link for all annotators."""
        return self.public_url + NEXT_WORK_PATH if self.home else None

    def accounts(self) -> dict[int, str]:
        users = self._sdk.users.list(request_options=_NO_RETRIES)
        return {user.id: user.email.lower() for user in users}

    def own_account(self) -> str:
        return str(self._get("/api/current-user/whoami").raise_for_status().json()["email"]).lower()

    def invitation(self) -> str:
        query = urlsplit(self._get("/api/invite").raise_for_status().json()["invite_url"]).query
        return f"{self.public_url}/user/signup/?{query}"

    def link(self, project: Project) -> str:
        """A link to the next task. It bypasses the task table, which shows colleagues' answers."""
        return f"{self.public_url}/projects/{project.id}/data?labeling=1"

    def projects(self) -> list[Project]:
        return [
            Project(p.id, p.title, p.description or "", p.skip_queue == _SKIPS_GO_TO_OTHERS)
            for p in self._sdk.projects.list(
                page_size=100, ordering="id", include="id,title,description,skip_queue"
            )
        ]

    def create_project(self, title: str, description: str, **settings: object) -> Project:
        created = self._sdk.projects.create(
            title=title,
            description=description,
            skip_queue=_SKIPS_GO_TO_OTHERS,
            enable_empty_annotation=False,
            show_skip_button=False,
            request_options=_NO_RETRIES,
            **settings,
        )
        return Project(created.id, title, description)

    def tasks(self, project: Project) -> list[ServerTask]:
        """The project's tasks.

        Fetching annotations is slow, so it is done only for tasks that have some and have changed.
        """
        listing = partial(
            self._sdk.tasks.list, project=project.id, page_size=_PAGE_SIZE, resolve_uri=False
        )
        tasks = list(listing(include="id,data,meta,overlap,is_labeled,updated_at"))
        known, fetched = self._annotations, {}
        if changed := [t.updated_at for t in tasks if (t.id, t.updated_at) not in known]:
            since = _updated("greater_or_equal", min(changed))
            query = json.dumps({"filters": _all_of({**_NO_ANNOTATORS, "value": False}, since)})
            fetched = {t.id: t.annotations for t in listing(fields="all", query=query)}
        return [
            ServerTask(
                t.id,
                project,
                t.data,
                known.setdefault((t.id, t.updated_at), fetched.get(t.id, [])),
                t.overlap,
                not t.is_labeled,
                t.updated_at,
                (t.meta or {}).get("earlier_versions", {}),
            )
            for t in tasks
        ]

    def last_change(self, project: Project) -> object:
        """A value that changes whenever one of the project's tasks does. It is quick to fetch."""
        query = {"query": _NEWEST_FIRST, "include": "id,updated_at", "page_size": 1}
        path = f"/api/tasks?{urlencode({'project': project.id, **query})}"
        return self._get(path).raise_for_status().json()

    def add_tasks(self, project: Project, tasks: Sequence[dict[str, Any]]) -> None:
        self._sdk.projects.import_tasks(id=project.id, request=tasks, request_options=_NO_RETRIES)

    def delete_tasks(self, project: Project, tasks: Sequence[ServerTask]) -> bool:
        """Delete them, except any that changed after it was listed. Returns whether all are gone.

        The server applies that condition, so work that is submitted meanwhile is not lost.
        """
        unchanged = _updated("less_or_equal", max(task.updated_at for task in tasks))
        selection = {"all": False, "included": [task.id for task in tasks]}
        response = self._http.post(
            f"{self.url}/api/dm/actions?id=delete_tasks&project={project.id}",
            json={"filters": _all_of(unchanged), "selectedItems": selection},
            headers=self._headers(),
        )
        return bool(response.raise_for_status().json()["processed_items"] == len(tasks))

    def protect_ids(self) -> None:
        """Call this before deleting tasks, so that their ids are not used again.

        With SQLite, the server numbers imported tasks and annotations from the highest id that
        exists. A page that was still open on a deleted task would then submit to another item.
        """
        project = next((p for p in self.projects() if p.description == _PLACEHOLDER), None)
        project = project or self.create_project("Earmark: placeholder", _PLACEHOLDER)
        older = self.tasks(project)
        self.add_tasks(project, [{"data": {"text": _PLACEHOLDER}, "annotations": [{"result": []}]}])
        if older:
            self.delete_tasks(project, older)

    def add_annotation(self, task: ServerTask, annotation: dict[str, Any]) -> None:
        self._sdk.annotations.create(task.id, **annotation, request_options=_NO_RETRIES)

    def delete_annotation(self, annotation: dict[str, Any]) -> None:
        self._sdk.annotations.delete(annotation["id"])

    def recount(self, project: Project) -> None:
        """Reopen tasks that an imported skip marked as done.

        Changing this setting makes the server count the annotations again.
        """
        for setting in ("REQUEUE_FOR_ME", _SKIPS_GO_TO_OTHERS):
            self._sdk.projects.update(id=project.id, skip_queue=setting)

    def share_folder(self, project: Project, folder: Path) -> bool:
        """Let the project serve files from the folder. Returns False if the server refuses."""
        storages = self._sdk.import_storage.local
        try:
            if not any(each.path == str(folder) for each in storages.list(project=project.id)):
                storages.create(project=project.id, path=str(folder), request_options=_NO_RETRIES)
        except import_extra("label_studio_sdk.core", "review").ApiError as error:
            if error.status_code not in (400, 403, 404):
                raise
            return False
        return True

    def serves(self, path: str) -> bool:
        return bool(self._get(path, Range="bytes=0-3").is_success)  # it refuses HEAD

    def uploads(self, project: Project) -> dict[str, str]:
        """Each uploaded file's address, by its name without the prefix that the server adds."""
        files = [each.file for each in self._sdk.files.list(project.id, all_=True)]
        return {file.rpartition("-")[2]: f"/data/{file}" for file in files}

    def upload(self, project: Project, name: str, path: Path) -> None:
        with path.open("rb") as file:
            self._http.post(
                f"{self.url}/api/projects/{project.id}/import?commit_to_project=false",
                files={"file": (name, file)},
                headers=self._headers(),
            ).raise_for_status()

    def delete_uploads(self, project: Project, names: Collection[str]) -> None:
        for each in self._sdk.files.list(project.id, all_=True):
            if each.file.rpartition("-")[2] in names:
                self._sdk.files.delete(each.id)

    def _get(self, path: str, **headers: str) -> Any:
        return self._http.get(f"{self.url}{path}", headers=self._headers() | headers)

    def _headers(self) -> dict[str, str]:
        """Use the SDK's headers: it knows both kinds of token and renews the short-lived one."""
        return dict(self._sdk._client_wrapper.get_headers())


@contextmanager
def connected() -> Iterator[LabelStudio]:
    """The server that the environment names, or else the one that Earmark runs."""
    home, url = ServerFolder(), os.environ.get("LABEL_STUDIO_URL", "").strip().rstrip("/")
    token = os.environ.get("LABEL_STUDIO_API_KEY", "").strip()
    root = os.environ.get("LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT")
    audio_root = Path(root).absolute() if root else None
    if (own := home.account()) and url in ("", own.url):
        url, token, audio_root = own.url, (url and token) or own.token, home.audio_root
    if not url:
        raise InputError(
            "there is no review server. Start one with `earmark review serve`, or set "
            "LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY."
        )
    if not url.startswith(("http://", "https://")):
        raise InputError(f"LABEL_STUDIO_URL is '{url}'. Begin it with http:// or https://.")
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"set LABEL_STUDIO_API_KEY to a token from {url}/user/account.")
    with connected_to(url, token, audio_root) as client:
        if own and url == own.url:
            client.public_url = own.public_url or url
            client.home = home
        yield client


@contextmanager
def connected_to(url: str, token: str, audio_root: Path | None = None) -> Iterator[LabelStudio]:
    """Connect, and turn any server failure inside the block into a one-line error."""
    sdk_core = import_extra("label_studio_sdk.core", "review")
    httpx = import_extra("httpx", "review")
    try:
        with httpx.Client(
            timeout=_TIMEOUT_S,
            follow_redirects=True,
            trust_env=urlsplit(url).hostname not in LOOPBACK,
        ) as http:
            yield LabelStudio(url, token, audio_root, http)
    except httpx.InvalidURL as error:
        raise InputError(f"LABEL_STUDIO_URL is not an address: {error}.") from error
    except httpx.TransportError as error:
        raise EarmarkError(
            f"Label Studio at {url} does not answer ({str(error) or type(error).__name__}). Start "
            "it (`earmark review serve`) or correct LABEL_STUDIO_URL, then run this command "
            "again."
        ) from error
    except httpx.HTTPStatusError as error:
        response = error.response
        is_json = "json" in response.headers.get("content-type", "")
        body = response.json() if is_json else response.text
        raise _server_error(url, response.status_code, body) from error
    except sdk_core.ApiError as error:
        raise _server_error(url, error.status_code, error.body) from error


def _all_of(*filters: dict[str, Any]) -> dict[str, Any]:
    return {"conjunction": "and", "items": list(filters)}


def _updated(operator: str, time: datetime) -> dict[str, Any]:
    return {**_UPDATED_AT, "operator": operator, "value": f"{time:%Y-%m-%dT%H:%M:%S.%fZ}"}


def _server_error(url: str, status: int, body: object) -> EarmarkError:
    if isinstance(body, dict):
        body = body.get("validation_errors") or body.get("detail") or body
    detail = " ".join(str(body).split())[:200].rstrip(".")
    if detail.startswith("<"):
        return EarmarkError(
            f"{url} answered {status} with a web page, so it may not be Label Studio. Check "
            "LABEL_STUDIO_URL and the server's log."
        )
    if status in (401, 403):
        return InputError(
            f"Label Studio at {url} refused the token ({detail}). Set LABEL_STUDIO_API_KEY to a "
            f"token from {url}/user/account."
        )
    return EarmarkError(f"Label Studio at {url} answered {status}: {detail}.")
