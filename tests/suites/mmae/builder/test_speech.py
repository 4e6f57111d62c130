"""Speech edits. Piper is real, and so is Whisper unless a test needs it to mishear."""

import random
import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest

import earmark
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.language.wording import Wording
from earmark.suites.mmae.builder.phrasing import PHRASEBOOK, Phrasing
from earmark.suites.mmae.builder.speech.scripts import write_script
from earmark.suites.mmae.builder.speech.sentences import BUILT_IN, WORD_EDITS, read_frames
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


def script_for(kind, seed, frames=BUILT_IN):
    phrasing = Phrasing(Wording(PHRASEBOOK), random.Random(seed))
    return write_script(kind, read_frames(frames), VOICES, random.Random(seed), phrasing)


@pytest.mark.parametrize("kind", WORD_EDITS)
def test_an_instruction_names_the_words_that_differ_and_its_rubrics_are_sound(kind):
    for seed in range(30):
        script = script_for(kind, seed)
        before, after = (re.findall(r"[\w']+", request.text) for request in script.requests)
        quoted = re.findall(
            r"[\w']+", " ".join(re.findall(r'"(.*?)"', " ".join(script.instructions)))
        )
        new, gone = Counter(after) - Counter(before), Counter(before) - Counter(after)
        assert new or gone
        assert new.keys() <= set(quoted)
        assert gone.keys() <= set(quoted) or script.complexity in ("multi-hop", "multi-round")
        assert all(before.count(word) == 1 for word in gone)
        assert not list(rubric_faults(script.rubrics, [None]))


def test_the_users_sentences_are_read_and_edited(tmp_path):
    own = tmp_path / "own.txt"
    own.write_bytes(
        b"\xef\xbb\xbfBring the ladder over here, now.\r\n\r\nIt is a (red|blue) kite, Sam!"
    )
    said = {script_for("replace", seed, own).inputs[0].text for seed in range(20)}
    assert said == {
        "Bring the ladder over here, now.",
        *(f"It is a {c} kite, Sam!" for c in ("red", "blue")),
    }
    own.write_text("Too short.\nIt is a (red | blue) kite, Sam!")
    with pytest.raises(earmark.InputError, match=r"(?s)line 1: it needs.*line 2: write choices"):
        read_frames(own)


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
    assert failed(text.partition(" ")[2]) == ["Consistency"]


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
