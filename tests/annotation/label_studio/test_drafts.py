"""Nothing that was typed is lost or changed, on the real server and in the real Chromium."""

import pytest

from earmark.annotation.queues.markup import LEAVE
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api.reviewing import pull_review, push_review, review_status
from earmark.suites.starbench.recutting import parts_of
from tests.support.corpora import build, write_manifest
from tests.support.review import (
    AWKWARD,
    DONE,
    correction,
    editing_request,
    only_queue,
    pulled,
    question,
    take,
    tick,
    write_benchmark,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("server")]

_MARKUP = "<img src=x onerror=alert(1)> " + AWKWARD


@pytest.fixture
def bench(tmp_path):
    return write_benchmark(tmp_path / "bench", [question(thinking="Long.")], "mmar")


def test_a_draft_outlasts_every_way_of_leaving(tmp_path, desk):
    items = [question(f"q{n}", thinking="Long.") for n in range(3)]
    bench = write_benchmark(tmp_path / "bench", items, "mmar")
    page = desk.open(queue := only_queue(bench), clips=1)
    desk.box("question").fill("First?")
    tick(page, DONE)
    desk.submit("first")
    desk.await_text("question", "What rings?")
    desk.box("thinking").fill("")
    tick(page, DONE)
    desk.box("question").fill(AWKWARD)

    def assert_back():
        desk.await_text("question", AWKWARD)
        assert desk.box("thinking").input_value() == ""
        assert page.locator(f'input[name="{DONE}"]').is_checked()

    page.get_by_test_id("prev-task").click()
    desk.await_text("question", "First?")
    page.get_by_test_id("next-task").click()
    assert_back()
    page.get_by_test_id("next-task").click()  # postpones it
    desk.await_text("question", "What rings?")
    page.get_by_test_id("prev-task").click()
    assert_back()
    page.reload()
    assert_back()
    page.get_by_role("link", name="Projects").first.click()
    page.get_by_text("Not submitted yet").wait_for()
    page.evaluate("localStorage.clear()")  # as on another computer
    desk.open(queue, clips=1)
    assert_back()
    desk.submit("draft")
    edits = [verdict.edit for verdict in pull_review(bench).new]
    assert [(edit.question, edit.thinking) for edit in edits] == [("First?", None), (AWKWARD, "")]


def test_an_update_is_drafted_too_and_an_emptied_box_stays_empty(bench, desk):
    page = desk.open(only_queue(bench), clips=1)
    desk.box("thinking").fill("")
    tick(page, DONE)
    desk.submit("emptied")
    desk.reopen_previous(clips=1)
    desk.box("question").fill("What")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("tolls?")
    page.keyboard.press("Escape")
    page.reload()
    desk.await_text("question", "What\ntolls?")
    desk.update()
    item = pulled(bench)[1]
    assert (item.question, item.thinking or "") == ("What\ntolls?", "")


@pytest.mark.parametrize("cause", ["fix", "colleague"])
def test_a_changed_item_leads_on_to_its_new_version(bench, desk, annotators, cli, cause):
    if cause == "colleague":
        given = take(annotators[1], bench, correction())["annotation"]
    page = desk.open(only_queue(bench), clips=1)
    desk.box("note").fill(_MARKUP)
    if cause == "fix":
        desk.box("question").fill("What tolls?")
        cli("fix", bench, "--id", "q1", "--set", "thinking=Longer.", "--set", "question=Which?")
    else:
        annotators[1].update(given, correction(question="Which?"))
    tick(page, decision := DONE if cause == "fix" else "Approve")
    assert push_review(bench).withdrawn == 1
    page.keyboard.press("Control+Enter")

    page.get_by_text("This item has changed since you opened it").wait_for()
    desk.loaded(clips=1)
    desk.photograph("changed")
    assert "Which?" in page.inner_text("body")
    assert not page.locator(f'input[name="{decision}"]').is_checked()
    tick(page, decision)
    desk.submit("new-version")
    state, item = pulled(bench)
    assert ReviewFolder(bench).verdicts.read()[-1].note == _MARKUP
    if cause == "fix":
        assert (item.question, item.thinking) == ("What tolls?", "Longer.")
    else:
        assert (state, item.question) == ("approved", "Which?")


def test_text_follows_its_rubric_or_stays_on_the_home_page(tmp_path, desk, server):
    second = (before := editing_request()).rubrics[1]
    bench = write_benchmark(tmp_path / "bench", [before], "mmae")
    page = desk.open(only_queue(bench), clips=2)
    desk.box("old_right_0").fill(_MARKUP)
    desk.box("old_right_1").fill("Yes, very")
    write_benchmark(bench, [before.replace(rubrics=(second,))], "mmae")
    push_review(bench)
    page.reload()
    page.get_by_text("has no place in the new version").wait_for()
    assert _MARKUP in page.inner_text("#earmark-changed")
    desk.await_text("old_right_0", "Yes, very")

    write_benchmark(bench, [question()], "mmae")
    push_review(bench)
    tick(page, DONE)
    page.keyboard.press("Control+Enter")
    page.get_by_text("This item has changed or was withdrawn").wait_for()
    desk.photograph("withdrawn")
    assert [text for text in (_MARKUP, "Yes, very") if text not in page.inner_text("#drafts")] == []
    assert page.locator("img").count() == 0


