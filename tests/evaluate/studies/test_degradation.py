import json
import re
import runpy
from pathlib import Path

import pytest

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support import needs
from tests.support.corpora import write_noise
from tests.support.manual import ROOT, block_in
from tests.support.review import question, write_benchmark

ITEMS = 24


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    items = [question(f"q{n}", choices=("A phone", "A bell")) for n in range(ITEMS)]
    for item in items:
        write_noise(folder / "parent" / item.audio[0].path, 0.1)
    parent = write_benchmark(folder / "parent", items)
    return earmark.vary_benchmark(parent, folder / "varied", {"snr_db": [0, 20, 10]}, jobs=1)


def run_with(varied, folder, right_at):
    """At each level, the first `right_at[level]` items get the right reply."""
    rows = []
    for item in varied.items:
        number = int(item.group.removeprefix("q"))
        is_right = number < right_at[item.tags.get("snr_db", "original")]
        rows.append({"id": item.id, "prediction": "A bell" if is_right else "A phone"})
    write_sheet(folder / "predictions.csv", rows)
    run = earmark.score_predictions(
        varied, folder / "predictions.csv", folder / "run", embed_minutes=0
    )
    (curve,) = json.loads((run.path / "degradation.json").read_text())["curves"]
    return run, curve


def test_each_level_is_tested_against_the_originals(varied, tmp_path):
    run, curve = run_with(varied, tmp_path, {"original": 24, 20: 24, 10: 21, 0: 12})
    assert [(p["level"], p["change"]) for p in curve["points"]] == [
        (20, 0),
        (10, -0.125),
        (0, -0.5),
    ]
    assert [p["p_value"] for p in curve["points"]] == pytest.approx(
        [1, 2 * 2 / 2**3, 3 * 2 / 2**12]
    )
    # Half of the margin is 25 points. It is a third of the way from -12.5 to -50.
    assert curve["half_level"] == pytest.approx(10 - 10 / 3)
    assert 0 < curve["half_level_low"] < curve["half_level"] < curve["half_level_high"] < 20
    assert re.search(r"at about 6.67 dB \(95 % interval [\d.]+ to [\d.]+ dB\)", curve["summary"])
    assert run.scores.metric("accuracy").n == ITEMS
    assert run.scores.metric("accuracy", snr_db="original").value == 1
    assert run.scores.metric("accuracy", snr_db=0).value == 0.5
    assert "Accuracy against snr_db" in run.report_path.read_text()


@pytest.mark.parametrize(
    ("right_at", "finding"),
    [
        ({"original": 24, 20: 24, 10: 23, 0: 22}, "No tested level"),
        ({"original": 24, 20: 12, 10: 12, 0: 12}, "already lost at 20"),
        ({"original": 13, 20: 12, 10: 6, 0: 3}, "no margin to lose"),
        ({"original": 24, 20: 24, 10: 21, 0: 17}, "cannot place"),
        ({"original": 24, 20: 19, 10: 12, 0: 12}, "cannot place"),
    ],
)
def test_no_level_is_invented(varied, tmp_path, right_at, finding):
    run, curve = run_with(varied, tmp_path, right_at)
    assert curve["half_level"] is None
    assert any(finding in note for note in run.header.notes)


@pytest.mark.slow
def test_whisper_gets_worse_as_the_noise_grows(follow):
    pytest.importorskip("torch", reason="needs the extra `local`")
    needs.hub_model("openai/whisper-tiny")
    needs.debian_file("/usr/share/asterisk/sounds/en_US_f_Allison", "asterisk-core-sounds-en-g722")
    runpy.run_path(str(ROOT / "examples/debian_recordings.py"))["write_example"](Path("debian"))
    # A fifth of the page's items keeps the test short.
    Path("speech.yaml").write_text(
        block_in("docs/researcher/varying.md", "yaml").replace("20", "4")
    )
    follow("docs/researcher/varying.md")
    scores = earmark.open_run("runs/noisy").scores
    clean, noisy, noisiest = (scores.metric("word_accuracy", snr_db=db).value for db in (20, 0, -5))
    assert clean > noisy > noisiest
    assert clean - noisiest > 0.3
