"""Annotators' slips and the one link, on the real server and in the real Chromium."""

import signal
import subprocess
import sys

import pytest

from earmark.annotation.label_studio.client import connected
from earmark.annotation.label_studio.pulling import project_mark
from earmark.annotation.queues.markup import LEAVE
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api.reviewing import pull_review, push_review, review_status
from earmark.suites.starbench.recutting import parts_of
from earmark.tables.rows import read_table
from tests.support.corpora import build, write_manifest
from tests.support.review import (
    DONE,
    collected_row,
    correction,
    editing_request,
    offered_to,
    only_queue,
    pulled,
    question,
    set_policy,
    take,
    tick,
    write_benchmark,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("server")]


@pytest.fixture
def bench(tmp_path):
    return write_benchmark(tmp_path / "bench", [question()], "mmar")


def shown(page):
    return page.inner_text(".lsf-main-view")


def test_the_first_blind_answer_stands(tmp_path, desk):
    bench = write_benchmark(tmp_path / "bench", [question()])
    page = desk.open(only_queue(bench), clips=1)
    page.keyboard.press("1")
    desk.submit("wrong-answer")
    assert only_queue(bench).title.endswith("(adjudicate)")
    desk.reopen_previous(clips=1).keyboard.press("2")
    desk.update()
    assert "changed a blind answer to q1" in pull_review(bench).notes[0]
    status = review_status(bench)
    assert (status.baseline.accuracy, status.states["q1"]) == (0, "pending")
    assert [v.answer for v in ReviewFolder(bench).verdicts.read()] == ["A phone", "A bell"]


def test_a_typo_is_corrected_with_update_and_there_is_no_skip(bench, desk):
    page = desk.open(only_queue(bench), clips=1)
    assert page.get_by_role("button", name="skip").count() == 0
    tick(page, DONE)
    desk.box("question").fill("What tols?")
    desk.submit("typo")  # with the cursor in the box
    push_review(bench)
    assert pulled(bench)[1].question == "What tols?"

    desk.reopen_previous(clips=1)
    assert page.get_by_role("button", name="skip").count() == 0
    desk.box("question").fill("What tolls?")
    desk.photograph("update")
    desk.update()
    assert pulled(bench)[1].question == "What tolls?"

    desk.loaded(clips=1)
    tick(page, LEAVE)
    desk.update()
    assert pulled(bench)[1].question == "What tolls?"
    assert only_queue(bench).title.endswith("inspection (verify)")


def test_a_task_that_everybody_left_comes_back(bench, desk, annotators):
    page = desk.open(only_queue(bench), clips=1)
    desk.box("question").fill("Half a thou")
    tick(page, LEAVE)
    desk.submit("leave")
    assert offered_to(annotators, bench)[0] is annotators[1]
    assert (
        "Half a thou"
        in take(annotators[1], bench, correction(decision=LEAVE))["data"]["context"][0]["text"]
    )
    take(annotators[2], bench, correction(decision=LEAVE))
    desk.open(only_queue(bench), clips=1)
    assert "What rings?" in desk.box("question").input_value()


def test_a_duplicate_option_goes_back_to_its_author(bench, desk, annotators):
    page = desk.open(only_queue(bench), clips=1)
    desk.box("question").fill("")
    tick(page, DONE)
    page.keyboard.press("Control+Enter")
    page.get_by_text("The question is empty.").wait_for()
    page.get_by_role("button", name="OK").click()
    page.get_by_text("The question is empty.").wait_for(state="hidden")
    desk.box("question").fill("What tolls?")
    desk.box("wrong").fill("A gong\nA gong")
    desk.submit("duplicate")

    assert offered_to(annotators, bench) == annotators[:1]
    page = desk.open(only_queue(bench), clips=1)
    assert "The option 'A gong' is there twice." in shown(page)
    assert desk.box("question").input_value() == "What tolls?"
    page.keyboard.press("1")  # no box has taken the focus
    desk.box("wrong").fill("A gong\nA drum")
    desk.submit("returned")
    item = pulled(bench)[1]
    assert (item.question, item.choices) == ("What tolls?", ("A gong", "A bell", "A drum"))


def test_a_rubric_about_a_missing_clip_goes_back(tmp_path, desk):
    bench = write_benchmark(tmp_path / "bench", [editing_request()], "mmae")
    page = desk.open(only_queue(bench), clips=2)
    desk.box("old_text_0").fill("Is <audio input7> in <audio output>?")
    tick(page, DONE)
    desk.submit("missing-clip")
    page = desk.open(only_queue(bench), clips=2)
    assert "<audio input7> names no clip" in shown(page)
    desk.box("old_text_0").fill(wording := "Is <audio input2> in <audio output>?")
    tick(page, DONE)
    desk.submit("returned-rubric")
    first, second = editing_request().rubrics
    assert pulled(bench)[1].rubrics == (first.replace(question=wording), second)


