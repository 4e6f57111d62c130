"""Procedural items and their signal checks, on real sounds wherever a figure is claimed."""

import re
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import earmark
from earmark.audio.samples import Shape
from earmark.audio.synthesis import Tone
from earmark.audio.tempo_pitch import Pitch, Tempo
from earmark.audio.transcode import mp3_bytes
from earmark.benchmark.editing import judged_rubrics, terms_in
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.suites.mmae.builder.sheet import TAXONOMY
from earmark.suites.mmae.details import needs_consistency
from earmark.suites.mmae.measuring.signal_checks import check_edit
from tests.support import needs
from tests.support.mmae import BASELINES, build, debian_manifest, pitch_hz, scores_of, write_tone

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edits")
    assert earmark.build_benchmark(
        debian_manifest(folder, 48), folder / "b", strict=True
    ).is_complete
    return earmark.open_benchmark(folder / "b")


def read(benchmark, clip):
    return soundfile.read(benchmark.audio_path(clip))[0]


def placed(benchmark, item, name, start_s=None):
    """A stem within the length of the input."""
    start = round(16000 * (item.details["stem_starts_s"][name] if start_s is None else start_s))
    stem, frames = read(benchmark, item.references[name]), item.audio[0].frames
    return np.pad(stem, (start, frames))[:frames]


def failed_categories(benchmark, item, samples, path, rate_hz=16000):
    soundfile.write(path, samples, rate_hz)
    rubrics, measured = judged_rubrics(item), check_edit(benchmark, item, path)
    assert measured.keys() == rubrics.keys()
    return {rubrics[id_].category for id_, each in measured.items() if not each.passes}


def with_operation(benchmark, operation, complexities=("single", "multi-hop", "multi-audio")):
    items = [i for i in benchmark.items if i.tags["operation"] == operation]
    items = [item for item in items if item.tags["complexity"] in complexities]
    items = [i for i in items if i.audio[0].channels == 1 and i.tags["waveform"] != "open"]
    assert items
    return items


@slow
def test_items_cover_the_taxonomy_with_sound_rubrics(real):
    for facet, terms in TAXONOMY.facets.items():
        assert {term for item in real.items for term in terms_in(item.tags[facet])} == set(terms)
    changed = {quality for item in real.items for quality in item.details["amounts"]}
    assert changed >= {"level", "pitch", "speed", "reverb", "brightness", "fade", "time", "side"}
    for item in real.items:
        durations_s = [clip.duration_s for clip in item.audio]
        assert not list(
            rubric_faults(item.rubrics, durations_s, needs_consistency(item.details["operations"]))
        )
        if "speed" in item.details["amounts"]:
            asked = [r.question for r in item.rubrics if re.search("faster|speed|pace", r.question)]
            assert len(asked) <= len({event.label for event in item.timeline}), item.id
        assert len(item.audio) == 1 + (item.tags["complexity"] == "multi-audio")
        assert len(item.turns) == 1 + (item.tags["complexity"] == "multi-round")
        is_exact = item.details["amounts"].keys() <= {"level", "time", "side"}
        assert item.tags["waveform"] in ("open", "fixed" if is_exact else "free")
        assert not any(clip.clipped_samples for clip in item.clips)


@slow
@pytest.mark.parametrize("editor", BASELINES)
def test_the_baselines_score_what_they_must(real, editor, tmp_path):
    assert scores_of(real, editor, tmp_path) == BASELINES[editor]


@slow
def test_qa_finds_no_fault(real):
    assert not earmark.check_benchmark(real).findings


