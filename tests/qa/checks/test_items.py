"""Each check of the text, on a planted fault and on its clean twin."""

import pytest

from earmark.benchmark.item import Clip, Event
from earmark.benchmark.stored.header import Omission
from tests.support.qa import found, item

MMAR = {"protocol": "mmar"}
WORDY = (
    "A train pulls into a crowded station",
    "A ferry leaves its harbour at night",
    "Children play beside a busy road",
)


def spans(timestamp):
    return {"details": {"timestamp": timestamp}}


def labels(**tags):
    return {"task": "clips", "tags": {name.replace("_", "-"): tag for name, tag in tags.items()}}


@pytest.mark.parametrize(
    ("check", "faulty", "clean", "severity", "evidence"),
    [
        ("key", {"answer": "rain"}, {}, "error", "Did you mean 'Rain'?"),
        ("options", {"choices": ("Rain", "", "Wind")}, {}, "error", "Option 2 is empty"),
        ("options", {"choices": ("Rain",)}, {}, "error", "only one"),
        ("options", {"question": " "}, {}, "error", "question is empty"),
        (
            "options",
            {"choices": ("Rain", "Soft wind", "soft  wind.")},
            {"choices": ("CM7", "Cm7", "I-IV-V", "i-iv-v")},
            "error",
            "offered 2 times",
        ),
        ("whitespace", {"question": "What?\n"}, {"question": "A.\nB?"}, "warning", r"'What?\n'"),
        ("whitespace", {"choices": ("Rain", "Wi\u200bnd")}, {}, "warning", r"option 2 ('Wi\u200b"),
        (
            "pointing-option",
            {"choices": ("Rain", "Wind", "Both A and B")},
            {"choices": ("D in 8", "None of them", "D and 8", "D and A")},
            "warning",
            "'Both A and B'",
        ),
        (
            "pointing-option",
            {"choices": ("Rain", "None of the above")},
            {},
            "note",
            "is the last option",
        ),
        (
            "answer-in-question",
            {"question": "Which sound is heard while the rain falls?"},
            {"question": "Is it rain that you hear?"},
            "warning",
            "contains the answer 'Rain'",
        ),
        (
            "answer-in-file-name",
            {"clip": "rain/take_1.wav"},
            {"clip": "train/take_1.wav"},
            "warning",
            "'rain/take_1.wav'",
        ),
        (
            "reasoning",
            {"thinking": "There is no rain. The pitch rises, so the answer is wind."},
            {"thinking": "Drops patter, so it is not wind."},
            "warning",
            "ends on 'Wind'",
        ),
        ("taxonomy", labels(modality="speach"), labels(modality="speech"), "warning", "'speech'"),
        (
            "taxonomy",
            labels(category="Signal Layer", sub_category="Music Theory"),
            labels(category="Perception Layer", sub_category="Music Theory"),
            "warning",
            "belongs to",
        ),
        ("language", labels(language="en|kr"), labels(language="en|ko"), "warning", "'ko'"),
        ("time-spans", spans("0:09,0:04"), spans("0:04,0:09"), "error", "from 9 s to 4 s"),
        ("time-spans", spans("soon"), spans("0:04,"), "error", "cannot be read"),
        (
            "time-spans",
            {"timeline": (Event(start_s=3, end_s=1),)},
            {"timeline": (Event(start_s=1, end_s=3),)},
            "error",
            "timeline",
        ),
        ("length", spans("0:00,0:20;1:00,1:11"), spans("0:00,0:30"), "warning", "lasts 31 s"),
        (
            "scorer",
            {"choices": ("Near to far", "Far to near"), "answer": "Far to near"},
            {"choices": ("Leaving", "Far to near"), "answer": "Far to near"},
            "warning",
            "official scorer accepts the wrong option 'Near to far'",
        ),
        ("scorer", {"choices": ("?", "Wind"), "answer": "?"}, {}, "warning", "rejects the answer"),
        ("scorer", {"choices": ("Rain", "Rain ")}, {}, "error", "strict scorer accepts"),
    ],
)
def test_a_fault_of_one_item(tmp_path, check, faulty, clean, severity, evidence):
    (finding,) = found(check, tmp_path, [item("bad", **faulty), item("good", **clean)], MMAR)
    assert (finding.items, finding.severity) == (("bad",), severity)
    assert evidence in finding.message