@pytest.mark.parametrize("forgets_label", [False, True])
def test_a_cut_is_drawn_again(tmp_path, desk, forgets_label):
    policy = {"stages": [{"name": "cuts", "queue": "cuts"}]}
    manifest = write_manifest(tmp_path, {"temporal": {"simulated": 1}}, "starbench", review=policy)
    (before,), bench = build(manifest).items, tmp_path / "bench"
    duration_s, (start_s, end_s) = before.references["uncut"].duration_s, parts_of(before)[1]
    page = desk.open(only_queue(bench), clips=1)

    def at(seconds):
        area = page.locator("#waveform-layer-main").bounding_box()
        return area["x"] + area["width"] * seconds / duration_s, area["y"] + area["height"] / 2

    def draw():
        """Without a label. Label Studio sometimes keeps that of a deleted part selected."""
        page.evaluate("Htx.annotationStore.selected.names.get('parts').unselectAll()")
        page.mouse.move(*at(start_s + 0.2))
        page.mouse.down()
        page.mouse.move(*at(end_s - 0.2), steps=8)
        page.mouse.up()

    desk.await_parts(3)
    page.mouse.move(*at(start_s + 0.3))
    page.mouse.click(*at((start_s + end_s) / 2))
    page.wait_for_function("Htx.annotationStore.selected.selectedRegions.length == 1")
    page.keyboard.press("Backspace")
    desk.await_parts(2)
    draw()
    if forgets_label:
        tick(page, DONE)
        desk.submit("grey-part")
        assert "Only 2 of the three parts arrived" in shown(desk.open(only_queue(bench), clips=1))
        desk.await_parts(2)
        draw()
    page.get_by_text("Part 2").first.click()
    tick(page, DONE)
    desk.submit("redrawn")
    pulled(bench)
    assert parts_of(build(manifest).items[0])[1] == pytest.approx(
        (start_s + 0.2, end_s - 0.2), abs=0.08
    )


def test_a_backward_span_holds_up_only_its_own_row(tmp_path, desk, annotators):
    bench = tmp_path / "new"
    queue = only_queue(bench, queue="collect-mmar", count=3)
    take(annotators[0], bench, collected_row(question="Whose?", timestamp="0:20 to 0:05"))
    take(annotators[1], bench, collected_row())
    assert [row["question"] for row in read_table(pull_review(bench).sheets[0], []).rows] == [
        "Who?"
    ]

    page = desk.open(queue, clips=0)
    assert "does not end after it starts" in shown(page)
    desk.box("timestamp").fill("0:05 to 0:20")
    tick(page, "Row complete")
    desk.submit("returned-row")
    tick(desk.open(queue, clips=0), LEAVE)  # an empty form can be left
    desk.submit("left-form")
    rows = read_table(pull_review(bench).sheets[0], []).rows
    assert [(row["question"], row["modality"]) for row in rows][1:] == [("Whose?", "speech")]


def test_a_changed_policy_opens_the_waiting_task(bench, annotators):
    author = annotators[0]
    take(author, bench, correction())
    queue = only_queue(bench)
    assert author.next_task(queue) is None
    set_policy(
        bench,
        stages=[
            {"name": "correction", "queue": "correct"},
            {"name": "inspection", "queue": "verify", "by": [author.email]},
        ],
        independent=False,
    )
    assert push_review(bench).created == 0
    assert offered_to(annotators, bench) == [author]


def test_a_task_that_has_just_been_submitted_is_not_deleted(bench, annotators, tasks_of):
    push_review(bench)
    ((task, _),) = tasks_of(bench)
    annotators[0].annotate(task.id, correction())
    with connected() as studio:
        assert not studio.delete_tasks(task.project, [task])
        assert studio.delete_tasks(task.project, studio.tasks(task.project))


def test_a_page_of_a_withdrawn_task_cannot_submit_to_another(bench, annotators):
    stale = annotators[0].next_task(only_queue(bench))
    assert push_review(bench, queue="answer").withdrawn == 1
    late = annotators[0].http.post(f"/api/tasks/{stale['id']}/annotations/", json={"result": []})
    assert late.status_code == 404


def test_pushes_at_once_make_one_project(bench, tasks_of):
    command = [sys.executable, "-m", "earmark", "review", "push", bench]
    pushes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(7)]
    assert [each.wait() for each in pushes] == [0] * 7
    with connected() as studio:
        mark = project_mark(ReviewFolder(bench))
        assert sum(mark in project.description for project in studio.projects()) == 1
    assert len(tasks_of(bench)) == 1


def test_one_link_and_a_watch_lead_through_every_stage(bench, server, desk, empty_server):
    set_policy(bench, team=1)
    page = desk.page
    page.goto(server.link)
    page.get_by_text("There is no task for you right now").wait_for()
    command = [sys.executable, "-m", "earmark", "review", "push", bench, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        try:
            tick(desk.loaded(clips=1), DONE)
            desk.submit("watched")
            page.get_by_text("More work is waiting").wait_for()
            desk.photograph("more-work")
            page.get_by_text("More work is waiting").click()
            tick(desk.loaded(clips=1), "Approve")
            desk.submit("watched-verify")
            assert any("The policy is met" in line for line in watch.stdout)
        finally:
            watch.send_signal(signal.SIGTERM)
    assert (watch.returncode, review_status(bench).is_met) == (0, True)
