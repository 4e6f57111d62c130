"""The records of a built benchmark and its runs, in a form that does not depend on the processor.

The last bit of a rendered sample may differ between processors, and with it a clip's digest and
file name. So clips are compared by a few sums over their samples.
"""

import json
import re

import numpy as np
import pytest
import soundfile

_FOLLOW_FROM_SAMPLES = ("path", "sha256", "samples_sha256")


def records_of(benchmark, runs=()):
    items, sums = read_lines(benchmark / "items.jsonl"), {}
    for item in items:
        for clip in (*item["audio"], *item.get("references", {}).values()):
            sums[clip["recipe_sha256"]] = _sums(benchmark / clip["path"])
            for name in _FOLLOW_FROM_SAMPLES:
                del clip[name]
    return {
        "items": items,
        "plan": read_lines(benchmark / "plan.jsonl"),
        "sums": sums,
        "scores": {run.name: json.loads((run / "scores.json").read_text()) for run in runs},
    }


def assert_same_scores(found, stored):
    assert found["outcomes"] == stored["outcomes"]
    for new, old in zip(found["metrics"], stored["metrics"], strict=True):
        assert new.pop("slice") == old.pop("slice")
        assert new == pytest.approx(old)


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _sums(path):
    """Of each channel: its energy, its roughness, and where in time its energy lies."""
    samples, _ = soundfile.read(path, always_2d=True)
    power, times = samples**2, np.linspace(0, 1, len(samples))[:, np.newaxis]
    sums = (power, np.diff(samples, axis=0) ** 2, power * times)
    return [float(f"{value:.7g}") for each in sums for value in each.sum(axis=0)]


def checks_in(run):
    """How many requests the run says that it sent only to check its models."""
    return sum(
        map(int, re.findall(r"(\d+) requests? went to it again", " ".join(run.header.notes)))
    )
