from decimal import Decimal
from fractions import Fraction

import mir_eval
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from earmark.language.number_answers import parse_number, parse_tolerance, read_number
from earmark.language.number_words import spellings
from earmark.language.set_answers import read_set, set_f1
from earmark.language.short_answers import exact_match
from earmark.language.span_answers import TimeSpan, iou, parse_span, read_span

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
values = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places),
    st.one_of(st.integers(-120, 120), st.integers(-(10**7), 10**7)),
    st.integers(0, 3),
)
WORDS = ["A", "B", "C", "dog", "rain", "bell", "one", "five", "7", "12", "left", "C#", "狗"]


def ways_to_write(value):
    plain = f"{value:f}"
    ways = [plain, f"{value:,f}", f"{value:.4f}", plain.replace("-", "−"), f"{plain}."]
    if 0 < value < 1:
        ways += [plain.removeprefix("0"), str(Fraction(value))]
    if value == int(value):
        ways.append(spellings(int(value), "en")[0])
    return ways


@seeded
@given(values)
def test_a_value_matches_its_other_spellings(value):
    ways = ways_to_write(value)
    assert [(a, b) for a in ways for b in ways if not exact_match(a, b)] == []
    assert {read_number(way) for way in ways} == {Fraction(value)}


@seeded
@given(values, values, st.sampled_from([-1, 10, Decimal("0.1"), None]))
def test_different_numbers_never_match(first, second, factor):
    second = first * factor if factor else second
    assume(first != second)
    pairs = ((a, b) for a in ways_to_write(first) for b in ways_to_write(second))
    assert [pair for pair in pairs if exact_match(*pair)] == []


@seeded
@given(st.data(), st.lists(st.sampled_from(WORDS), min_size=2, max_size=5, unique=True))
def test_different_orders_never_match(data, words):
    other = data.draw(st.permutations(words))
    assume(other != words)
    for joint in (", ", " - ", " then "):
        assert not exact_match(joint.join(words), joint.join(other))


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        *[("0", "10"), ("5", ".5"), ("3/4", "34"), ("1/2", "1.2"), ("2-3", "23"), ("5", ">5")],
        *[("1:30", "130"), ("12", "one two"), ("A, B", "B"), ("3/4", "6/8"), ("Cm7", "CM7")],
        *[("11/2", "1½"), ("102", "10²"), ("23", "2*3"), ("5", "5%"), ("B", "Bb"), ("C", "C++")],
        *[("11", "once"), ("3", "third"), ("A", "A-"), ("1.2.3", "1.2.30"), ("2, 3", "2-3")],
        *[("A B", "B"), ("5", "5+"), ("-5", "five"), ("1:30", "90"), ("$5", "€5"), ("4/4", "1")],
    ],
)
def test_answers_that_differ(answer, reply):
    assert (exact_match(answer, reply), exact_match(reply, answer)) == (0, 0)


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        *[("-5", "–5"), ("1.5", "1½"), ("2.5", "two and a half"), ("2-3", "two to three")],
        *[("1:30", "01:30"), ("B flat", "B♭"), ("Bb major", "B-flat major"), ("3rd", "third")],
        *[
            ("1984", "nineteen eighty-four"),
            ("3次", "三次"),
            ("3", "drei"),
            ("50%", "fifty percent"),
        ],
        *[("A dog", "the dog."), ("colour", "Color"), ("B, A, C", "B -> A -> C"), ("?", "?")],
        *[("440Hz", "440 Hz"), ("2,500,000", "2.5 million"), ("100", "a hundred")],
    ],
)
def test_answers_that_are_the_same(answer, reply):
    assert (exact_match(answer, reply), exact_match(reply, answer)) == (1, 1)


