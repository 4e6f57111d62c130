import pytest

from earmark.benchmark.rubrics.audio_references import AudioReference, clips_named, references_in
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.suites.mmae.details import needs_consistency
from tests.support.mmae import KEPT, rubric


def faults(*rubrics, operations=()):
    return list(
        rubric_faults(
            [RubricQuestion(**each) for each in rubrics], [2.0], needs_consistency(operations)
        )
    )


def test_references_are_read_from_the_question_and_the_choices():
    read = RubricQuestion(
        **rubric(
            question="<AUDIO  Output[:2.0s]> or <audio input10[-2.5s:]>?",
            wrong_choices=["<audio input2>", "<audio output[broken"],
        )
    )
    assert clips_named(read) == ["input10", "input2", "output"]
    assert references_in(read) == [
        AudioReference("output", None, 2),
        AudioReference("input10", -2.5),
        AudioReference("input2"),
    ]
    assert [each.window_s(1.5) for each in references_in(read)] == [(0, 1.5)] * 3
    assert AudioReference("output", -1, -0.25).window_s(4) == (3, 3.75)


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"question": "Is <audio output[1-2]> high?"}, "is no reference"),
        ({"question": "Is <audio output> like <audio input2>?"}, "names no clip"),
        ({"question": "Is <audio output[2s:1s]> high?"}, "does not end after it starts"),
        ({"question": "Is <audio output> like <audio input1[1s:2.5s]>?"}, "lasts 2.0 s"),
        ({"question": "Is <audio input1> high?"}, "never mentions <audio output>"),
        ({"question": "Is <audio output> high and is it loud?"}, "more than one property"),
        ({"question": "Is <audio output> high? How loud?"}, "more than one property"),
        ({"question": "Is <audio output> still clearly higher?"}, "the same as rubric 1"),
        ({"question": "<audio output>?", "wrong_choices": ["right.", "No"]}, "among the wrong"),
        ({"question": "<audio output>?", "wrong_choices": ["None of the above"]}, "besides"),
        ({"question": "<audio output>?", "wrong_choices": ["None of the above", "No"]}, "last"),
        ({"question": "<audio output>?", "category": "Taste"}, "its category must be"),
    ],
)
def test_each_fault_is_named(fields, fault):
    [found] = faults(rubric(), KEPT, rubric(**fields))
    assert found.startswith("rubric 3")
    assert fault in found


def test_sound_rubrics_pass():
    other_window = rubric(question="Is <audio output[1s:9s]> higher?")
    quoting = rubric(question='Is "what? and how is it?" said in <audio output>?')
    assert faults(rubric(), KEPT, other_window, quoting) == []


def test_only_an_extraction_may_lack_consistency():
    assert faults(rubric(), operations=["local extraction"]) == []
    assert faults(rubric()) == ["no rubric has the category Consistency; add one"]
    assert "Instruction Following" in faults(KEPT, operations=["local extraction"])[0]
