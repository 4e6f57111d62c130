"""Small benchmarks into which a test plants one fault."""

import numpy as np
import soundfile

from earmark.api.checking import check_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.header import Header

RATE_HZ = 16000


def item(id="q1", clip=None, **fields):
    defaults = {
        "task": "sounds",
        "question": "What is heard?",
        "choices": ("Rain", "Wind", "Traffic"),
        "answer": "Rain",
        "audio": (Clip(path=clip or f"{id}.wav"),),
        "group": id,
    }
    return Item(id=id, **defaults | fields)


def benchmark(root, items, **header):
    return Benchmark(root, Header(name="planted", **header), tuple(items))


def found(check, root, items, header=None, **keywords):
    """The findings of one check, which must have run."""
    planted = benchmark(root, items, **header or {})
    report = check_benchmark(planted, only=[check], jobs=1, **keywords)
    assert [outcome.name for outcome in report.checks if outcome.ran] == [check]
    assert not [finding for finding in report.findings if "crashed" in finding.message]
    return list(report.findings)


def melody(seed, duration_s=6, rate_hz=RATE_HZ):
    """Random plucked notes over a little noise, which no other seed resembles."""
    random = np.random.default_rng(seed)
    wave = random.normal(0, 0.002, round(duration_s * rate_hz))
    time_s = np.arange(rate_hz // 4) / rate_hz
    envelope = np.minimum(time_s * 200, 1) * np.exp(-24 * time_s)
    for start in random.integers(0, len(wave) - len(time_s), round(12 * duration_s)):
        note = envelope * np.sin(2 * np.pi * random.uniform(200, 3400) * time_s)
        wave[start : start + len(note)] += random.uniform(0.05, 0.2) * note
    return wave


def save(path, wave, rate_hz=RATE_HZ, **keywords):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, wave, rate_hz, **keywords)
    return path
