"""Speech edits. Piper is real, and so is Whisper unless a test needs it to mishear."""

import random
import re
import shutil
from dataclasses import replace

import pytest

import earmark
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.suites.mmae.builder.speech.scripts import write_script
from earmark.suites.mmae.builder.speech.sentences import WORD_EDITS
from earmark.suites.mmae.measuring.signal_checks import check_edit
from tests.support import needs
from tests.support.mmae import BASELINES, build, scores_of

slow = pytest.mark.slow

WHISPER = "whisper:openai/whisper-tiny"
VOICES = ["en_US-john-medium", "en_US-ljspeech-medium"]
TASK = {"items": 4, "speech": {"voices": VOICES}, "recogniser": WHISPER}


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    pytest.importorskip("piper", reason="needs the extra `tts`")
    pytest.importorskip("torch", reason="needs the extra `local`")
    needs.hub_model("openai/whisper-tiny")
    benchmark, summary = build(tmp_path_factory.mktemp("speech"), speech=TASK)
    assert summary.is_complete
    return benchmark


def follow(instruction, words):
    """Follow an instruction that names its words, as a reader would."""
    for word in re.findall(r'(?:Delete|and) the word "(\w+)"', instruction):
        assert words.count(word) == 1
        words.remove(word)
    for new, following in re.findall(
        r'Insert the word "(\w+)" directly before "(\w+)"', instruction
    ):
        assert words.count(following) == 1
        words.insert(words.index(following), new)
    for old, new in re.findall(r'eplace the word "(\w+)" with "(\w+)"', instruction):
        assert words.count(old) == 1
        words[words.index(old)] = new
    return words


@pytest.mark.parametrize("kind", WORD_EDITS)
def test_an_instruction_leads_to_the_target_and_its_rubrics_are_sound(kind):
    for seed in range(50):
        script = write_script(kind, VOICES, random.Random(seed))
        before, after = (request.text[:-1].split() for request in script.requests)
        assert before != after
        assert not list(rubric_faults(script.rubrics, [None]))
        if script.complexity not in ("multi-hop", "multi-round"):
            assert follow(script.edit.instructions[0], before) == after


@slow
@pytest.mark.parametrize("editor", BASELINES)
def test_the_baselines_score_what_they_must(spoken, editor, tmp_path):
    assert [item.id for item in spoken.items] == [
        f"speech-{kind}-1" for kind in ("delete", "insert", "replace", "change-voice")
    ]
    assert scores_of(spoken, editor, tmp_path, recogniser=WHISPER) == BASELINES[editor]


@slow
def test_qa_hears_a_target_that_was_never_edited(spoken):
    items = [i.replace(references={"target": i.audio[0]}) for i in spoken.items[::3]]
    unedited = replace(spoken, items=(*items, spoken.items[1]))
    report = earmark.check_benchmark(unedited, only="edit-witness", recogniser=WHISPER, jobs=1)
    assert [finding.items for finding in report.errors] == [(item.id,) for item in items]


@slow
def test_a_word_in_the_wrong_place_and_a_lost_word_fail(spoken):
    item = spoken.items[1]
    clip, text = spoken.audio_path(item.references["target"]), item.details["target_text"]
    [new] = set(text.split()) - set(item.details["input_texts"][0].split())

    def failed(transcript):
        results = check_edit(spoken, item, clip, transcript)
        return [r.category for id_, r in judged_rubrics(item).items() if not results[id_].passes]

    assert failed(text.upper()) == []
    assert failed(f"{text.replace(new, '')} {new}") == ["Instruction Following"]
    assert failed(text.rpartition(" ")[0]) == ["Consistency"]


@slow
def test_a_rebuild_needs_neither_the_cache_nor_the_models(spoken, tmp_path, monkeypatch):
    shutil.copytree(spoken.root, tmp_path / "bench")
    monkeypatch.setattr("earmark.models.speech.piper.Piper.speak", None)
    assert build(tmp_path, speech=TASK)[0].items == spoken.items


def mishear(prompt):
    return "Something else."


@slow
def test_an_item_that_is_never_heard_right_is_left_out(tmp_path):
    pytest.importorskip("piper", reason="needs the extra `tts`")
    task = {
        "items": 1,
        "speech": {"voices": VOICES[:1]},
        "recogniser": f"python:{__name__}:mishear",
    }
    benchmark, summary = build(tmp_path, speech=task, procedural={"items": 1, "duration_s": 6})
    assert [item.task for item in benchmark.items] == ["procedural"]
    assert not summary.is_complete
    assert 'was heard as "Something else."' in summary.left_out[0].reason
    assert any("no item changes the voice" in note for note in summary.notes)


def test_a_dry_run_speaks_nothing(tmp_path):
    (tmp_path / "m.yaml").write_text("name: m\nbuilder: mmae\ntasks: {speech: {items: 8}}")
    summary = earmark.build_benchmark(tmp_path / "m.yaml", tmp_path / "b", dry_run=True)
    assert (summary.items, summary.clips) == (8, 17)
