"""The real Label Studio, started as `earmark review serve` starts it, and scripted annotators."""

import json
import os
import socket
from contextlib import ExitStack, nullcontext
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest

from earmark.annotation.label_studio.pulling import project_mark
from earmark.annotation.verdicts import verdict_log
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api import reviewing
from earmark.api.reviewing import serve_review
from tests.annotation.fake_studio import FakeStudio
from tests.support import needs

_PROJECT_UV = Path(__file__).parents[2] / ".tools" / "uv" / "bin"
_PASSWORD = "only for these tests"
_TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
_LOOPBACK_ONLY = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
]


@pytest.fixture(autouse=True)
def review_home(request, tmp_path_factory, monkeypatch):
    """No test finds a developer's own server."""
    for name in [name for name in os.environ if name.startswith("LABEL_STUDIO_")]:
        monkeypatch.delenv(name)
    if "server" in request.fixturenames:
        home = request.getfixturevalue("server").account_path.parent
    else:
        home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("EARMARK_REVIEW_HOME", str(home))
    return home


class RestartableServer:
    """It has the attributes of the running `ReviewServer`."""

    def __init__(self, home):
        self._home, self._stack = home, ExitStack()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]

    def __getattr__(self, name):
        return getattr(self._running, name)

    def start(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("EARMARK_REVIEW_HOME", str(self._home))
            patch.setenv("PATH", f"{_PROJECT_UV}{os.pathsep}{os.environ['PATH']}")
            self._running = self._stack.enter_context(serve_review(self._port))

    def stop(self):
        self._stack.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Set EARMARK_TEST_REVIEW_HOME to keep the installation from one test run to the next."""
    home = os.environ.get("EARMARK_TEST_REVIEW_HOME") or tmp_path_factory.mktemp("label-studio")
    running = RestartableServer(home)
    running.start()
    yield running
    running.stop()


@pytest.fixture
def maintainer(server):
    """An HTTP client with the maintainer's token."""
    headers = {"Authorization": f"Token {json.loads(server.account_path.read_text())['token']}"}
    with httpx.Client(base_url=server.url, headers=headers, timeout=120, trust_env=False) as http:
        yield http


@pytest.fixture
def empty_server(maintainer):
    """For tests of the links and pages that also show the tasks of other tests."""
    with reviewing.connected() as studio:
        studio.protect_ids()
        for project in studio.projects():
            if "earmark:" in project.description:
                maintainer.delete(f"/api/projects/{project.id}/").raise_for_status()


class Annotator:
    """An account made through the invitation, which works through the server's API."""

    def __init__(self, server, name):
        self.email = f"scripted-{name}@earmark.invalid"
        self.http = httpx.Client(base_url=server.url, timeout=120, trust_env=False)
        assert self._submit(server.invitation) or self._submit("/user/login/")
        self.cookies = dict(self.http.cookies)
        token = self.http.get("/api/current-user/token").json()["token"]
        self.http.cookies.clear()
        self.http.headers["Authorization"] = f"Token {token}"

    def _submit(self, form_url):
        self.http.get(form_url)
        fields = {"email": self.email, "password": _PASSWORD}
        fields["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
        return self.http.post(form_url, data=fields).status_code == 302

    def next_task(self, queue):
        """The task that the queue's link would show, or None."""
        project = urlsplit(queue.link).path.split("/")[2]
        response = self.http.get(f"/api/projects/{project}/next")
        return None if response.status_code == 404 else response.raise_for_status().json()

    def annotate(self, task_id, result, **fields):
        response = self.http.post(
            f"/api/tasks/{task_id}/annotations/", json={"result": result, **fields}
        )
        return response.raise_for_status().json()["id"]

    def update(self, annotation_id, result):
        url = f"/api/annotations/{annotation_id}/"
        self.http.patch(url, json={"result": result}).raise_for_status()


@pytest.fixture(scope="session")
def annotators(server):
    people = [Annotator(server, name) for name in "abc"]
    yield people
    for person in people:
        person.http.close()


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """The review commands use a stand-in for the server."""
    studio = FakeStudio(tmp_path / "served")
    monkeypatch.setattr(reviewing, "connected", lambda: nullcontext(studio))
    # The salt decides the order of the tasks, which a seeded test must be able to repeat.
    monkeypatch.setattr(verdict_log, "secrets", SimpleNamespace(token_hex=lambda _: "salt"))
    return studio


@pytest.fixture
def tasks_of():
    """`tasks_of(bench)` lists the benchmark's tasks on the server, with their steps."""

    def listed(bench):
        folder = ReviewFolder(bench)
        steps = {ticket.key: ticket.step for ticket in folder.tickets.read()}
        with reviewing.connected() as studio:
            ours = [p for p in studio.projects() if project_mark(folder) in p.description]
            return [(t, steps[t.data["ticket"]]) for p in ours for t in studio.tasks(p)]

    return listed


class Desk:
    """An annotator's tab in the real Chromium."""

    def __init__(self, page, screenshots):
        self.page = page
        self._screenshots = screenshots

    def open(self, queue, clips):
        """Follow the queue's link, and wait until that many clips are decoded."""
        self.page.goto(queue.link)
        return self.loaded(clips)

    def loaded(self, clips):
        self.page.locator("button[name=submit]").wait_for()
        self.page.wait_for_function(
            """(clips) => {
                const audio = [...document.querySelectorAll('audio')];
                return audio.length == clips && audio.every((each) => each.duration > 0)
                    && !document.querySelector('loading-progress-bar');
            }""",
            arg=clips,
        )
        return self.page

    def await_parts(self, count):
        """Wait until the waveform has this many parts. They are drawn after the clip has loaded."""
        self.page.wait_for_function(
            """(count) => {
                const parts = Htx.annotationStore.selected.regions.filter((r) => r.labels.length);
                return parts.length == count && parts.every((each) => each._ws_region);
            }""",
            arg=count,
        )
        self.page.evaluate(_TWO_FRAMES)

    def submit(self, name):
        self.photograph(name)
        with self.page.expect_response(
            lambda response: response.request.method == "POST" and "/annotations" in response.url
        ) as submitted:
            self.page.keyboard.press("Control+Enter")
        assert submitted.value.status == 201

    def box(self, name):
        """A text box. Once it has been submitted, its name has a suffix."""
        return self.page.locator(f'textarea[name="{name}"], textarea[name^="{name}:"]')

    def await_text(self, name, text):
        from playwright.sync_api import expect

        expect(self.box(name)).to_have_value(text, timeout=60_000)

    def pointer_at(self, share):
        """The place on the screen at this share of the waveform's length."""
        area = self.page.locator("#waveform-layer-main").bounding_box()
        return area["x"] + area["width"] * share, area["y"] + area["height"] / 2

    def drag(self, from_share, to_share):
        self.page.mouse.move(*self.pointer_at(from_share), steps=4)
        self.page.mouse.down()
        self.page.mouse.move(*self.pointer_at(to_share), steps=8)
        self.page.mouse.up()

    def reopen_previous(self, clips):
        self.page.get_by_role("button", name="Previous task").click()
        return self.loaded(clips)

    def update(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PATCH" and "/annotations" in response.url
        ) as updated:
            self.page.keyboard.press("Control+Enter")
        assert updated.value.status == 200

    def photograph(self, name):
        self.page.screenshot(path=self._screenshots / f"{name}.png")


@pytest.fixture
def desk(server, annotators, tmp_path):
    """Set EARMARK_SCREENSHOTS to a folder to look at the pages."""
    from playwright.sync_api import sync_playwright

    executable = needs.program("chromium")
    outside = []

    def block(route):
        if not route.request.url.startswith(server.url):
            outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_LOOPBACK_ONLY)
        context = browser.new_context(viewport={"width": 1280, "height": 1000})
        context.set_default_timeout(60_000)
        context.route(lambda url: not url.startswith(server.url) or "heidi-tips" in url, block)
        cookies = annotators[0].cookies.items()
        context.add_cookies([{"name": k, "value": v, "url": server.url} for k, v in cookies])
        page, screenshots = (
            context.new_page(),
            Path(os.environ.get("EARMARK_SCREENSHOTS", tmp_path)),
        )
        yield Desk(page, screenshots)
        browser.close()
    assert outside == []
