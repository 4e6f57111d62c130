"""Pushing to and pulling from the real server. Every verdict here is scripted."""

import itertools
import json
import shutil
import stat

import pytest
import soundfile

import earmark
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api.reviewing import pull_review, push_review, review_status
from tests.support.corpora import build, label_manifest, write_manifest
from tests.support.review import (
    DONE,
    only_queue,
    pulled,
    question,
    result,
    write_benchmark,
)
from tests.support.sabotage import run_in

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("server")]


def test_a_server_that_cannot_see_our_disk_gets_uploads(
    tmp_path, server, maintainer, desk, tasks_of, monkeypatch
):
    for old in maintainer.get("/api/token/").json():
        maintainer.post("/api/token/blacklist/", json={"refresh": old["token"]})
    token = maintainer.post("/api/token/").raise_for_status().json()["token"]
    monkeypatch.setenv("EARMARK_REVIEW_HOME", str(tmp_path / "no-home"))
    monkeypatch.setenv("LABEL_STUDIO_URL", server.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    monkeypatch.setenv("LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT", str(tmp_path / "not-its-root"))
    bench = write_benchmark(tmp_path / "bench", [question()])

    assert "1 clip uploaded" in push_review(bench).notes[0]
    again = push_review(bench)
    assert (again.created, again.notes) == (0, ())
    desk.open(again.queues[0], clips=1).keyboard.press("2")
    desk.submit("uploaded")
    assert pulled(bench)[0] == "approved"

    ((task, _),) = tasks_of(bench)
    earmark.fix_item(bench, "q1", drop=True)
    assert maintainer.get(task.data["url"]).is_success
    push_review(bench)
    assert not maintainer.get(task.data["url"]).is_success


def test_a_correction_and_its_approval_outlive_a_rebuild(tmp_path, annotators, tasks_of, cli):
    stages = [
        {"name": "correction", "queue": "correct"},
        {"name": "inspection", "queue": "verify", "on_failure": "revise"},
    ]
    manifest = label_manifest(tmp_path, review={"stages": stages})
    generated, bench = build(manifest).items[0], tmp_path / "bench"
    editor, inspector, _ = annotators

    def take(annotator, **controls):
        queue = only_queue(bench, filters={"id": generated.id})
        if annotator is inspector:
            assert editor.next_task(queue) is None
        task = annotator.next_task(queue)
        boxes = {k: v for k, v in task["data"].items() if k in ("question", "answer", "wrong")}
        annotator.annotate(task["id"], result(**boxes | controls))
        return pulled(bench)

    assert take(editor, decision=DONE) == ("pending", generated)
    take(inspector, decision="Reject", reasons=["Wording is unclear"])
    assert take(editor, decision=DONE, question="Where is this?")[0] == "pending"
    state, corrected = take(inspector, decision="Approve")
    assert (state, corrected.question) == ("approved", "Where is this?")

    assert build(manifest).items[0] == corrected
    assert review_status(bench).states[generated.id] == "approved"

    source = tmp_path / "scenes" / generated.audio[0].sources[0]
    soundfile.write(source, soundfile.read(source)[0][::-1], 16000)
    rebuilt = cli("build", manifest, "-o", bench, "--jobs", 1)
    assert (rebuilt.status, generated.id in rebuilt.err) == (1, True)
    assert generated.id not in review_status(bench).states
    assert cli("fix", bench, "--confirm", "all").status == 0
    assert review_status(bench).states[generated.id] == "pending"
    assert only_queue(bench, filters={"id": generated.id}).title == "trial: correction (correct)"


def test_a_blind_queue_tells_the_server_nothing(tmp_path, tasks_of):
    items = [
        question(f"secret-{n}", tags={"secret": "secret"}, thinking="secret", answer=answer)
        for n, answer in enumerate(["A bell", "A phone"])
    ]
    bench = write_benchmark(tmp_path / "bench", items)
    push_review(bench)
    first, second = (task.data for task, _ in tasks_of(bench))
    assert "secret" not in json.dumps([first, second])
    assert {name for name in first if first[name] != second[name]} == {"ticket", "url", "clip1"}


def test_odd_annotations_are_sorted_out(tmp_path, annotators, maintainer, tasks_of, cli):
    names = [
        "skipped",
        "draft",
        "overwritten",
        "twice",
        "deleted",
        "nonsense",
        "patched",
        "changed_answer",
    ]
    bench = write_benchmark(tmp_path / "bench", [question(name) for name in names])
    push_review(bench)
    tasks = {step.item: task for task, step in tasks_of(bench)}
    ids = {name: task.id for name, task in tasks.items()}
    one = annotators[0]
    right, wrong = result(decision="B"), result(decision="A")

    one.annotate(ids["skipped"], right, was_cancelled=True, lead_time=2)
    maintainer.post(f"/api/tasks/{ids['draft']}/drafts", json={"result": right}).raise_for_status()
    overwritten, changed_answer = (
        one.annotate(ids["overwritten"], right),
        one.annotate(ids["changed_answer"], wrong),
    )
    for each in (right, wrong):
        one.annotate(ids["twice"], each)
    one.annotate(ids["deleted"], right)
    pull_review(bench)
    maintainer.patch(f"/api/annotations/{overwritten}/", json={"result": wrong}).raise_for_status()
    one.update(changed_answer, right)
    maintainer.delete(f"/api/tasks/{ids['deleted']}/").raise_for_status()
    one.annotate(ids["nonsense"], result(decision="Z"))
    changed = tasks["patched"].data | {"question": "Another?"}
    maintainer.patch(f"/api/tasks/{ids['patched']}/", json={"data": changed}).raise_for_status()
    one.annotate(ids["patched"], right)

    finished = cli("review", "pull", bench)
    assert finished.status == 1
    for said in ("overwritten by maintainer@", "'Z' was not", "changed on the", "1 verdict del"):
        assert said in finished.out
    approved = {id_ for id_, state in review_status(bench).states.items() if state == "approved"}
    assert approved == {"overwritten", "twice", "deleted"}
    assert pull_review(bench).new == ()
    # The tasks of nonsense and patched are used up, and the changed answer is adjudicated.
    assert push_review(bench).created == 3
    assert push_review(bench).created == 0


def test_a_push_killed_at_any_change_doubles_and_loses_nothing(tmp_path, annotators, tasks_of):
    policy = {"stages": [{"name": "experts", "by": [annotators[0].email]}]}
    items = [question("q1"), question("q2")]
    for at in itertools.count(1):
        bench = write_benchmark(tmp_path / f"bench-{at}", items, "mmar", policy)
        status = run_in(tmp_path, ["review", "push", bench], "kill", at)[0].status
        queue = only_queue(bench)
        tasks = tasks_of(bench)
        assert sorted(step.item for _, step in tasks) == ["q1", "q2"], at
        assert [bool(person.next_task(queue)) for person in annotators[:2]] == [True, False], at
        url = annotators[0].next_task(queue)["data"]["url"]
        assert annotators[0].http.get(url).content.startswith(b"RIFF"), at
        if status != -9:
            break
    assert (status, at > 5) == (0, True)


def test_a_pull_cut_short_finishes_next_time(tmp_path, annotators):
    bench = write_benchmark(tmp_path / "bench", [question()])
    task = annotators[0].next_task(only_queue(bench, queue="correct"))
    typed = {"question": "What tolls?", "answer": "A bell", "wrong": "A phone\nA glass"}
    annotators[0].annotate(task["id"], result(decision=DONE, **typed))
    before, log = (bench / "items.jsonl").read_bytes(), ReviewFolder(bench).verdicts.path
    expected = pulled(bench)
    whole = log.read_bytes()

    def pull_from(logged, fault=None, at=0):
        log.write_bytes(logged)
        (bench / "items.jsonl").write_bytes(before)
        ReviewFolder(bench).corrections.path.unlink()
        finished, changes = run_in(tmp_path, ["review", "pull", bench], fault, at)
        assert (pulled(bench), log.read_bytes()) == (expected, whole), (fault, at)
        return finished, changes

    for logged in (whole[:40], whole):
        assert pull_from(logged)[0].status == 0
    for at in range(1, pull_from(b"")[1] + 1):
        assert pull_from(b"", "kill", at)[0].status == -9
    assert "No space left" in pull_from(b"", "full", 1)[0].err


def test_a_changed_item_is_withdrawn_and_a_moved_folder_still_plays(tmp_path, annotators, tasks_of):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    push_review(bench)
    write_benchmark(bench, [question("q1"), question("q2", question="What tolls?")])
    moved = shutil.move(bench, tmp_path / "moved")
    summary = push_review(moved)
    assert (summary.created, summary.withdrawn) == (1, 1)
    tasks = [task for task, _ in tasks_of(moved)]
    assert [task.data["question"] for task in tasks] == ["What rings?", "What tolls?"]
    assert annotators[0].next_task(summary.queues[0])["id"] == tasks[0].id
    assert annotators[0].http.get(tasks[0].data["url"]).content.startswith(b"RIFF")


def test_flagged_items_and_several_people(tmp_path, annotators, tasks_of, cli):
    bench = write_benchmark(tmp_path / "bench", [question(f"q{n}") for n in range(3)])
    finding = {"check": "keys", "severity": "error", "items": ["q1"], "message": "It is silent."}
    (report := tmp_path / "qa.json").write_text(json.dumps({"findings": [finding]}))
    cli("review", "push", bench, "--flagged", report, "--queue", "verify", "--people", 2)
    ((task, step),) = tasks_of(bench)
    assert (step.item, task.overlap) == ("q1", 2)
    assert task.data["context"][0]["text"] == "keys: It is silent."


def test_secrets_and_refusals(tmp_path, server, cli, monkeypatch):
    assert stat.S_IMODE(server.account_path.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.account_path.parent.stat().st_mode) == 0o700
    assert "already running at" in cli("review", "serve").err
    monkeypatch.setenv("LABEL_STUDIO_URL", server.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0" * 40)
    refused = cli("review", "push", write_benchmark(tmp_path / "bench", [question()]))
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert "refused the token" in refused.err


def test_the_manuals_commands(follow, tmp_path, annotators, tasks_of):
    """`serve` has started the server already."""

    def answer():
        for task, _ in tasks_of(tmp_path / "bench"):
            annotators[0].annotate(task.id, result(decision="A"))

    earmark.evaluate_model(build(label_manifest(tmp_path)), "first", "runs/MODEL", embed_minutes=0)
    follow(
        "docs/maintainer/review.md", {"BENCH": "bench", "serve": "--help"}, before={"pull": answer}
    )


def test_the_example_suite_is_reviewed_in_its_own_stage(tempo_suite, tmp_path, annotators):
    bench = build(write_manifest(tmp_path, {"clicks": {"takes": 1}}, builder="tempo")).root
    queue = only_queue(bench)
    assert (queue.title.endswith("tapping (answer)"), queue.created) == (True, 4)
    annotators[0].annotate(annotators[0].next_task(queue)["id"], result(decision="A"))
    (verdict,) = pull_review(bench).new
    assert (verdict.step.stage, verdict.decision) == ("tapping", "answered")
