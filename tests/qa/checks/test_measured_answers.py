"""Answers and rubrics measured back from the audio, on our own builders' output."""

import gzip
from dataclasses import replace
from pathlib import Path

import pytest

import earmark
from earmark.api.checking import check_benchmark
from earmark.benchmark.item import Clip, Turn
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, RubricQuestion, ScoringPoint
from tests.support import needs
from tests.support.qa import found, item, melody, save


def built(tmp_path, builder, tasks):
    (tmp_path / "manifest.yaml").write_text(f"name: own\nbuilder: {builder}\ntasks: {tasks}")
    earmark.build_benchmark(tmp_path / "manifest.yaml", tmp_path / "bench", limit=20, jobs=1)
    benchmark = earmark.open_benchmark(tmp_path / "bench")
    assert not check_benchmark(benchmark, jobs=1).errors
    return benchmark


@pytest.mark.slow
def test_the_witness_finds_a_swapped_answer(tmp_path):
    benchmark = built(tmp_path, "starbench", "{perception: {}}")
    tones = next(each for each in benchmark.items if each.answer == "The first tone")
    spoilt = replace(benchmark, items=(tones.replace(answer="The second tone"),))
    (finding,) = check_benchmark(spoilt, only="signal-witness").errors
    assert finding.items == (tones.id,)
    assert "means 'The first tone'" in finding.message


@pytest.mark.slow
def test_the_witness_finds_a_target_that_was_never_edited(tmp_path):
    benchmark = built(tmp_path, "mmae", "{procedural: {items: 4, duration_s: 6}}")
    edit = next(each for each in benchmark.items if each.tags["complexity"] == "single")
    unedited = edit.replace(references=edit.references | {"target": edit.audio[0]})
    (finding,) = check_benchmark(replace(benchmark, items=(unedited,)), only="edit-witness").errors
    assert "fails" in finding.message


@pytest.mark.slow
def test_a_real_recogniser_finds_a_wrong_transcript():
    prompts = needs.debian_file(
        "/usr/share/asterisk/sounds/en_US_f_Allison", "asterisk-core-sounds-en-g722"
    )
    listing = Path("/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz")
    lines = gzip.decompress(needs.debian_file(listing, "asterisk-core-sounds-en").read_bytes())
    texts = dict(line.split(": ", 1) for line in lines.decode().splitlines() if ": " in line)
    items = [
        item(id_, clip="agent-pass.g722", choices=(), answer=texts[said])
        for id_, said in (("good", "agent-pass"), ("bad", "all-circuits-busy-now"))
    ]
    recogniser = f"whisper:{needs.hub_model('openai/whisper-tiny')}"
    (finding,) = found("transcript", prompts, items, recogniser=recogniser)
    assert finding.items == ("bad",)
    assert "password" in finding.message


def refusing(prompt):
    raise RuntimeError("out of order")


def test_a_recogniser_that_fails_does_not_pass_the_transcripts(tmp_path):
    save(tmp_path / "q1.wav", melody(0, 1))
    items = [item(choices=(), answer="good morning")]
    (finding,) = found("transcript", tmp_path, items, recogniser=f"python:{__name__}:refusing")
    assert finding.severity == "error"
    assert "could not be checked" in finding.message


def edit(id_, question):
    rubrics = tuple(
        RubricQuestion(category=category, question=text, right_choice="Yes", wrong_choices=("No",))
        for category, text in ((FOLLOWING, question), (CONSISTENCY, "Is <audio output> clean?"))
    )
    audio = (Clip(path=f"{id_}.wav", rate_hz=100, frames=500),)
    turns = (Turn(instruction="Remove the dog.", audio=(0,)),)
    return item(id_, choices=(), answer=None, audio=audio, turns=turns, rubrics=rubrics)


@pytest.mark.parametrize(
    ("check", "question", "evidence"),
    [
        ("rubric-references", "Is <audio output> like <audio input2>?", "names no clip"),
        ("rubric-references", "Is <audio output> like <audio input1[4s:9s]>?", "does not fit"),
        ("rubric-references", "Is <audio output[3s:1s]> quiet?", "does not end after"),
        ("rubrics", "Is <audio output> really clean?", "asks the same"),
    ],
)
def test_a_faulty_rubric(tmp_path, check, question, evidence):
    items = [edit("bad", question), edit("good", "Is <audio output> like <audio input1[1s:4s]>?")]
    (finding,) = found(check, tmp_path, items)
    assert finding.items == ("bad",)
    assert evidence in finding.message
    assert not found(({"rubrics", "rubric-references"} - {check}).pop(), tmp_path, items)


def test_a_scoring_point_that_counts_twice(tmp_path):
    points = [ScoringPoint(name=name, scoring_point=f"Hears {name}.") for name in ("rain", "wind")]
    items = [item("bad", rubrics=(points[0], points[0])), item("good", rubrics=tuple(points))]
    assert [finding.items for finding in found("rubrics", tmp_path, items)] == [("bad",)]
