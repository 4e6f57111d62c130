"""What each account reaches, on the loopback server that these tests have started."""

import json
import re
import subprocess

import httpx
import pytest

from earmark.annotation.label_studio.server import VERSION
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api.reviewing import prepare_review, pull_review, push_review, review_status
from tests.support.review import (
    AWKWARD,
    correction,
    only_queue,
    question,
    result,
    write_benchmark,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("server")]

_SECRET = "a-colleagues-secret"
_LIST_ROUTES = """
import json, os, sys, django
from label_studio import server
sys.path.insert(0, server.LS_PATH)
os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
django.setup()
from django.urls import get_resolver
from django.utils.regex_helper import normalize

def routes(resolver, start):
    for each in resolver.url_patterns:
        path = start + normalize(each.pattern.regex.pattern)[0][0]
        yield from routes(each, path) if hasattr(each, "url_patterns") else [path]

print(json.dumps(sorted(set(routes(get_resolver(), "/")))))
"""
#: All that may succeed when the numbers in the path are those of a colleague's work.
_HARMLESS = re.compile(
    r"\w+ /(user/(login|signup)/|logout|favicon.ico|sw(-fallback)?.js|health/|api/version/"
    r"|static/.*)"
    r"|GET /(|projects/(\d+/(data/)?)?|user/account/\d*|api/current-user/(token|whoami)"
    r"|api/dm/(columns|project)/|api/projects/\d+/(next/|label-stream-history/)?)"
)


@pytest.fixture
def panel(tmp_path, annotators, tasks_of):
    """Two blind tasks for three experts. A colleague has answered both, and one is shown next."""
    policy = {"stages": [{"name": "experts", "people": 3, "passes": 2}]}
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")], "mmar", policy)
    queue = only_queue(bench)
    answer = result(decision="B", note=_SECRET)
    given = {task.id: annotators[1].annotate(task.id, answer) for task, _ in tasks_of(bench)}
    return bench, queue, given


def test_no_route_shows_a_colleagues_answer_or_changes_a_project(
    panel, server, annotators, maintainer, tasks_of, tmp_path
):
    bench, queue, given = panel
    python = server.account_path.with_name(f"environment-{VERSION}") / "bin" / "python"
    settings = {"BASE_DATA_DIR": str(tmp_path), "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": ""}
    settings |= {"COLLECT_ANALYTICS": "false", "FEATURE_FLAGS_OFFLINE": "true"}
    environment = {f"LABEL_STUDIO_{k}": v for k, v in settings.items()} | {"HOME": str(tmp_path)}
    listed = subprocess.check_output([python, "-c", _LIST_ROUTES], env=environment, text=True)
    routes = [*json.loads(listed.splitlines()[-1]), "/api/added-in-a-later-version/"]
    assert len(routes) > 200
    own = annotators[0].next_task(queue)
    (other,) = (task for task, _ in tasks_of(bench) if task.id != own["id"])
    project = other.project.id

    def stored():
        paths = (f"/api/projects/{project}/", f"/api/tasks/?project={project}&fields=all")
        texts = (maintainer.get(path).raise_for_status().text for path in paths)
        return [re.sub(r'"created_ago":"[^"]*"', "", text) for text in texts]

    before, reached = stored(), set()
    assert _SECRET in before[1]
    query = {"project": project, "fields": "all", "id": "delete_tasks", "d": other.data["url"][21:]}
    for route in routes:
        is_task, is_annotation = "/tasks/%" in route, "/annotations/%" in route
        id_ = other.id if is_task else given[own["id"]] if is_annotation else project
        path = re.sub(r"%\(\w+\)s", str(id_), route)
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            if (method, route) == ("POST", "/api/tasks/%(pk)s/annotations/"):
                continue  # submitting is an annotator's work, and has the next test
            body = {"title": "Changed", "result": [], "selectedItems": {"all": True}}
            response = annotators[0].http.request(method, path, params=query, json=body)
            assert _SECRET not in response.text, (method, path)
            assert annotators[1].email not in response.text, (method, path)
            if response.status_code < 400:
                reached.add(f"{method} {path}")
    assert [each for each in sorted(reached) if not _HARMLESS.fullmatch(each)] == []
    assert stored() == before
    assert annotators[0].http.get("/api/added-in-a-later-version/").status_code == 403
    assert annotators[0].http.get("/earmark/status").status_code == 403
    assert annotators[0].http.get(f"/earmark/tasks/{other.id}/drafts").status_code == 403
    assert httpx.get(server.url + own["data"]["url"], trust_env=False).status_code == 401


