import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.evaluate.asking.option_labels import option_labels
from earmark.evaluate.reading.strict_reader import parse_choice
from tests.support import needs
from tests.support.cli import read_jsonl

SIDES = ["Left side", "Right side", "Directly ahead", "Unable to determine"]

MEANS_B = [
    *("B", "b", "B.", "(B)", "(b)", "<B>", "[B]", "**B**", "`B`", "B)", "Ｂ", "Option B"),
    *("Right side", "right side.", "**Right side**", "B. Right side", "(B) Right side"),
    "B: Right side",
    "Right side (B)",
    "The answer is b",
    "The answer is **B**.",
    "Answer: B",
    "**Answer:**\n\nB",
    "The correct option is B, as the car is louder there.",
    "Based on the clip, the answer is (B).",
    "The answer is a bit unclear, but B",
    "B. A car passes on that side",
    "B (loud)",
    "It is a car, so B",
    "I think it's B.",
    "Option (A) is wrong. Final answer: B",
    "<B>: Right side. Not <A> or <C>.",
    "B, because it is not the left side",
    "The answer is B. Note that D is close.",
    "It is not on the left side, it is on the right side.",
    "A car passes on the right side.",
    "A. Left side: no\nB. Right side: yes\nC. Directly ahead: no\n\nTherefore, I choose B.",
    "A is wrong, C is incorrect, and B is correct.",
    "The answer is A. Wait, no, it's B.",
    "A. Actually, B.",
    "Answer: A\nOn reflection I change my answer to B.",
    "The answer is not A. It is B.",
    "<answer>B</answer>",
    "<answer>Right side</answer>",
    "Maybe (A)? \\boxed{B}",
    "$\\boxed{\\text{B}}$",
    '{"reason": "not A, and C is silly", "answer": "B"}',
    '```json\n{"choice": "b"}\n```',
    "<think>The answer is A.</think>B",
    "Surely the answer is A.</think>\nB",
    "答案是B",
    "答案：B。",
    "我选B，因为不是A",
    "选项B正确",
    "正确答案为【B】",
]
MEANS_NOTHING = [
    "",
    "E",
    "I cannot tell",
    "A or B",
    "The answer is A or B.",
    "Answer: A, B",
    "Left side or right side",
    "It could be the left side, though the right side is possible too.",
    "A. Right side",
    "A. Left side\nB. Right side\nC. Directly ahead",
    "A) Left side B) Right side",
    "Not B",
    "It is not the right side.",
    "A dog barks.",
    "The answer is a dog.",
    "The tune is in B minor.",
    "ERROR: model B not found",
    "I can't tell whether it is on the left side.",
    "<think>The answer is B",
    "The answer is B. Sorry, B is wrong.",
]


@pytest.mark.parametrize("reply", MEANS_B)
def test_reads_the_choice(reply):
    assert parse_choice(reply, SIDES) == 1


@pytest.mark.parametrize("reply", MEANS_NOTHING)
def test_never_guesses(reply):
    assert parse_choice(reply, SIDES) is None


@pytest.mark.parametrize(
    ("reply", "choices", "expected"),
    [
        ("C. A parrot", ["A dog", "A cat", "A parrot"], 2),
        ("Parrot", ["A dog", "A cat", "A parrot"], 2),
        ("It is front left", ["Left", "Front left"], 1),
        ("The speaker is female.", ["Male", "Female"], 1),
        ("This is a fake", ["Real", "Fake"], 1),
        ("They are not the same", ["Same", "Different"], None),
        ("From near to far", ["From far to near", "From near to far"], 1),
        ("The answer is 12.", ["1", "2", "12"], 2),
        ("It lasts 2.5 seconds", ["2", "5"], None),
        ("The answer is A minor.", ["C major", "A minor"], 1),
        ("The key is C#", ["C#", "F", "G"], 0),
        ("I am unable to determine", SIDES, 3),
        ("Rock", ["Pop - pop", "Hard rock - rock"], 1),
        ("It is a metro station", ["metro", "metro_station"], 1),
        ("clip 2 → clip 1", ["clip 1 -> clip 2", "clip 2 -> clip 1"], 1),
        ("是一只狗在叫", ["猫", "狗"], 1),
        ("A", ["B", "A", "D", "C"], 1),
        ("3", ["B", "A", "D", "C"], 2),
        ("The answer is 1. B", ["B", "A", "D", "C"], 0),
    ],
)
def test_options_that_mislead(reply, choices, expected):
    assert parse_choice(reply, choices) == expected


