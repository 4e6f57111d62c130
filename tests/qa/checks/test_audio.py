"""Each check of the audio, on a planted fault and on its clean twin."""

import numpy as np
import pytest
import soxr

from earmark.benchmark.item import Clip, Event
from earmark.core.digests import file_digest
from tests.support.qa import RATE_HZ, found, item, melody, save

WAVE = melody(0, 2)
SIDES = {"choices": ("To the left", "To the right"), "answer": "To the left"}


def in_both_ears(left, right):
    return np.stack([left, right], axis=1)


def hiss(rate_hz):
    return np.random.default_rng(0).normal(0, 0.05, rate_hz)


def joined(phase):
    time_s = np.arange(RATE_HZ) / RATE_HZ
    return 0.4 * np.concatenate([np.cos(2 * np.pi * 100 * time_s + each) for each in (0, phase)])


JOINED = {"timeline": (Event(start_s=0, end_s=1), Event(start_s=1, end_s=2))}


@pytest.mark.parametrize(
    ("check", "faulty", "clean", "fields", "severity", "evidence"),
    [
        ("silence", 0 * WAVE, WAVE, {}, "error", "only zeros"),
        ("silence", WAVE / 1000, WAVE / 20, {}, "warning", "almost silent"),
        ("silence", np.pad(WAVE, (0, 20 * len(WAVE))), WAVE, {}, "warning", "silent 95%"),
        ("clipping", np.clip(12 * WAVE, -1, 1), WAVE / abs(WAVE).max(), {}, "warning", "clipped"),
        ("dc-offset", WAVE - 0.1, WAVE, {}, "warning", "-10.0%"),
        ("clicks", joined(np.pi), joined(0), JOINED, "warning", "worst at 1.00 s"),
        ("upsampled", soxr.resample(hiss(8000), 8000, RATE_HZ), hiss(RATE_HZ), {}, "warning", "Hz"),
        ("identical-channels", WAVE, in_both_ears(WAVE, WAVE / 2), SIDES, "warning", "is mono"),
        (
            "identical-channels",
            in_both_ears(WAVE, WAVE),
            in_both_ears(WAVE, np.roll(WAVE, 5)),
            SIDES,
            "warning",
            "two equal channels",
        ),
        (
            "audio-format",
            np.tile(WAVE, 3),
            WAVE,
            {"details": {"timestamp": "0:01,0:03"}},
            "warning",
            "lasts 6.0 s, but its timestamp spans 2 s",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_in_the_sound(tmp_path, check, faulty, clean, fields, severity, evidence):
    save(tmp_path / "bad.wav", faulty)
    save(tmp_path / "good.wav", clean)
    (finding,) = found(check, tmp_path, [item("bad", **fields), item("good", **fields)])
    assert (finding.items, finding.severity) == (("bad",), severity)
    assert evidence in finding.message


@pytest.mark.parametrize(
    ("check", "wave", "fields"),
    [
        ("silence", 0 * WAVE, {"choices": ("A tone", "No sound"), "answer": "No sound"}),
        ("silence", WAVE / 1000, {"task": "range_audiogram"}),
        ("clipping", np.clip(12 * WAVE, -1, 1), {"question": "Is the guitar distorted?"}),
        ("identical-channels", WAVE, {"choices": ("Right", "Wrong"), "answer": "Right"}),
    ],
    ids=["catch trial", "audiogram", "distortion", "no direction"],
)
def test_what_the_item_asks_about_is_no_fault(tmp_path, check, wave, fields):
    save(tmp_path / "q1.wav", wave)
    assert not found(check, tmp_path, [item(**fields)])


def test_a_tone_that_was_rounded_away_is_an_error(tmp_path):
    save(tmp_path / "q1.wav", 0 * WAVE)
    assert found("silence", tmp_path, [item(task="range_audiogram")])[0].severity == "error"


@pytest.mark.parametrize(
    ("check", "odd", "rate_hz"), [("loudness", WAVE / 30, RATE_HZ), ("audio-format", WAVE, 22050)]
)
def test_a_clip_unlike_its_task(tmp_path, check, odd, rate_hz):
    items = [item(f"q{number}") for number in range(11)]
    for number in range(11):
        save(tmp_path / f"q{number}.wav", WAVE * (1 + number / 10))
    assert not found(check, tmp_path, items)
    save(tmp_path / "q3.wav", odd, rate_hz)
    assert [finding.items for finding in found(check, tmp_path, items)] == [("q3",)]


def _cut_short(path):
    path.write_bytes(path.read_bytes()[:5000])


def _damage_the_middle(path):
    content = save(path, WAVE, format="FLAC").read_bytes()
    path.write_bytes(content[:9000] + bytes(2000) + content[11000:])


@pytest.mark.parametrize(
    ("check", "spoil", "evidence"),
    [
        ("missing-audio", lambda path: path.unlink(), "is missing"),
        ("undecodable-audio", _cut_short, "truncated"),
        ("undecodable-audio", _damage_the_middle, "damaged"),
        ("undecodable-audio", lambda path: path.write_text("<html>"), "not usable"),
        ("changed-audio", lambda path: save(path, WAVE / 2), "has changed"),
        ("audio-format", lambda path: save(path, WAVE, 8000), "rate_hz 8,000, not 16,000"),
    ],
)
def test_a_spoilt_file(tmp_path, check, spoil, evidence):
    items = []
    for name in ("bad", "good"):
        sha256 = file_digest(save(tmp_path / f"{name}.wav", WAVE))
        items.append(item(name, audio=(Clip(path=f"{name}.wav", sha256=sha256, rate_hz=RATE_HZ),)))
    assert not found(check, tmp_path, items)
    spoil(tmp_path / "bad.wav")
    (finding,) = found(check, tmp_path, items)
    assert (finding.items, finding.severity) == (("bad",), "error")
    assert evidence in finding.message


def test_a_path_that_leaves_the_benchmark_is_not_followed(tmp_path):
    save(tmp_path / "outside.wav", WAVE)
    save(tmp_path / "bench" / "q1.wav", WAVE)
    items = [item(), item("q2", clip="../outside.wav")]
    assert [f.items for f in found("missing-audio", tmp_path / "bench", items)] == [("q2",)]


def test_measurements_follow_the_content_and_not_the_name(tmp_path, monkeypatch):
    save(tmp_path / "q1.wav", WAVE - 0.1)
    assert found("dc-offset", tmp_path, [item()])
    (tmp_path / "q1.wav").rename(tmp_path / "q2.wav")
    monkeypatch.setattr("earmark.qa.audio.measure_file", None)
    assert found("dc-offset", tmp_path, [item("q2")])