@pytest.mark.parametrize(
    ("check", "first", "faulty", "clean", "severity"),
    [
        ("repeated-id", {}, {"id": "a"}, {}, "error"),
        ("key", {}, {"answer": None}, {}, "error"),
        ("splits", {}, {"group": "a", "split": "dev"}, {"split": "dev"}, "warning"),
        ("duplicate-question", {}, {"clip": "a.wav", "question": "what is heard"}, {}, "warning"),
        (
            "duplicate-question",
            {},
            {"clip": "a.wav", "answer": "Wind"},
            {"answer": "Wind"},
            "error",
        ),
        (
            "duplicate-question",
            spans("0:01,0:05"),
            {"group": "a", **spans("0:01,0:05")},
            {"group": "a", **spans("0:11,0:15")},
            "warning",
        ),
        (
            "similar-question",
            {"question": "What is heard at the very end of the clip?"},
            {"clip": "a.wav", "question": "What is heard at the very end of this clip?"},
            {"clip": "a.wav", "question": "Why do the people run?"},
            "warning",
        ),
        (
            "similar-question",
            {"choices": WORDY, "answer": WORDY[0]},
            {"choices": WORDY, "answer": WORDY[0], "question": "What is heard here?"},
            {"choices": WORDY, "answer": WORDY[1]},
            "note",
        ),
        (
            "language",
            labels(modality="speech", language="en"),
            labels(modality="speech"),
            labels(modality="music"),
            "note",
        ),
    ],
)
def test_a_fault_between_items(tmp_path, check, first, faulty, clean, severity):
    (finding,) = found(check, tmp_path, [item("a", **first), item(**{"id": "b"} | faulty)])
    assert finding.severity == severity
    assert not found(check, tmp_path, [item("a", **first), item("b", **clean)])


def test_a_template_is_no_duplicate(tmp_path):
    items = [item(f"q{n}", choices=WORDY, answer=WORDY[0]) for n in range(8)]
    assert not found("similar-question", tmp_path, items)


def test_withheld_answers_are_one_warning(tmp_path):
    (finding,) = found("key", tmp_path, [item(f"q{n}", answer=None) for n in range(3)])
    assert (finding.severity, finding.items) == ("warning", ())


def test_the_manifest_states_lengths_and_terms(tmp_path):
    task = {"longest_s": 5, "taxonomy": {"modality": {"birds": {"about": "Birdsong."}}}}
    header = MMAR | {"manifest": {"builder": "mmar", "tasks": {"clips": task}}}
    clip = Clip(path="a.wav", rate_hz=100, frames=600)
    items = [item(audio=(clip,), **labels(modality="birds"))]
    assert "limit of 5 s" in found("length", tmp_path, items, header)[0].message
    assert not found("taxonomy", tmp_path, items, header)
    assert found("taxonomy", tmp_path, items, MMAR)


@pytest.mark.parametrize(("kind", "count"), [("undone", 1), ("unused", 0)])
def test_work_left_undone(tmp_path, kind, count):
    omission = Omission(task="clips", name="row 4", reason="drafting failed", kind=kind)
    assert len(found("left-out", tmp_path, [item()], {"left_out": (omission,)})) == count


def test_an_answer_is_not_blamed_for_a_form_that_the_prompt_does_not_ask_for(tmp_path):
    """STAR-Bench's scorer cannot read a short option's text, but its prompt asks for a letter."""
    header = {"protocol": "starbench"}
    assert not found("scorer", tmp_path, [item(task="spatial")], header)
    articled = item(task="spatial", choices=("Rain", "A dog"))
    assert "'A dog'" in found("scorer", tmp_path, [articled], header)[0].message
