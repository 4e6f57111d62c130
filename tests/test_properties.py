"""Seeded property tests: the laws of recipes, and of the parsers for times, replies and tables."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import InputError
from earmark.audio.edits import Fade, Gain, Join, Layer, Mix, converted, excerpt
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Noise, Silence, Tone
from earmark.benchmark.rubrics.audio_references import (
    AudioReference,
    reference_faults,
    references_in,
)
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.core.times import clock_time, parse_seconds
from earmark.evaluate.reading.strict_reader import parse_choice
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet

pytestmark = pytest.mark.slow
seeded = settings(derandomize=True, deadline=None, database=None)

FRAMES = st.integers(2, 400)
RECIPES = st.recursive(
    st.builds(Noise, rate_hz=st.just(8000), frames=FRAMES, rms_dbfs=st.just(-20), seed=FRAMES)
    | st.builds(
        Tone, rate_hz=st.just(8000), frames=FRAMES, frequency_hz=FRAMES, peak_dbfs=st.just(-9)
    )
    | st.builds(Silence, rate_hz=st.just(8000), frames=FRAMES),
    lambda inner: (
        st.builds(Gain, of=inner, gain_db=st.integers(-20, 6))
        | st.builds(Fade, of=inner, in_frames=st.integers(0, 1), out_frames=st.integers(0, 1))
        | inner.map(lambda recipe: converted(converted(recipe, 16000, 2), 8000, 1))
        | st.builds(Join, parts=st.lists(inner, min_size=1, max_size=3))
        | st.builds(
            Mix,
            layers=st.lists(st.builds(Layer, of=inner, start_frame=FRAMES), min_size=1, max_size=3),
        )
    ),
    max_leaves=6,
)


def assert_same_sound(first, second, tolerance=0):
    np.testing.assert_allclose(first.samples(), second.samples(), rtol=0, atol=tolerance)


@seeded
@given(RECIPES)
def test_a_recipe_keeps_its_promise_and_survives_storing(recipe):
    clip = ClipPlan(recipe=recipe)
    restored = ClipPlan.model_validate_json(clip.model_dump_json())
    assert recipe.samples().shape == (recipe.shape.frames, 1)
    assert restored.recipe_sha256 == clip.recipe_sha256
    assert_same_sound(restored.recipe, recipe)


@seeded
@given(RECIPES, RECIPES, RECIPES)
def test_joining_is_associative_and_is_mixing_end_to_end(a, b, c):
    assert_same_sound(Join(parts=(Join(parts=(a, b)), c)), Join(parts=(a, Join(parts=(b, c)))))
    layers = (Layer(of=b, start_frame=a.shape.frames), Layer(of=a))
    assert_same_sound(Mix(layers=layers), Join(parts=(a, b)))


@seeded
@given(RECIPES, st.data())
def test_cutting_and_joining_again_changes_nothing(recipe, data):
    frames = recipe.shape.frames
    at = data.draw(st.integers(1, frames - 1))
    assert_same_sound(
        Join(parts=(excerpt(recipe, 0, at), excerpt(recipe, at, frames - at))), recipe
    )


@seeded
@given(RECIPES, st.integers(-30, 10), st.integers(-30, 10))
def test_gains_add(recipe, first_db, second_db):
    twice = Gain(of=Gain(of=recipe, gain_db=first_db), gain_db=second_db)
    assert_same_sound(twice, Gain(of=recipe, gain_db=first_db + second_db), tolerance=1e-5)


@seeded
@given(st.integers(0, 10**8))
def test_a_time_reads_back_in_every_notation(milliseconds):
    seconds = milliseconds / 1000
    for text in (clock_time(seconds), f"{seconds:.3f}", f" {seconds:.4f} s".replace(".", ",")):
        assert parse_seconds(text) == pytest.approx(seconds, abs=1e-6)


@seeded
@given(st.text("0123456789:.,-+eEs ١２", max_size=12) | st.text())
def test_any_text_is_a_time_or_is_refused_by_name(text):
    try:
        seconds = parse_seconds(text)
    except ValueError as error:
        refusal = str(error)
    else:
        assert 0 <= seconds < float("inf")
        return
    assert "write" in refusal or "stop at 59" in refusal


WORDS = st.sampled_from(["red", "door", "a", "dog", "two", "slow", "rain", "near", "far", "piano"])


@seeded
@given(
    st.lists(
        st.lists(WORDS, min_size=2, max_size=4).map(" ".join), min_size=2, max_size=6, unique=True
    ),
    st.sampled_from(
        ["{0}", "({0})", "**{0}**", "{0}. {1}", "{1}", "The answer is {0}.", "答案是{0}"]
    ),
    st.data(),
)
def test_an_option_is_read_as_itself_in_every_style(choices, style, data):
    index = data.draw(st.integers(0, len(choices) - 1))
    assert parse_choice(style.format("ABCDEF"[index], choices[index]), choices) == index


def rubric(question):
    return RubricQuestion(category="", question=question, right_choice="Yes", wrong_choices=("No",))


TIMES_S = st.none() | st.integers(-90_000, 90_000).map(lambda milliseconds: milliseconds / 1000)


@seeded
@given(st.builds(AudioReference, st.sampled_from(["output", "input2"]), TIMES_S, TIMES_S))
def test_a_rubric_reference_reads_back_and_stays_within_its_clip(reference):
    assert references_in(rubric(f"Is {reference} louder?")) == [reference]
    start_s, end_s = reference.window_s(30)
    assert 0 <= start_s <= end_s <= 30
    assert start_s < end_s or reference.fault(30)


@seeded
@given(st.text("0123456789s:.-[] ", max_size=14))
def test_an_attempted_reference_is_understood_or_reported(rest):
    attempt = rubric(f"<audio output{rest}>")
    assert references_in(attempt) or list(reference_faults(attempt, [30], 30))


CELLS = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cf", "Cn"]) | st.sampled_from("=',;\"\n")
)


@seeded
@given(
    st.lists(CELLS, min_size=1, max_size=4), st.sampled_from([".csv", ".tsv", ".jsonl", ".xlsx"])
)
def test_a_written_table_reads_back(tmp_path_factory, cells, suffix):
    path = tmp_path_factory.mktemp("table") / f"a{suffix}"
    write_sheet(path, [{"id": number, "text": cell} for number, cell in enumerate(cells)])
    assert [row["text"] for row in read_table(path, ["id"]).rows] == [c.strip() for c in cells]


@seeded
@given(st.sampled_from([b"", b"id,text\n", b'{"id":', b"PK\x03\x04", b"\xff\xfe"]), st.binary())
def test_any_bytes_are_a_table_or_an_input_error(tmp_path_factory, opening, rest):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    path.write_bytes(opening + rest)
    with suppress(InputError):
        table = read_table(path, ["id"])
        assert "id" in table.columns or not table.rows
