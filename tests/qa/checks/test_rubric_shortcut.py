"""Rubrics that can be answered without listening, in any benchmark of edits."""

import random

import pytest

from earmark.benchmark.item import Turn
from earmark.benchmark.rubrics.rubric import RubricQuestion
from tests.support.qa import found, item


def edits(answer_for):
    draw = random.Random(0)

    def rubric(number):
        word = draw.choice(["kept", "removed"])
        right, wrong = answer_for(word, draw)
        question = f"Is the {word} sound in <audio output[{number}s:]>?"
        choices = {"right_choice": right, "wrong_choices": (wrong, "None of the above")}
        return RubricQuestion(category="Consistency", question=question, **choices)

    fields = {"choices": (), "answer": None, "turns": (Turn(instruction="Edit."),)}
    return [item(f"e{n}", rubrics=tuple(map(rubric, range(5))), **fields) for n in range(50)]


@pytest.mark.parametrize(
    ("answer_for", "cues"),
    [
        (lambda word, draw: ("Same", "Else"), ["an option's text"]),
        (
            lambda word, draw: ("Aye", "Nay")[:: 1 if word == "kept" else -1],
            ["the question's wording"],
        ),
        (lambda word, draw: draw.sample(["Aye", "Nay"], 2), []),
    ],
)
def test_the_finder_names_the_cue_and_is_quiet_without_one(tmp_path, answer_for, cues):
    findings = found("rubric-shortcut", tmp_path, edits(answer_for))
    assert [(f.details["cue"], f.details["score"], f.details["chance"]) for f in findings] == [
        (cue, 1, 0.5) for cue in cues
    ]
