"""Each label is a tone, so that every key can be measured back from the samples."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import soundfile

import earmark
from earmark import InputError
from tests.support.corpora import build, digests, write_manifest

TONES_HZ = {"low": 200, "middle": 400, "high": 600, "shrill": 800, "top": 1000}
STEP_S = 0.02
GRID = {"corpus": "folder", "path": "tones", "lengths_s": [6, 9], "depths": 3, "repeats": 2}
GRID |= {"evidence_s": 0.3, "rate_hz": 4000}


def write_tones(folder, takes, duration_s=2):
    for label, frequency_hz in TONES_HZ.items():
        (folder / "tones" / label).mkdir(parents=True, exist_ok=True)
        for take in takes:
            rate_hz = (4000, 3000)[take % 2]
            times_s = np.arange(duration_s * rate_hz + take) / rate_hz
            tone = 0.3 * np.sin(2 * np.pi * frequency_hz * times_s)
            soundfile.write(folder / "tones" / label / f"{take}.wav", tone, rate_hz)


def stretches_heard(benchmark, item):
    """(label, start in seconds) of each stretch of the tones that the question names."""
    samples, rate_hz = soundfile.read(benchmark.audio_path(item.audio[0]))
    spectra = np.abs(np.fft.rfft(samples.reshape(-1, round(STEP_S * rate_hz))))
    stretches = []
    for label in re.findall(r'"(\w+)"', item.question):
        is_heard = spectra[:, round(TONES_HZ[label] * STEP_S)] > 0.3 * spectra.max(axis=1)
        runs = [list(run) for on, run in groupby(range(len(is_heard)), is_heard.__getitem__) if on]
        stretches += [(label, run[0] * STEP_S) for run in runs if len(run) > 2]
    return sorted(stretches, key=lambda stretch: stretch[1])


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probes")
    write_tones(folder, range(26))
    return build(write_manifest(folder, dict.fromkeys(("needle", "count", "order"), GRID)))


def test_every_key_is_what_the_samples_say(benchmark):
    assert Counter(item.task for item in benchmark.items) == {
        "needle": 12,
        "count": 12,
        "order": 12,
    }
    for item in benchmark.items:
        heard, length_s = stretches_heard(benchmark, item), item.tags["length_s"]
        assert item.audio[0].duration_s == length_s
        assert all(abs(100 * s / length_s - item.tags["depth_percent"]) < 17 for _, s in heard)
        if item.task == "needle":
            [(_, start_s)], (from_s, to_s) = heard, map(float, re.findall(r"[\d.]+", item.answer))
            assert from_s < start_s < to_s - 0.3
        elif item.task == "count":
            assert int(item.answer.split()[0]) == len(heard)
        else:
            assert item.answer == ", then ".join(label for label, _ in heard)


def test_the_background_goes_on_under_the_evidence(benchmark):
    assert {item.tags["event_snr_db"] for item in benchmark.items} == {0, 6, 12}
    for item in benchmark.items:
        samples, rate_hz = soundfile.read(benchmark.audio_path(item.audio[0]))
        for event in (each for each in item.timeline if each.is_evidence):
            spectrum = np.abs(np.fft.rfft(samples[round((event.start_s + 0.1) * rate_hz) :][:400]))
            levels = {label: spectrum[hz // 10] for label, hz in TONES_HZ.items()}
            own = levels.pop(event.label)
            assert own / 8 < max(levels.values()) < 2 * own


@pytest.mark.parametrize("task", ["needle", "count", "order"])
def test_keys_are_balanced_and_no_recording_is_used_twice(benchmark, task):
    items = [item for item in benchmark.items if item.task == task]
    sources = [source for item in items for source in item.audio[0].sources]
    assert len(sources) == len(set(sources))
    assert set(Counter(i.choices.index(i.answer) for i in items).values()) == {
        12 / len(items[0].choices)
    }


@pytest.mark.slow
def test_the_report_plots_accuracy_against_position_and_length(benchmark, tmp_path):
    def right_only_if_early(item):
        is_early = item.tags["depth_percent"] < 30
        return next(choice for choice in item.choices if (choice == item.answer) == is_early)

    lines = [f'{item.id},"{right_only_if_early(item)}"' for item in benchmark.items]
    (tmp_path / "early.csv").write_text("\n".join(["id,prediction", *lines]))
    run = earmark.score_predictions(
        benchmark, tmp_path / "early.csv", tmp_path / "run", embed_minutes=0
    )
    by_depth = [run.scores.metric("accuracy", task="order", depth_percent=d) for d in (17, 50, 83)]
    assert [metric.value for metric in by_depth] == [1, 0, 0]
    assert run.scores.metric("accuracy", task="needle", length_s=9).value == pytest.approx(1 / 3)
    page = (tmp_path / "run" / "report.html").read_text()
    assert "Accuracy against position" in page
    assert "Accuracy against length" in page


def test_a_corpus_that_runs_out_says_so_and_grows_without_changing_items(tmp_path):
    write_tones(tmp_path, range(4))
    manifest = write_manifest(tmp_path, {"needle": GRID})
    before = build(manifest)
    assert any("the corpus ran out" in note for note in before.header.notes)
    write_tones(tmp_path, range(4, 8))
    assert digests(before).items() < digests(build(manifest)).items()


def test_evidence_is_cut_where_the_corpus_marks_it(tmp_path):
    lines = ["filename\tonset\toffset\tevent_label"]
    for label in ("low", "high"):
        for take in range(12):
            samples = 0.3 * np.sin(2 * np.pi * TONES_HZ[label] * np.arange(8000) / 4000)
            samples[:6000] = 0
            soundfile.write(tmp_path / f"{label}{take}.wav", samples, 4000)
            lines.append(f"{label}{take}.wav\t1.5\t2\t{label}")
    (tmp_path / "public.tsv").write_text("\n".join(lines))
    task = GRID | {"corpus": "desed", "path": ".", "lengths_s": [6], "repeats": 1}
    built = build(write_manifest(tmp_path, {"needle": task}))
    assert [len(stretches_heard(built, item)) for item in built.items] == [1, 1, 1]


def test_evidence_that_cannot_fit_is_refused(tmp_path):
    with pytest.raises(InputError, match="lower evidence_s"):
        build(write_manifest(tmp_path, {"count": GRID | {"evidence_s": 1}}))


def witnessed(benchmark, items):
    report = earmark.check_benchmark(
        replace(benchmark, items=tuple(items)), only="signal-witness", jobs=1
    )
    (outcome,) = [check for check in report.checks if check.ran]
    return report.errors, outcome.remark


def test_the_witness_confirms_every_answer_and_refutes_every_other_option(benchmark):
    assert witnessed(benchmark, benchmark.items) == (
        (),
        "it could measure the answer for 36 of 36 procedural items",
    )
    wrong = [i.replace(answer=c) for i in benchmark.items for c in i.choices if c != i.answer]
    assert len(witnessed(benchmark, wrong)[0]) == len(wrong)


def test_the_witness_finds_a_clip_without_its_evidence(benchmark):
    first, *others = (item for item in benchmark.items if item.task == "needle")
    other = next(item for item in others if item.question != first.question)
    (error,) = witnessed(benchmark, [first.replace(audio=other.audio)])[0]
    assert "not in the clip" in error.message
