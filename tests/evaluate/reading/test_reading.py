"""Replies as real models write them: discussions, other spellings and other languages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.evaluate.reading.strict_reader import parse_choice, read_choice
from earmark.models.thinking import split_thinking

TOOLS = ["Hand saw", "Power drill", "Hammer", "Lawnmower"]
COUNTS = ["2", "3", "7", "20"]
TIMES = ["Once", "Twice", "Five times"]
WORDS = ["one", "six", "twelve", "twenty-one"]
PEOPLE = ["Clara Schumann", "Fanny Hensel", "Amy Beach"]

MEANS_HAMMER = [
    "A hand saw would rasp, and a power drill whines. Therefore the tool is a hammer.",
    "A hand saw rasps. The knocks are most likely a hammer, as a power drill whines.",
    "The sound is not typical of a hand saw, a power drill, or a lawnmower. I hear hammering.",
    "A. Hand saw: too smooth.\nB. Power drill: whines.\nC. Hammer: fits.\nSo the best match is C.",
    "C, and A is wrong.",
    "C. Power drill does not fit.",
    "Not A, C.",
    "It is not A, B, or D. C.",
    "A, B are wrong. C.",
    "Neither A nor B, so C.",
    "It is a hammer rather than a hand saw.",
    "Is it a hand saw? No. It is a hammer.",
    "If the answer is A, there would be rasping. The answer is C.",
    "Maybe it is the power drill. Hmm, no. The answer is the hammer.",
    "The incorrect answer is A. The correct answer is C.",
    "The third option.",
    "Option A is wrong; option C is correct.",
    "It is not a hand saw; hammer.",
    *(r"\(C\)", r"\[ \text{C} \]", r"Answer: $\mathrm{C}$", r"$$\boxed{\textbf{(C)}}$$", "$C$"),
    *("我認為答案為 C", "選項A不對，應該選C。", "排除B和D，因此是C。", "不是A，而是C"),
    *("正解は「C」です。", "AではなくCです。", "Bは違います。Cが正解です。"),
    *("정답은 C입니다.", "A는 아닙니다. 따라서 C입니다.", "C가 정답입니다"),
    *("Die richtige Antwort lautet C.", "Nicht A, sondern C.", "A ist falsch. Ich wähle C."),
    *("La bonne réponse est C.", "Ce n'est pas A, c'est C.", "La réponse est la C"),
    *("La respuesta correcta es la C.", "No es A, sino C.", "A es incorrecta. Elijo la opción C."),
    "◁think▷The answer is A.◁/think▷C",
    "<|begin_of_thought|>Answer: B<|end_of_thought|><|begin_of_solution|>C<|end_of_solution|>",
    "<|channel|>analysis<|message|>Answer: A<|end|><|start|>assistant<|channel|>final<|message|>C",
    "<seed:think>Answer: D</seed:think>Hammer",
]
MEANS_NOTHING = [
    *("Answer: A/C", "Answer: A-C", "N/A", "Maybe C", "It might be a hammer.", "Is it a hammer?"),
    "The answer is C, but it could also be A.",
    "The answer is C, maybe.",
    "The answer is C or possibly D.",
    *("Answer: C; D", "Answer: C|D", "Answer: C (or D)", "The answer is C. Or maybe D."),
    *("Anything but C", "I doubt it is a hammer.", "First, consider C.", "The answer could be C"),
    "The answer is C, though A is also possible.",
    "One may think that the answer is C, but that is wrong.",
    "It is a hammer or a mallet.",
    "I don't think the answer is C.",
    "There is no sign of a hammer.",
    "A hammer is unlikely.",
    "The answer is C. Wait, let me listen to the",
    "A hammer knocks sharply. Therefore the answer is a chisel.",
    "A hammer is one of them. The tool cannot be determined.",
    "Each tool has its own rhythm, which I will describe in turn. " * 6 + "A hammer makes a",
    *("C oder D", "C ou D", "C o D", "CまたはD", "C 또는 D", "C 或 D", "Cかもしれません"),
    *(
        "Nicht C.",
        "Ce n'est pas C.",
        "C no es correcta.",
        "Cではありません",
        "C는 아닙니다",
        "不選C",
    ),
    "[THINK]The answer is C. But",
    "<|channel|>analysis<|message|>The answer is C",
]


@pytest.mark.parametrize("reply", MEANS_HAMMER)
def test_reads_the_choice(reply):
    assert parse_choice(reply, TOOLS) == 2


@pytest.mark.parametrize("reply", MEANS_NOTHING)
def test_leaves_doubt_unread(reply):
    assert parse_choice(reply, TOOLS) is None


@pytest.mark.parametrize(
    ("reply", "choices", "chosen"),
    [
        ("Seven", COUNTS, "7"),
        ("The bell rings twice.", COUNTS, "2"),
        ("The answer is 3.0", COUNTS, "3"),
        ("Die Antwort ist sieben.", COUNTS, "7"),
        ("答案是三", COUNTS, "3"),
        ("There are 21 knocks.", WORDS, "twenty-one"),
        ("twenty one", WORDS, "twenty-one"),
        ("Answer: 5", TIMES, "Five times"),
        ("It rings 2 times.", TIMES, "Twice"),
        (
            "1905",
            ["one thousand, nine hundred and five", "two thousand"],
            "one thousand, nine hundred and five",
        ),
        ("Answer: 1,500", ["1", "500", "1500"], "1500"),
        ("The answer is -3", ["3", "-3"], "-3"),
        ("96 bpm", ["96.0 beats per minute", "69.0 beats per minute"], "96.0 beats per minute"),
        ("It plays from 1.5 to 3 s.", ["0.00 - 1.50", "1.50 - 3.00"], "1.50 - 3.00"),
        ("It is a lawn mower.", TOOLS, "Lawnmower"),
        ("A handsaw", TOOLS, "Hand saw"),
        ("oboe, harp, and tuba", ["Oboe,Harp,Tuba", "Tuba,Harp,Oboe"], "Oboe,Harp,Tuba"),
        ("They are a tutor and a pupil.", ["tutor-pupil", "vet-owner"], "tutor-pupil"),
        ("The chord is D minor.", ["D:min/1", "D:maj/1"], "D:min/1"),
        ("She is sanding a door.", ["1. Sanding a door", "2. Mopping"], "1. Sanding a door"),
        ("The answer seems to be Hensel.", PEOPLE, "Fanny Hensel"),
        ("Hensel", PEOPLE, "Fanny Hensel"),
        ("Final answer: Beach, because of the style.", PEOPLE, "Amy Beach"),
        ("Xylophane", ["Xylophone", "Marimba"], "Xylophone"),
        ("Six words have at least one nasal.", WORDS, "six"),
        ("The loudest one comes after six knocks.", WORDS, "six"),
        *((f"The answer is {other}.", COUNTS, None) for other in ("-7", "2,000", "3.5", "2/3")),
        *((f"The answer is {other}.", COUNTS, None) for other in ("7:20", "2-3", "twenty-seven")),
        *((f"It is {other}.", COUNTS, None) for other in ("two hundred", "three and a half")),
        *((f"The answer is {other}.", COUNTS, None) for other in ("2 000", "2,5", "3%", "2 to 3")),
        ("2. I count the knocks.", COUNTS, None),
        ("There are more than 3.", COUNTS, None),
        ("I hear 2 voices at first. Therefore the answer is 4.", COUNTS, None),
        ("Once the door shuts, it is quiet.", TIMES, None),
        ("The answer is Schumann.", ["Clara Schumann", "Robert Schumann"], None),
        ("The answer is speech.", ["No speech", "Music"], None),
        ("The answer is oboe.", ["Oboe and harp", "Tuba and drum"], None),
        ("B minor", ["A minor", "C major"], None),
        ("Unstressed", ["Stressed", "Whispered"], None),
        ("There is no doubt that it barks.", ["Yes", "No"], None),
    ],
)
def test_numbers_spellings_and_short_forms(reply, choices, chosen):
    index = parse_choice(reply, choices)
    assert (None if index is None else choices[index]) == chosen


@pytest.mark.parametrize(
    ("question", "reply", "choices", "chosen"),
    [
        ("How often is the word 'six' said?", "The word 'six' is said 12 times.", WORDS, 2),
        (
            "What starts after the hammer stops?",
            "After the hammer stops, a van starts.",
            TOOLS,
            None,
        ),
        (
            "Does the noise come from a hammer or a hand saw?",
            "I hear the noise come from a hammer.",
            TOOLS,
            2,
        ),
        ("Which tool is not heard?", "I hear a hammer, but no lawnmower.", TOOLS, None),
    ],
)
def test_words_that_repeat_the_question_are_no_choice(question, reply, choices, chosen):
    assert parse_choice(reply, choices, question) == chosen


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("(c)", "whole reply"),
        ("My answer is C.", "stated answer"),
        ("C. It knocks.", "opening"),
        ("A hand saw rasps. So it is a hammer.", "conclusion"),
        ("Someone uses a hammer.", "only option named"),
        ("Drill", "short form"),
    ],
)
def test_says_which_rule_read_the_reply(reply, rule):
    assert read_choice(reply, TOOLS).rule == rule


def test_thinking_may_be_nested_or_unopened():
    assert split_thinking("<think>a <reflection>b</reflection> c</think>D")[0] == "D"
    assert split_thinking("a[/THINK]D") == ("D", "a")


seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
QUESTION = "After the first minute, is it a hammer or one of the other three that you hear?"
READ_STYLES = [
    *(
        "{label}",
        "({label})",
        "{label}. {text}",
        "{text}",
        "The answer is {label}.",
        "答案是{label}",
    ),
    *(
        "I hear {text} in the clip.",
        "It is hard work. Therefore it is {text}.",
        "\\boxed{{{label}}}",
    ),
    "The answer is {last_word}.",
    "{last_word}",
]
UNREAD_STYLES = ["I cannot tell.", "Maybe {text}.", "Something rattles."]
REJECTIONS = [
    *("It is not {text}.", "Option {label} is wrong.", "{text} does not fit.", "不是{label}。"),
    *("We can rule out ({label}).", "The answer is not {label}.", "{label} ist falsch."),
]
THOUGHTS = ["<think>{}</think>", "[THINK]{}[/THINK]", "◁think▷{}◁/think▷"]


def written(style, choices, index):
    text = choices[index]
    return style.format(label="ABCD"[index], text=text, last_word=text.split()[-1])


@st.composite
def replies(draw):
    """A reply, its options, and another option than the one that it names."""
    choices = draw(st.sampled_from([TOOLS, COUNTS, WORDS, PEOPLE]))
    named, other, *_ = draw(st.permutations(range(len(choices))))
    style = draw(st.sampled_from(READ_STYLES + UNREAD_STYLES))
    reply = written(style, choices, named)
    assert parse_choice(reply, choices, QUESTION) == (named if style in READ_STYLES else None)
    return reply, choices, other


def assert_no_effect(addition, reply, choices):
    readings = [
        parse_choice(text, choices, QUESTION)
        for text in (reply, f"{addition}\n{reply}", f"{reply}\n{addition}", f"{addition} {reply}")
    ]
    assert len(set(readings)) == 1


@pytest.mark.slow
@seeded
@given(replies(), st.sampled_from(REJECTIONS))
def test_a_rejected_option_changes_nothing(example, rejection):
    reply, choices, other = example
    assert_no_effect(written(rejection, choices, other), reply, choices)


@pytest.mark.slow
@seeded
@given(replies(), st.booleans())
def test_the_question_changes_nothing(example, with_options):
    reply, choices, _ = example
    listed = [f"{label}. {choice}" for label, choice in zip("ABCD", choices, strict=False)]
    assert_no_effect("\n".join([QUESTION, *listed * with_options]), reply, choices)


@pytest.mark.slow
@seeded
@given(replies(), st.sampled_from(THOUGHTS), st.sampled_from(READ_STYLES))
def test_a_thought_changes_nothing(example, tags, style):
    reply, choices, other = example
    assert_no_effect(tags.format(written(style, choices, other)), reply, choices)
