"""Edits of recorded music. Loops are real recordings, and the stems of songs are synthesised."""

import re

import numpy as np
import pytest
import soundfile

import earmark
from earmark.audio.edits import Span
from earmark.audio.instruments import Instrument
from earmark.benchmark.editing import judged_rubrics
from earmark.suites.mmae.measuring.signal_checks import check_edit
from tests.support.mmae import BASELINES, build, debian_manifest, planned, scores_of, write_tone

pytestmark = pytest.mark.slow

SECTION_FRAMES = 3 * 16000


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("music")
    earmark.build_benchmark(debian_manifest(folder, 0, music_items=12), folder / "b", jobs=1)
    return earmark.open_benchmark(folder / "b")


def read(benchmark, clip):
    return soundfile.read(benchmark.audio_path(clip))[0]


def failed_categories(benchmark, item, samples, path):
    soundfile.write(path, samples, 16000)
    rubrics = judged_rubrics(item)
    return {
        rubrics[id_].category
        for id_, m in check_edit(benchmark, item, path).items()
        if not m.passes
    }


@pytest.mark.parametrize("editor", BASELINES)
def test_the_baselines_score_what_they_must(real, editor, tmp_path):
    assert scores_of(real, editor, tmp_path) == BASELINES[editor]


def test_qa_finds_no_fault(real):
    assert not earmark.check_benchmark(real, jobs=1).findings


def test_cutting_as_the_instruction_says_gives_the_target_and_other_orders_fail(real, tmp_path):
    items = [item for item in real.items if re.search("repeat|swap", item.id)]
    assert len(items) == 4
    for item in items:
        sections = read(real, item.audio[0]).reshape(3, SECTION_FRAMES)
        named = [int(start) // 3 for start in re.findall(r"from (\d) s", item.question)]
        order = [0, 1, 2]
        if len(named) == 1:
            order.insert(named[0], named[0])
            wrong = sorted([0, 1, 2, (named[0] + 1) % 3])
        else:
            order[named[0]], order[named[1]] = named[1], named[0]
            wrong = order[1:] + order[:1]
        assert np.array_equal(sections[order].ravel(), read(real, item.references["target"]))
        assert failed_categories(real, item, sections[wrong].ravel(), tmp_path / "a.wav"), item.id


def test_removing_another_instrument_fails(real, tmp_path):
    items = [item for item in real.items if "remove" in item.id]
    assert len(items) == 4
    for item in items:
        edited, wrong = read(real, item.audio[0]), item.rubrics[0].check.beside[0]
        stem = read(real, item.references[wrong])
        edited[round(16000 * item.details["stem_starts_s"][wrong]) :][: len(stem)] -= stem
        assert len(failed_categories(real, item, edited, tmp_path / "a.wav")) == 2, item.id


def test_synthesised_instruments_need_no_corpus(tmp_path):
    benchmark, _ = build(tmp_path, music={"items": 5, "section_s": 2})
    assert scores_of(benchmark, "target", tmp_path / "a") == BASELINES["target"]
    assert scores_of(benchmark, "identity", tmp_path / "b") == BASELINES["identity"]
    assert build(tmp_path, music={"items": 6, "section_s": 2})[0].items[:5] == benchmark.items


def test_half_of_the_changes_of_tempo_go_each_way(tmp_path):
    benchmark, _ = build(tmp_path, music={"items": 40, "section_s": 2})
    changed = [item for item in benchmark if "tempo" in item.id]
    is_faster = [item.references["target"].frames < item.audio[0].frames for item in changed]
    assert sorted(is_faster) == [False, False, True, True]


def test_the_stems_of_a_song_stay_in_time_and_start_where_all_play(tmp_path):
    rows = ["path,label,group"]
    for seed, song in enumerate(("one", "two")):
        for name, silent_s in (("bass", 0), ("flute", 8)):
            wave = Instrument(name=name, seed=seed, rate_hz=16000, frames=20 * 16000).samples()
            wave[: silent_s * 16000] = 0
            soundfile.write(tmp_path / f"{song}-{name}.wav", wave, 16000)
            rows.append(f"{song}-{name}.wav,{name},{song}")
    (tmp_path / "stems.csv").write_text("\n".join(rows))
    items = planned(tmp_path, music={"corpus": "table", "path": "stems.csv", "items": 10}).items
    assert {item.group for item in items} == {"one", "two"}
    for item in items:
        assert all(source.startswith(item.group) for source in item.audio[0].sources)
        if not re.search("repeat|swap|cut", item.id):
            continue
        starts = sorted({span.start_frame for span in item.audio[0].recipe.find(Span)})
        assert np.diff(starts).tolist() == [SECTION_FRAMES] * 2
        assert starts[0] >= 6.5 * 16000


def test_one_instrument_makes_no_music(tmp_path):
    write_tone(tmp_path / "stems" / "flute" / "a.wav", 440)
    with pytest.raises(earmark.InputError, match="no two instruments that play together"):
        planned(tmp_path, music={"corpus": "folder", "path": "stems"})