def test_ones_own_task_holds_nothing_of_a_colleagues(panel, annotators, maintainer, tasks_of):
    bench, queue, given = panel
    person, colleague = annotators[:2]
    own = person.next_task(queue)
    (other,) = (task for task, _ in tasks_of(bench) if task.id != own["id"])
    assert person.http.get(own["data"]["url"]).is_success
    assert person.http.get(other.data["url"]).status_code == 403
    both = f"{own['data']['url']}&d={other.data['url'].partition('=')[2]}"
    assert person.http.get(both).status_code == 403

    # A filter on results would tell which option a colleague chose.
    match = {"filter": "filter:tasks:annotations_results", "operator": "contains", "type": "String"}
    filters = {"conjunction": "and", "items": [match | {"value": "no such answer"}]}
    action = f"/api/dm/actions?id=next_task&project={other.project.id}"
    assert person.http.post(action, json={"filters": filters}).json() == own

    theirs = colleague.http.get("/api/current-user/whoami").json()["id"]
    id_ = person.annotate(own["id"], result(decision="A"), completed_by=theirs, ground_truth=True)
    person.http.patch(f"/api/annotations/{id_}", json={"task": other.id}).raise_for_status()
    shown = person.http.get(f"/api/tasks/{own['id']}?fields=all").json()
    (annotation,) = shown["annotations"]
    assert (annotation["id"], annotation["ground_truth"]) == (id_, False)
    assert _SECRET not in json.dumps([own, shown])
    assert _SECRET in maintainer.get(f"/api/annotations/{given[own['id']]}").text


def test_a_task_that_is_hidden_from_a_person_stays_hidden(tmp_path, annotators, tasks_of):
    policy = {"stages": [{"name": "experts", "by": [annotators[1].email]}]}
    bench = write_benchmark(tmp_path / "bench", [question()], "mmar", policy)
    push_review(bench)
    ((task, _),), http = tasks_of(bench), annotators[0].http
    assert http.get(f"/earmark/open/{task.id}").headers["location"] == "/"
    refused = [
        http.get(f"/api/tasks/{task.id}"),
        http.get(task.data["url"]),
        http.post(f"/api/tasks/{task.id}/annotations", json={"result": []}),
        *(http.patch(f"/api/annotations/{skip['id']}", json={}) for skip in task.annotations),
    ]
    assert {response.status_code for response in refused} == {403}


def test_the_queues_name_leads_home_and_not_to_the_task_table(panel, desk, server):
    _, queue, given = panel
    page = desk.open(queue, clips=1)
    assert page.locator("input[type=radio]:checked").count() == 0
    page.get_by_text(queue.title).first.click()
    page.get_by_role("heading", name="Your work").wait_for()
    page.goto(queue.link.replace("labeling=1", f"task={min(given)}"))
    assert page.url == f"{server.url}/"
    assert page.goto(queue.link.replace("data?labeling=1", "settings")).status == 403


def test_an_answer_that_is_changed_before_the_pull_is_not_the_first(tmp_path, desk):
    bench = write_benchmark(tmp_path / "bench", [question()])
    desk.open(only_queue(bench), clips=1).keyboard.press("1")
    desk.submit("first-answer")
    desk.reopen_previous(clips=1).keyboard.press("2")
    desk.update()
    assert "changed a blind answer" in pull_review(bench).notes[0]
    assert review_status(bench).baseline.accuracy == 0
    assert pull_review(bench).new == ()
    assert [v.answer for v in ReviewFolder(bench).verdicts.read()] == ["A phone", "A bell"]


def test_the_home_page_puts_what_came_back_first(tmp_path, empty_server, server, desk, annotators):
    items = [question(f"q{n}", question=f"{n}. {AWKWARD}") for n in range(13)]
    bench = write_benchmark(tmp_path / "bench", items, "mmar")
    queue, person, page = only_queue(bench), annotators[0], desk.page
    for wrong in ("A gong", "A gong\nA gong"):
        task = person.next_task(queue)
        person.annotate(task["id"], correction(question=task["data"]["question"], wrong=wrong))
    page.goto(server.url)
    assert "11 tasks" in page.inner_text("#waiting")
    push_review(bench)
    page.locator("#came-back").wait_for()
    desk.photograph("home")
    assert task["data"]["question"] in page.inner_text("#came-back")
    assert page.locator("#done a").count() == 2
    assert "Review status" not in page.inner_text("body")

    page.locator("#done a").last.click()
    desk.await_text("wrong", "A gong")
    for link in (server.link, queue.link):
        page.goto(link)
        desk.await_text("wrong", "A gong\nA gong")


def test_the_maintainer_sees_the_status_live_and_keeps_the_table(
    tmp_path, server, desk, annotators, cli
):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    queue, page = only_queue(bench), desk.page
    login = json.loads(server.account_path.read_text())
    page.context.clear_cookies()
    page.goto(server.url)
    page.fill("#email", login["email"])
    page.fill("#password", login["password"])
    page.keyboard.press("Enter")
    page.get_by_text("Items: 2 pending").wait_for()
    task = annotators[0].next_task(queue)
    annotators[0].annotate(task["id"], result(decision="B", note=_SECRET))
    pull_review(bench)
    page.get_by_text("Items: 1 approved").wait_for()
    desk.photograph("status")
    assert page.locator("pre").first.text_content() == cli("review", "status", bench).out

    page.goto(queue.link.replace("labeling=1", f"task={task['id']}"))
    desk.await_text("note", _SECRET)
    desk.open(queue, clips=1)
    desk.box("note").fill("Mine.")
    page.reload()
    desk.await_text("note", "Mine.")


def test_a_new_folder_can_be_served_and_filled(tmp_path):
    bench = tmp_path / "new"
    assert not prepare_review(bench)
    assert push_review(bench).queues == ()
    push_review(bench, queue="collect-mmar", count=2)
    assert push_review(bench).queues[0].waiting == 2