def test_a_reply_that_was_cut_short_counts_only_if_it_had_chosen():
    assert parse_choice("First consider the left side, where", SIDES, is_complete=False) is None
    assert parse_choice("B. The car is loudest on", SIDES, is_complete=False) == 1


@pytest.mark.slow
@settings(derandomize=True, deadline=None)
@given(st.text(), st.lists(st.text(), min_size=1, max_size=30))
def test_any_text_gives_an_option_or_nothing(reply, choices):
    assert parse_choice(reply, choices) in (None, *range(len(choices)))


def misread_replies(choices):
    """The replies, in five common styles for each option, that are not read as that option."""
    labelled = enumerate(zip(option_labels(choices), choices, strict=True))
    return [
        reply
        for index, (label, text) in labelled
        for reply in (
            text,
            label,
            f"The answer is {text}.",
            f"({label}) {text}",
            f"{label}. {text}",
        )
        if text and parse_choice(reply, choices) != index
    ]


@pytest.mark.parametrize(
    "choices",
    [
        ["B", "A", "D", "C"],
        ["3", "1", "12", "2"],
        ["A major", "A minor", "C# minor", "Bb major"],
        ["Left", "Front left", "Right", "Front right"],
        ["Yes", "No", "Not sure", "Unable to determine"],
        ["Dog, then cat", "Cat, then dog"],
        [" Padded ", "Ends with a full stop.", "", "1.5 seconds"],
        ["下雨", "没有下雨"],
    ],
)
def test_awkward_options_are_read_as_themselves_in_every_style(choices):
    assert misread_replies(choices) == []


@pytest.mark.slow
def test_every_real_mmar_option_is_read_as_itself_in_every_style():
    rows = read_jsonl(needs.shared_data("mmar/MMAR-meta.jsonl"))
    assert [reply for row in rows for reply in misread_replies(row["choices"])] == []


SOUNDS = ["Kettle boiling", "Rain on a roof", "Dog barking", "Church bells"]
REASONS = ["Because she is bored", "Because she wants to copy the crease of the first note"]
CHORDS = ["C", "Gm", "Cm7", "Eb"]
PADDING = "I hear a sound. " * 700


@pytest.mark.parametrize(
    ("reply", "choices", "expected"),
    [
        ("<Reasoning>Drops.</Reasoning>\n<C> B </C>", SOUNDS, 1),
        ("'Rain on a roof' fits this. Hence, the other options can be ruled out.", SOUNDS, 1),
        (
            "The option that matches is: 'Rain on a roof.' So the correct answer is clear.",
            SOUNDS,
            1,
        ),
        (
            "It is option (B). Options (A), (C), and (D) describe sounds that are not present.",
            SOUNDS,
            1,
        ),
        ("ANSWER: $C", SOUNDS, 2),
        (
            "Therefore, the most plausible reason is to copy the crease of the first note.",
            REASONS,
            1,
        ),
        ("(C) Cm7", CHORDS, 2),
        ("It has a seventh, so it is Cm7.\n<answer>C</answer>", CHORDS, None),
        ("It is not Cm7.\n<answer>C</answer>", CHORDS, 0),
        pytest.param(f"The answer is B. {PADDING}The answer is D. {PADDING}", SOUNDS, 3, id="long"),
    ],
)
def test_further_forms_of_real_replies(reply, choices, expected):
    assert parse_choice(reply, choices) == expected