def test_a_submission_waits_for_the_server_to_come_back(bench, desk, server):
    page = desk.open(only_queue(bench), clips=1)
    server.stop()
    try:
        desk.box("question").fill("What tolls?")
        tick(page, DONE)
        page.keyboard.press("Control+Enter")
        page.get_by_text("The server does not answer").wait_for()
        desk.photograph("restart")
    finally:
        server.start()
    page.locator(".ant-result-success").wait_for()
    assert page.get_by_text("The server does not answer").count() == 0
    assert pulled(bench)[1].question == "What tolls?"


def test_a_lost_answer_or_a_failure_neither_doubles_nor_loses_work(bench, desk):
    page = desk.open(only_queue(bench), clips=1)
    desk.box("question").fill("What tolls?")
    tick(page, DONE)
    page.route("**/annotations*", lambda route: route.fulfill(status=500), times=1)
    page.keyboard.press("Control+Enter")
    page.get_by_text("Submit it again").wait_for()
    desk.loaded(clips=1)
    desk.await_text("question", "What tolls?")
    page.route("**/annotations*", lambda route: route.fetch() and route.abort(), times=1)
    desk.submit("sent-twice")
    assert [verdict.edit.question for verdict in pull_review(bench).new] == ["What tolls?"]


def test_only_the_keys_on_the_page_do_anything_and_boxes_fit_their_text(tmp_path, desk):
    first, second = editing_request().rubrics
    before = editing_request().replace(rubrics=(first.replace(question="Rain? " * 80), second))
    bench = write_benchmark(tmp_path / "bench", [before], "mmae")
    page = desk.open(only_queue(bench), clips=2)
    page.wait_for_function(
        "[...document.querySelectorAll('textarea')]"
        ".every((b) => b.scrollHeight <= b.clientHeight + 1)"
    )
    hints = page.locator(".lsf-choice .lsf-hint:visible").all_inner_texts()
    assert hints == ["[a]", "[1]", "[2]", "[b]", "[s]"]
    page.keyboard.press("1")
    assert page.locator(f'input[name="{DONE}"]').is_checked()
    page.keyboard.type("get cdfhijklmnopqruvwxyz34567890")
    for keys in ("Control+Backspace", "Control+z", "Backspace", "Control+Space"):
        page.keyboard.press(keys)
    desk.submit("keys")
    assert [verdict.decision for verdict in pull_review(bench).new] == ["approved"]


def test_the_key_of_a_hidden_option_does_nothing(bench, desk):
    page = desk.open(only_queue(bench, queue="verify"), clips=1)
    page.keyboard.type("q2")
    page.get_by_text("Answer is wrong").wait_for()
    page.keyboard.press("t")
    desk.submit("hidden-key")
    assert pull_review(bench).new[0].reasons == ("wording is unclear",)


def test_leaving_a_blind_task_can_be_undone(tmp_path, desk):
    bench = write_benchmark(tmp_path / "bench", [question()])
    page = desk.open(only_queue(bench), clips=1)
    tick(page, LEAVE)
    desk.submit("left-blind")
    assert push_review(bench).created == 1
    desk.reopen_previous(clips=1).keyboard.press("2")
    desk.update()
    assert pulled(bench)[0] == "approved"
    assert (review_status(bench).baseline.accuracy, push_review(bench).withdrawn) == (1, 1)


def test_going_back_to_a_task_that_is_gone_says_so(tmp_path, desk, annotators):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")], "mmar")
    page = desk.open(only_queue(bench), clips=1)
    tick(page, DONE)
    desk.submit("before-blind")
    desk.loaded(clips=1)
    done = pull_review(bench).new[0].step.item
    push_review(bench, queue="answer", filters={"id": done})
    desk.box("question").fill("What tolls?")
    page.get_by_test_id("prev-task").click()
    page.get_by_text("That task is no longer on the server").wait_for()
    desk.await_text("question", "What tolls?")


def test_a_covered_edge_can_be_dragged_and_moved_cuts_are_drafted(tmp_path, desk):
    policy = {"stages": [{"name": "cuts", "queue": "cuts"}]}
    manifest = write_manifest(tmp_path, {"temporal": {"simulated": 1}}, "starbench", review=policy)
    (before,), bench = build(manifest).items, tmp_path / "bench"
    duration_s, (first, second, third) = before.references["uncut"].duration_s, parts_of(before)
    page = desk.open(only_queue(bench), clips=1)
    desk.await_parts(3)
    start_s, end_s = first[1] - 0.4, first[1] - 0.8
    just_inside_s = second[0] + 0.02
    desk.drag(just_inside_s / duration_s, start_s / duration_s)  # it now covers the first's end
    desk.drag(first[1] / duration_s, end_s / duration_s)
    tick(page, DONE)
    page.reload()
    desk.loaded(clips=1)
    desk.await_parts(3)
    desk.submit("covered-edge")
    (verdict,) = pull_review(bench).new
    times_s = [time for part in verdict.edit.parts_s for time in part]
    assert times_s == pytest.approx([first[0], end_s, start_s, second[1], *third], abs=0.08)
