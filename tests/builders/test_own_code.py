"""Tasks and corpus readers from the user's own file."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import earmark
from earmark import plugin
from tests.support.corpora import build, digests, write_manifest, write_noise
from tests.support.manual import ROOT, block_in

PAGE = "docs/maintainer/own-code.md"
READER = """
from pathlib import Path
from earmark import plugin

with Path(__file__).with_name("ran.log").open("a") as log:
    log.write("ran ")

def read(root, annotation):
    for path in plugin.audio_files(root):
        yield plugin.Recording(path, path.name, label=path.stem.rpartition("_")[0])

TAKES = plugin.Corpus(read, "takes", credit=plugin.Credit(title="Our takes", licence="CC0"))
"""
OWN_STEP = """class Hush(plugin.Silence):
                STEP = "hush/1"
            pause = Hush"""


@pytest.fixture
def beeps(tmp_path):
    (tmp_path / "beeps.py").write_text(block_in("docs/README.md", "python"))
    (tmp_path / "beeps.yaml").write_text(block_in("docs/README.md", "yaml").replace("40", "3"))
    return tmp_path / "beeps.yaml"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def write_takes(folder):
    for name in ("bus_1", "bus_2", "park_1", "park_2"):
        write_noise(folder / f"takes/{name}.wav", 1.1)


@pytest.mark.slow
def test_the_manuals_first_example(follow, beeps, monkeypatch):
    edit(beeps, "3", "40")
    monkeypatch.setattr(sys, "path", [*sys.path])
    follow("docs/README.md")
    assert "How far the count is from the answer" in Path("run/report.html").read_text()


@pytest.mark.slow
def test_the_page(follow, tmp_path):
    _, reader, metric = (ROOT / PAGE).read_text().split("```python")
    write_takes(tmp_path)
    exec(reader.partition("```")[0], {})
    assert {item.answer for item in earmark.open_benchmark("scenes")} == {"bus", "park"}

    Path("metrics.py").write_text(metric.partition("```")[0])
    Path("questions.csv").write_text("id,question,answer\na,What?,a dog barks\nb,What?,rain\n")
    Path("predictions.csv").write_text("id,prediction\na,a dog barks\nb,fog\n")
    follow("docs/maintainer/own-code.md")
    assert earmark.open_run("runs/a").scores.metric("chrf").value == 50


def test_editing_the_file_plans_again(beeps):
    before = build(beeps)
    assert digests(build(beeps)) == digests(before)
    edit(beeps.with_suffix(".py"), "How many beeps", "How many tones")
    assert {item.question for item in build(beeps)} == {"How many tones do you hear?"}


@pytest.mark.slow
def test_nothing_stored_runs_code(beeps, tmp_path, monkeypatch):
    """The file stays where the stored manifest names it, and notes each time that it runs."""
    monkeypatch.chdir(tmp_path)
    write_takes(tmp_path)
    Path("reader.py").write_text(READER)
    scenes = {"corpus": "reader.py:TAKES", "path": "takes", "min_s": 1, "max_s": 2}
    tasks = {"asc": scenes, "mc": scenes, "count": {"type": "beeps.py:CountBeeps", "items": 2}}
    build(write_manifest(tmp_path, tasks))
    assert Path("ran.log").read_text() == "ran "
    Path("beeps.py").write_text(READER)

    earmark.evaluate_model("bench", "first", "run", embed_minutes=0)
    earmark.check_benchmark("bench", skip=["leakage"], jobs=1)
    earmark.review_status("bench")
    earmark.fix_item("bench", "count-0", {"question": "Count them."}, reason="shorter")
    earmark.release_benchmark("bench", "1", "v1", force=True, jobs=1)
    assert earmark.verify_benchmark(earmark.import_benchmark("v1", "copy")).is_equal
    assert Path("ran.log").read_text() == "ran "
    assert "| Our takes | CC0 |" in Path("v1/README.md").read_text()


@pytest.mark.slow
def test_a_folder_without_a_builder_is_released_without_its_file(beeps, tmp_path):
    edit(beeps, "beeps.py", str(tmp_path / "beeps.py"))
    root = build(beeps).root
    earmark.release_benchmark(root, "1", tmp_path / "v1", force=True, jobs=1)
    assert digests(build(beeps, "theirs", from_release=tmp_path / "v1")) == digests(build(beeps))
    beeps.with_suffix(".py").unlink()
    shutil.rmtree(tmp_path / "v1")
    earmark.browse_benchmark(root, embed_minutes=0)
    earmark.release_benchmark(root, "1", tmp_path / "v1", force=True, jobs=1)
    stored = json.loads((tmp_path / "v1/release.json").read_text())["benchmark"]["manifest"]
    assert stored["tasks"]["count"]["type"] == "beeps.py:CountBeeps"


def test_a_notebook_passes_the_class(tmp_path):
    class Hum(plugin.Task):
        pitch_hz: int

        def plan(self, context):
            tone = plugin.Tone(
                frequency_hz=self.pitch_hz, peak_dbfs=-9, rate_hz=8000, channels=1, frames=80
            )
            audio = [plugin.ClipPlan(recipe=tone)]
            yield plugin.PlannedItem(
                id="a", task="hum", question="?", answer="a", audio=audio, group="a"
            )

    manifest = {"name": "hum", "tasks": {"hum": {"type": Hum, "pitch_hz": 100}}}
    assert earmark.build_benchmark(manifest, tmp_path / "bench", jobs=1).items == 1
    with pytest.raises(earmark.InputError, match="Did you mean 'pitch_hz'"):
        earmark.build_benchmark(
            manifest | {"tasks": {"hum": {"type": Hum, "pitch": 1}}}, tmp_path / "b"
        )


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".yaml", "CountBeeps", "CountBeep", "line 3: tasks.count: .*Did you mean 'CountBeeps'"),
        (".yaml", "beeps.py", "beep.py", "beep.py does not exist"),
        (".yaml", ":CountBeeps", "", "Write it as FILE.py:NAME"),
        (".yaml", "CountBeeps", "listen", "must be a subclass of earmark.plugin.Task"),
        (".yaml", "type: beeps.py:CountBeeps,", "", "add a `builder`"),
        (".yaml", "items", "itmes", "Did you mean 'items'"),
        (".py", "def plan", "def plna", "with a method `plan`"),
        (".py", "randint(2, 9)", "randint(2, 9) / 0", r"beeps.py, line \d+: ZeroDivisionError"),
        (".py", "group=str(number),", "", r"beeps.py, line \d+: group: this field is required"),
        (".py", "{context.task}-{number}", "same", "The task 'count' repeats ids"),
        (".py", "pause = plugin.Silence", OWN_STEP, "the audio step Hush is not installed"),
    ],
)
def test_a_slip_is_explained(beeps, suffix, old, new, message):
    edit(beeps.with_suffix(suffix), old, new)
    with pytest.raises(earmark.EarmarkError, match=message):
        build(beeps)