@pytest.mark.parametrize(
    ("reply", "unit", "value"),
    [
        ("About 0.44 kHz", "Hz", 440),
        ("A4, at 440Hz", "Hz", 440),
        ("1 minute and 30 seconds", "s", 90),
        ("1m30s", "s", 90),
        ("1:30", "s", 90),
        ("2,5 s", "ms", 2500),
        ("-6 dB", "dB", -6),
        ("one second", "s", 1),
        ("The dog barks twice.", None, 2),
        ("In clip 2, I hear 3 barks in 10 s.", None, 3),
        ("None.", None, 0),
        ("有3次", None, 3),
        ("三次", None, 3),
        ("12 000", None, 12000),
        ("440 ms", "Hz", None),
        ("2 or 3", None, None),
        ("3-4 s", "s", None),
        ("between 3 and 4 seconds", "s", None),
        ("at least 5", None, None),
        ("> 5", None, None),
        ("5 or more", None, None),
        ("It is not 5", None, None),
        ("No one can tell.", None, None),
        ("9" * 5000, None, None),
    ],
)
def test_a_reply_gives_one_number_or_none(reply, unit, value):
    assert read_number(reply, unit, "How many are in clip 2?") == value


@pytest.mark.parametrize(
    ("tolerance", "allowed"), [(None, 0), ("0.5", 0.5), ("5%", 1), ("± 250 ms", 0.25)]
)
def test_a_tolerance_is_absolute_or_a_share(tolerance, allowed):
    assert parse_tolerance(tolerance, parse_number("-20 s", "s"), "s") == allowed


@pytest.mark.parametrize("tolerance", ["-1", "some", "3 Hz", "1-2"])
def test_a_tolerance_that_does_not_fit_is_refused(tolerance):
    with pytest.raises(ValueError, match="does not fit"):
        parse_tolerance(tolerance, Fraction(1), "s")


@pytest.mark.parametrize(
    "reply",
    [
        *["00:12-00:22", "from 12 s to 22 s", "[12, 22]", "[12,22]", "(12.0, 22.0)", "12s–22s"],
        *["12 - 22", "12 -22", "12, 22", "12,0-22,0", "<|12.00|><|22.00|>", '["0:12", "0:22"]'],
        *['{"start": 12, "end": 22.0}', '{"end_time": "0:22", "start_time": "0:12"}'],
        *['[{"start_ms": 12000, "end_ms": 22000}]', "Start: 12 s\nEnd: 22 s", "12000-22000 ms"],
        *["It is between twelve and twenty-two seconds.", "00:00:12,000 --> 00:00:22,000"],
        *["It starts at 12 s and ends at 22 s.", "It starts at 12 s and lasts 10 s."],
        *["Dog 2 barks from 12 to 22 seconds.", "In 0-30 s, it is at 12-22.", "从12秒到22秒"],
    ],
)
def test_spans_as_models_write_them(reply):
    assert read_span(reply, "When in 0-30 s does it bark?") == (12, 22)


@pytest.mark.parametrize(
    "reply", ["3.2", "22-12", "1-2 or 5-6", "At 12 s and 22 s", "12 or 22", "300-400 Hz", "Never"]
)
def test_what_is_not_one_span(reply):
    assert read_span(reply) is None
    with pytest.raises(ValueError, match="not one span"):
        parse_span(reply)


def test_iou_agrees_with_mir_eval():
    """mir_eval cuts time at all four ends, and labels each piece by the spans that cover it."""
    generator = np.random.default_rng(0)
    for spans in np.sort(generator.uniform(0, 10, (300, 2, 2))):
        first, second = (
            mir_eval.util.adjust_intervals(np.array([span]), ["in"], 0, 10) for span in spans
        )
        pieces, *labels = mir_eval.util.merge_labeled_intervals(*first, *second)
        covered, lengths = np.array(labels) == "in", mir_eval.util.intervals_to_durations(pieces)
        expected = lengths[covered.all(0)].sum() / lengths[covered.any(0)].sum()
        assert iou(*(TimeSpan(*span) for span in spans)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("reply", "f1"),
    [
        ("Rock and roll, and a dog.", 1),
        ('["dog", "rock and roll"]', 1),
        ("These are heard:\n1. Dog\n2. Rock and roll", 1),
        ("1. Dog 2. Rock and roll", 1),
        ("I hear a dog, the dog", 2 / 3),
        ("dog; cat; rain", 0.4),
        ("None", 0),
    ],
)
def test_set_f1(reply, f1):
    answer = ["dog", "rock and roll"]
    assert set_f1(answer, read_set(reply, answer)) == pytest.approx(f1)
