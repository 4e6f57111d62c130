"""Reading what a page submits."""

import pytest

from earmark.annotation.queues import load_form, load_queue, queue_names
from earmark.annotation.queues.submission import Submission
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Clip
from tests.support.review import (
    DONE,
    collected_row,
    editing_request,
    question,
    reasoned_question,
    result,
)


def corrected(item, **typed):
    boxes = {
        name: text for name, text in (load_queue("correct").data(item) | typed).items() if text
    }
    return load_queue("correct").read(Submission(result(decision=DONE, **boxes)), item)


def test_untouched_boxes_correct_nothing_however_untidy_the_item():
    item = question(
        question=" What rings?\r\n", choices=("A phone ", "A\nbell", "A glass"), answer="A\nbell"
    )
    assert corrected(item).decision == "approved"
    assert corrected(reasoned_question()).decision == "approved"


@pytest.mark.parametrize(
    ("typed", "edit"),
    [
        ({"answer": "A glass", "wrong": "A phone\nA bell"}, Edit(answer="A glass")),
        ({"wrong": "A gong\n\n"}, Edit(choices=("A gong", "A bell"))),
        ({"thinking": "", "cue": ""}, Edit(thinking="", cue=())),
    ],
)
def test_a_correction_holds_only_what_changed(typed, edit):
    assert corrected(reasoned_question(), **typed).edit == edit


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ({"answer": "A glass"}, "'A glass' is there twice"),
        ({"wrong": ""}, "at least one wrong option"),
        ({"question": ""}, "is empty"),
    ],
)
def test_a_correction_that_would_break_the_item_is_refused(typed, problem):
    with pytest.raises(ValueError, match=problem):
        corrected(question(), **typed)


def test_the_last_rubric_cannot_be_deleted():
    form = Submission(
        result(decision=DONE, **{f"delete_{n}": ["Delete this rubric"] for n in (0, 1)})
    )
    with pytest.raises(ValueError, match="no rubric is left"):
        load_queue("rubrics").read(form, editing_request())


def test_overlapping_cuts_are_refused():
    uncut = Clip(path="uncut.wav", rate_hz=10, frames=90)
    item = question(references={"uncut": uncut}, details={"parts_s": [[0, 2], [3, 5], [6, 9]]})
    regions = load_queue("cuts").marks(item)
    assert load_queue("cuts").read(Submission(regions + result(decision=DONE)), item).edit is None
    regions[0]["value"]["end"] = 3.5
    with pytest.raises(ValueError, match="overlap"):
        load_queue("cuts").read(Submission(regions + result(decision=DONE)), item)


def test_a_blind_transcript_is_taken_as_typed():
    form = Submission(result(decision="Transcribed", transcript="hello there"))
    judgement = load_queue("answer").read(form, question(choices=(), answer="HELLO"))
    assert (judgement.answer, judgement.is_right) == ("hello there", None)


@pytest.mark.parametrize("queue", queue_names())
def test_every_queue_takes_broken_audio_and_refuses_an_empty_page(queue):
    item = reasoned_question()
    assert (
        load_queue(queue).read(Submission(result(decision="Audio broken")), item).decision
        == "broken"
    )
    with pytest.raises(ValueError, match="one decision must be chosen"):
        load_queue(queue).read(Submission([]), item)


@pytest.mark.parametrize(
    "submitted", [None, ["x"], [{"from_name": "decision", "value": {"choices": [["A"]]}}]]
)
def test_a_malformed_result_is_a_problem_and_not_a_crash(submitted):
    with pytest.raises(ValueError, match=r"not a list|other than text"):
        load_queue("answer").read(Submission(submitted), question())


@pytest.mark.parametrize(
    "typed",
    [
        {"timestamp": "0:20 to 0:05"},
        {"timestamp": "the chorus"},
        {"choices": "A man"},
        {"url": "a video about bells"},
        {"url": "~nobody-here/clip.wav"},
        {"url": "x" * 5000},
        {"url": "https://[videos"},
        {"url": "clip\x00.wav"},
    ],
)
def test_a_row_that_the_builder_would_refuse_is_a_problem_and_not_a_crash(tmp_path, typed):
    form = load_form("collect-mmar")
    form.check(form.read(Submission(collected_row())).row, tmp_path)
    with pytest.raises(ValueError, match=r"\w"):
        form.check(form.read(Submission(collected_row(**typed))).row, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_the_reviewer_of_the_cuts_chooses_a_missing_class():
    uncut = Clip(path="uncut.wav", rate_hz=10, frames=90)
    item = question(references={"uncut": uncut}, details={"parts_s": [[0, 2], [3, 5], [6, 9]]})
    queue, chosen = load_queue("cuts"), {"class": ["Daily Scene Scripts"]}
    edit = queue.read(Submission(queue.marks(item) + result(decision=DONE, **chosen)), item).edit
    assert (edit.parts_s, edit.tags["category"]) == (None, "Discrete Event Sequences")