@slow
@pytest.mark.parametrize("quality", ["pitch", "speed"])
def test_pitch_and_speed_are_judged_by_their_result(real, quality, tmp_path):
    """Each of the script's editors is SoX or ffmpeg, and its name says if it edits correctly."""
    script = runpy.run_path(str(Path(__file__).parents[4] / "benchmarks" / "signal_judge.py"))
    needs.program("ffmpeg")
    items = [item for item in real.items if script["amount_asked"](item, quality)][:3]
    assert items
    for name, editor in script["EDITORS"][quality].items():
        if "SoX" not in name or shutil.which("sox"):
            few = replace(real, items=tuple(items))
            failures = script["judge_editor"](few, quality, editor, tmp_path / "a.wav")
            assert {not each for each in failures.values()} == {name.startswith("right")}, name


@slow
def test_the_target_passes_resampled_coded_and_delayed(real, tmp_path):
    for number, item in enumerate(real.items):
        target = read(real, item.references["target"])
        rate_hz = (8000, 22050, 44100)[number % 3]
        resampled = soxr.resample(target, 16000, rate_hz)
        assert not failed_categories(real, item, resampled, tmp_path / "a.wav", rate_hz), item.id
        delay = ((1105 * (number % 2), 0), (0, 0))  # as without an MP3's tag
        late = np.pad(target.reshape(len(target), -1), delay)
        shape = Shape(16000, late.shape[1], len(late))
        (tmp_path / "a.mp3").write_bytes(mp3_bytes(shape, [late], 0.6))
        *sounds, quality = check_edit(real, item, tmp_path / "a.mp3").values()
        assert all(each.passes for each in sounds), item.id
        # A mostly silent clip gets only 15 kbit/s, and no background hides the codec's noise.
        assert quality.passes or item.tags["operation"] == "local extraction", item.id


@slow
def test_the_right_edit_on_the_wrong_stem_fails(real, tmp_path):
    for operation, factor in (
        ("local removal", 0),
        ("local alteration", 3.2),
        ("local alteration", 0.3),
    ):
        for item in with_operation(real, operation):
            wrong = item.rubrics[0].check.beside[-1]
            edited = read(real, item.audio[0]) + (factor - 1) * placed(real, item, wrong)
            assert len(failed_categories(real, item, edited, tmp_path / "a.wav")) == 2, item.id
    for item in with_operation(real, "local extraction"):
        wrong = placed(real, item, item.rubrics[1].check.stems[0])
        assert len(failed_categories(real, item, wrong, tmp_path / "a.wav")) == 2, item.id


@slow
def test_the_right_edit_in_the_wrong_window_fails(real, tmp_path):
    path = tmp_path / "a.wav"
    for item in with_operation(real, "local addition", ("single", "multi-hop", "multi-audio")):
        before, new = read(real, item.audio[0]), item.rubrics[0].check.stems[0]
        assert not failed_categories(real, item, before + placed(real, item, new), path)
        elsewhere_s = (item.details["stem_starts_s"][new] + 2.5) % 10
        edited = before + placed(real, item, new, elsewhere_s)
        assert "Instruction Following" in failed_categories(real, item, edited, path), item.id
    for item in with_operation(real, "local removal"):
        muted = read(real, item.audio[0])
        start_s = item.details["stem_starts_s"][item.rubrics[0].check.stems[0]]
        muted[round(16000 * ((start_s + 5) % 10)) :][:32000] = 0
        assert len(failed_categories(real, item, muted, path)) == 2, item.id


@slow
def test_the_volume_is_free_unless_it_is_the_edit(real, tmp_path):
    items = [item for item in real.items if item.details["amounts"].keys() == {"level"}]
    items = [i for i in items if i.rubrics[0].check.beside and not i.tags["operation"].count("+")]
    assert items
    for item in items:
        softer = 0.4 * read(real, item.references["target"])
        assert not failed_categories(real, item, softer, tmp_path / "a.wav"), item.id
        for factor in (0.3, 3.2):
            assert failed_categories(
                real, item, factor * read(real, item.audio[0]), tmp_path / "a.wav"
            )


