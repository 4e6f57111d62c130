"""Edits of Debian's real speech. The aligner is real."""

import re
import shutil

import numpy as np
import pytest
import soundfile
import soxr

from earmark.audio.decode import read_samples
from earmark.benchmark.editing import judged_rubrics
from earmark.suites.mmae.measuring.signal_checks import check_edit
from earmark.tables.sheet_writing import write_sheet
from tests.support import needs
from tests.support.mmae import BASELINES, build, planned, scores_of

pytestmark = pytest.mark.slow

TEXTS = {
    "agent-alreadyon": "That agent is already logged on. Please enter your agent number followed "
    "by the pound key.",
    "conf-onlyperson": "You are currently the only person in this conference.",
    "conf-invalid": "That is not a valid conference number. Please try again.",
    "vm-nobodyavail": "Nobody is available to take your call at the moment.",
    "conf-kicked": "You have been kicked from this conference.",
}
TASK = {"corpus": "table", "path": "speech.csv", "items": 8, "max_s": 9}


def prompt(name):
    folder = "/usr/share/asterisk/sounds/en_US_f_Allison"
    return read_samples(needs.debian_file(folder, "asterisk-core-sounds-en-g722") / f"{name}.g722")[
        0
    ][:, 0]


def deeper(samples):
    """Debian has one English speaker. Played more slowly, she stands in for a second."""
    return soxr.resample(samples, 16000, 19000)


def write_corpus(folder):
    rows = []
    for number, (name, text) in enumerate(TEXTS.items()):
        samples = np.pad(deeper(prompt(name)) if number > 2 else prompt(name), 3200)
        soundfile.write(folder / f"{name}.wav", samples, 16000)
        rows.append({"path": f"{name}.wav", "text": text, "group": "ab"[number > 2]})
    write_sheet(folder / "speech.csv", rows)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    write_corpus(folder := tmp_path_factory.mktemp("talks"))
    return build(folder, speech=TASK)[0]


def clips(benchmark, kind):
    [item] = [item for item in benchmark.items if item.id == f"speech-{kind}-1"]
    both = (item.audio[0], item.references["target"])
    return item, *(soundfile.read(benchmark.audio_path(clip), dtype="int16")[0] for clip in both)


@pytest.mark.parametrize("editor", BASELINES)
def test_the_baselines_score_what_they_must(real, editor, tmp_path):
    assert len({item.id.rpartition("-")[0] for item in real.items}) == 8
    assert scores_of(real, editor, tmp_path) == BASELINES[editor]


@pytest.mark.parametrize("kind", ["remove-word", "censor", "remove-sentence"])
def test_the_rest_stays_sample_for_sample(real, kind):
    item, before, after = clips(real, kind)
    [gone_s] = [fact["gone_s"] for fact in item.details["splices"].values() if "gone_s" in fact]
    start = round(16000 * gone_s[0]) - 16
    assert np.array_equal(before[: max(0, start)], after[: max(0, start)])
    rest = (
        len(after)
        - start
        - 16
        - (round(16000 * (gone_s[1] - gone_s[0])) if kind == "censor" else 0)
    )
    rest = max(0, rest - 200)
    assert np.array_equal(before[len(before) - rest :], after[len(after) - rest :])
    assert (len(before) == len(after)) == (kind == "censor")


def test_another_editors_cut_passes_and_the_wrong_word_fails(real, tmp_path):
    item, before, _ = clips(real, "remove-word")
    gone, kept = list(item.details["splices"].values())[:2]

    def failed(start_s, end_s):
        cut = np.delete(before, slice(round(16000 * start_s), round(16000 * end_s))) / 65536
        soundfile.write(tmp_path / "a.mp3", soxr.resample(cut, 16000, 22050), 22050)
        results = check_edit(real, item, tmp_path / "a.mp3")
        return {r.category for id_, r in judged_rubrics(item).items() if not results[id_].passes}

    assert failed(gone["gone_s"][0] + 0.02, gone["gone_s"][1] - 0.02) == set()
    assert failed(*kept["heard_s"][0]) == {"Instruction Following", "Consistency"}


def test_whisper_no_longer_hears_the_removed_word(real):
    pytest.importorskip("torch", reason="needs the extra `local`")
    from transformers import pipeline

    hear = pipeline("automatic-speech-recognition", str(needs.hub_model("openai/whisper-tiny")))
    item, *both = clips(real, "remove-word")
    word = re.search(r'"(.*)"', item.question)[1].lower()
    assert [word in hear(each / np.float32(32768))["text"].lower() for each in both] == [
        True,
        False,
    ]


def test_a_rebuild_needs_no_aligner_and_follows_a_changed_transcript(real, tmp_path, monkeypatch):
    shutil.copytree(real.root.parent, tmp_path, dirs_exist_ok=True)
    with monkeypatch.context() as patch:
        patch.setattr("earmark.suites.mmae.builder.speech.aligning._align", None)
        assert build(tmp_path, speech=TASK)[0].items == real.items
    table = tmp_path / "speech.csv"
    table.write_text(table.read_text().replace("currently", "currrently"))
    rebuilt, summary = build(tmp_path, speech=TASK)
    assert any("dictionary lacks 'currrently'" in each.reason for each in summary.left_out)
    untouched = [i for i in real.items if "conf-onlyperson.wav" not in i.audio[0].sources]
    assert 0 < len(untouched) < 8
    assert [i for i in rebuilt.items if i in real.items] == untouched


@pytest.mark.parametrize("labels", ["words", "subtitles", "speakers"])
def test_a_timed_corpus_gives_the_edits_that_its_labels_allow(tmp_path, labels):
    names = ["conf-onlyperson", "vm-nobodyavail", "conf-kicked"]
    parts = [np.pad(prompt(name), 4000) for name in names]
    edges_s = np.cumsum([0, *map(len, parts)]) / 16000
    turns = [
        (TEXTS[name], edges_s[n] + 0.25, edges_s[n + 1] - 0.25) for n, name in enumerate(names)
    ]
    (folder := tmp_path / "talks").mkdir()
    soundfile.write(folder / "talk.wav", np.concatenate(parts), 16000)
    if labels == "speakers":
        lines = (
            f"SPEAKER talk 1 {a} {b - a} <NA> <NA> id000{n % 2} <NA> <NA>"
            for n, (_, a, b) in enumerate(turns)
        )
        (folder / "talk.rttm").write_text("\n".join(lines))
    elif labels == "subtitles":
        cues = (f"00:{a:06.3f} --> 00:{b:06.3f}\n{text}\n" for text, a, b in turns)
        (folder / "talk.vtt").write_text("\n".join(["WEBVTT\n", *cues]))
    else:
        from praatio import textgrid

        words = [
            (a + n * 0.6, a + (n + 1) * 0.6, f"wort{'xyz'[k]}{'abc'[n]}")
            for k, (_, a, _) in enumerate(turns)
            for n in range(3)
        ]
        grid = textgrid.Textgrid()
        grid.addTier(textgrid.IntervalTier("words", words, 0, edges_s[-1]))
        grid.save(str(folder / "talk.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    plan = planned(tmp_path, speech={"corpus": "timed", "path": "talks", "items": 2})
    kinds = (
        ["remove-speaker-1", "remove-speaker-2"]
        if labels == "speakers"
        else ["remove-word-1", "censor-1"]
    )
    assert [item.id for item in plan.items] == [f"speech-{kind}" for kind in kinds]
    assert all("id000" not in item.model_dump_json() for item in plan.items)
    assert ("wort" in plan.items[0].question) == (labels == "words")