@slow
def test_another_recording_of_a_described_sound_gets_no_verdict(real, tmp_path):
    item = next(i for i in real.items if i.tags["waveform"] == "open" and "addition" in i.id)
    before, new = read(real, item.audio[0]), item.rubrics[0].check.stems[0]
    other = 3 * before.std() * np.sin(np.arange(len(before)) * 0.9)
    other[placed(real, item, new) == 0] = 0
    with pytest.raises(earmark.InputError, match="only a model can tell"):
        failed_categories(real, item, before + other, tmp_path / "a.wav")


@slow
def test_a_sound_must_move_to_the_side_that_was_asked_for(tmp_path):
    built, _ = build(tmp_path, procedural={"items": 72, "duration_s": 6})
    moved = (item for item in built.items if "side" in item.details["amounts"])
    item = next(each for each in moved if "left" in each.question or "right" in each.question)
    mirrored = read(built, item.references["target"])[:, ::-1]
    assert failed_categories(built, item, mirrored, tmp_path / "a.wav")
    assert failed_categories(built, item, mirrored.mean(axis=1), tmp_path / "a.wav")


@slow
def test_the_report_plots_the_grades_of_difficulty(real, tmp_path):
    few = replace(real, items=real.items[:12])
    run = earmark.evaluate_model(few, "target", tmp_path, judge="signal", embed_minutes=0)
    assert run.scores.metric("emr", event_snr_db=10).value == 1
    page = (tmp_path / "report.html").read_text()
    for caption in ("the signal-to-noise ratio", "the overlap", "the size of the change"):
        assert f"Scores against {caption}" in page


@slow
def test_a_rebuild_keeps_the_items_whose_stems_remain(tmp_path):
    for label, frequency_hz in (("low", 200), ("mid", 700), ("speech", 1900)):
        write_tone(tmp_path / "stems" / label / "a.wav", frequency_hz)
    soundfile.write(tmp_path / "stems" / "low" / "silent.wav", np.zeros(8000), 8000)
    task = {"corpus": "folder", "path": "stems", "items": 6, "duration_s": 6}
    first, summary = build(tmp_path, procedural=task)
    assert [(each.name, each.reason) for each in summary.left_out] == [
        ("low/silent.wav", "it is silent")
    ]
    assert {item.tags["modality"] for item in first.items} - {"sound"} == {"sound-speech"}
    assert (
        earmark.evaluate_model(first, "target", tmp_path / "run", judge="signal")
        .scores.metric("emr")
        .value
        == 1
    )

    write_tone(tmp_path / "stems" / "new" / "a.wav", 1200)
    second, _ = build(tmp_path, procedural=task | {"items": 8})
    assert second.items[:6] == first.items
    (tmp_path / "stems" / "low" / "a.wav").unlink()
    third, _ = build(tmp_path, procedural=task)
    assert not any("low/a.wav" in clip.sources for item in third.items for clip in item.clips)


@slow
def test_one_label_makes_no_scene(tmp_path):
    write_tone(tmp_path / "stems" / "low" / "a.wav", 200)
    with pytest.raises(earmark.InputError, match="needs two labels"):
        build(tmp_path, procedural={"corpus": "folder", "path": "stems"})
    with pytest.raises(earmark.InputError, match="Did you mean 'low'"):
        build(tmp_path, procedural={"corpus": "folder", "path": "stems", "music": ["lo"]})


def test_pitch_and_tempo_change_one_thing_each():
    tone = Tone(rate_hz=16000, frames=16000, frequency_hz=400, peak_dbfs=-6, channels=2)
    for recipe, frequency_hz, frames in (
        (Pitch(of=tone, semitones=12), 800, 16000),
        (Pitch(of=tone, semitones=-5), 300, 16000),
        (Tempo(of=tone, factor=0.8), 400, 20000),
    ):
        samples = recipe.samples()
        assert (pitch_hz(samples, 16000), samples.shape) == (frequency_hz, (frames, 2))
        assert np.abs(samples[-1500:-1000]).max() > 0.45
