"""Every writing command, killed or out of disk at seeded moments."""

import random
import re
import shutil
from contextlib import suppress

import pytest

import earmark
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file
from earmark.models.replies.log import LOG_NAME
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmae, tiny_models
from tests.support.corpora import label_manifest
from tests.support.endpoint import Endpoint
from tests.support.manual import any_model
from tests.support.sabotage import run_in

pytestmark = pytest.mark.slow

COMMANDS = {
    "init": "init mmar -o out/mmar.yaml",
    "build": "build manifest.yaml -o out --seed 5",
    "rebuild": "build manifest.yaml -o bench --seed 5",
    "export": "export bench --format audiomarathon -o out",
    "import": "import published -o out",
    "eval": "eval bench --model python:listener:answer -o out",
    "score": "score bench first -o out",
    "qa": "qa bench -o out/qa.html",
    "release": "release bench --version 1 --force -o out",
    "from recipes": "rebuild recipes --from scenes -o out",
    "compare": "compare first random -o out/board.csv",
    "ideas": "ideas m.yaml --count 2 --model openai:m --base-url URL -o out/ideas.csv",
    "reword": "reword edits --model openai:m --base-url URL",
    "calibrate": "calibrate edits --judge openai:m --judge-base-url URL -o out",
    "mmae-score": "mmae-score --metadata mmae/MMAE-meta.json --predictions mmae/predictions.json "
    "--output_dir out --base_urls URL",
}
MOMENTS = 6


@pytest.fixture(scope="module")
def url():
    endpoint = Endpoint(any_model)
    yield endpoint.url
    endpoint.stop()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """A folder with everything that the commands read."""
    folder = tmp_path_factory.mktemp("start")
    label_manifest(folder, labels=("bus", "park"), files=6)
    mmae.write_published(folder / "mmae", [mmae.published_row("a")])
    mmae.write_predictions(folder / "mmae", ["a"])
    row = {"path": "mmae/wav/a/audio1.wav", "instruction": "Raise it."}
    write_sheet(folder / "edits.csv", [row | {"rubrics": [mmae.rubric(), mmae.KEPT]}])
    mmae.build(folder, collected={"sheet": "edits.csv"}, procedural={"items": 1, "duration_s": 6})
    (folder / "bench").rename(folder / "edits")
    (folder / "listener.py").write_text("def answer(prompt): return prompt.choices[0]")
    for command in (
        "build manifest.yaml -o bench",
        "export bench --format audiomarathon -o published",
        "release bench --version 1 --force --recipes-only -o recipes",
        "eval bench --model first -o first",
        "eval bench --model random -o random",
    ):
        assert run_in(folder, command.split())[0].status == 0
    shutil.rmtree(folder / "cache")
    return folder


def outcome(folder):
    """Every file outside the cache, less what timing decides and the note on resuming."""
    timed = re.compile(
        rb'"latency_s":[\d.e-]+|"session":"\w+"|\s*"[^"]*Before the stored replies[^"]*",?\s*'
    )

    def content(path):
        untimed = timed.sub(b"", path.read_bytes())
        if path.name == "calibration.json":  # Without the note, its list is laid out differently.
            return untimed.translate(None, b" \n,")
        is_in_order_of_arrival = path.name == LOG_NAME
        return sorted(untimed.splitlines()) if is_in_order_of_arrival else untimed

    return {
        str(path.relative_to(folder)): content(path)
        for path in folder.rglob("*")
        if path.is_file()
        and not {"cache", "__pycache__"} & set(path.relative_to(folder).parts)
        and not path.name.startswith(".")
        and not ("out" in path.parts and path.name in ("run.json", "report.html"))
    }


def versions(folder):
    """What a reader is served from each benchmark folder."""
    found = {}
    for name in ("bench", "edits", "out"):
        with suppress(earmark.InputError):
            benchmark = earmark.open_benchmark(folder / name)
            assert all(benchmark.audio_path(i.audio[0]).is_file() for i in benchmark.items)
            found[name] = (benchmark.header, benchmark.items)
    return found


@pytest.mark.parametrize("name", COMMANDS)
def test_a_rerun_after_any_fault_ends_as_a_clean_run_does(name, start, url, tmp_path):
    folder, command = tmp_path / "work", COMMANDS[name].replace("URL", url).split()

    def attempt(fault=None, at=0):
        shutil.rmtree(folder, ignore_errors=True)
        return run_in(shutil.copytree(start, folder), command, fault, at)

    clean, changes = attempt()
    assert clean.status == 0
    expected, whole = outcome(folder), [*versions(start).values(), *versions(folder).values()]
    moments = random.Random(name).sample(range(1, changes + 1), min(MOMENTS, changes))
    switch = range(changes - 12, changes, 2) if name == "rebuild" else ()
    faults = [("kill", at) for at in (*moments, *switch)] + [("full", at) for at in moments[:2]]
    for fault, at in [*faults, ("quota", 100), ("quota", 30_000)]:
        broken, _ = attempt(fault, at)
        assert all(version in whole for version in versions(folder).values()), (fault, at)
        if fault == "kill":
            assert broken.status == -9
        elif broken.status:
            assert re.search(r"No space left|File too large|Free some space", broken.err), broken
            assert "unexpected" not in broken.err
        if outcome(folder) != expected:  # some commands refuse to repeat what they have finished
            assert broken.status, (fault, at)
            again, _ = run_in(folder, command)
            found = outcome(folder)
            differing = [
                name for name in {*found, *expected} if found.get(name) != expected.get(name)
            ]
            assert (again.status, differing) == (0, []), (fault, at, again.err)


def test_a_sweep_that_is_killed_or_out_of_disk_resumes(start, tmp_path):
    """Apart from the others, since its files hold timings and each start imports torch."""
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    folder = shutil.copytree(start, tmp_path / "work")
    tiny_models.write_qwen2_audio(folder / "tiny")
    options = ["--model=hf:tiny", "--prune=frame", "--ratio=0.5", "--max-tokens=2"]
    command = ["sweep", "bench", *options, "-o", "out"]
    assert run_in(folder, command, "kill", 25)[0].status == -9
    assert "No space left" in run_in(folder, command, "full", 25)[0].err
    assert run_in(folder, command)[0].status == 0
    runs = [earmark.open_run(path.parent) for path in folder.glob("out/*/run.json")]
    assert [run.is_complete for run in runs] == [True, True]
    assert (folder / "out/sweep.csv").read_text().count("frame") == 1


def test_a_demo_that_is_interrupted_again_and_again_still_finishes(tmp_path):
    """Apart from the others, since a whole demo for each moment would take minutes."""
    clean, changes = run_in(tmp_path, ["demo", "-o", "clean"])
    shutil.rmtree(tmp_path / "cache")
    for at in sorted(random.Random(0).sample(range(1, changes // 4), MOMENTS)):
        assert run_in(tmp_path, ["demo", "-o", "out"], "kill", at)[0].status == -9
    assert "No space left" in run_in(tmp_path, ["demo", "-o", "out"], "full", 25)[0].err
    again, _ = run_in(tmp_path, ["demo", "-o", "out"])
    assert again.out.replace("/out/", "/clean/") == clean.out
    assert again.status == 0


@pytest.mark.parametrize("at", [3, 4, 5])
def test_a_cache_whose_pruning_was_killed_still_serves(start, tmp_path, at):
    folder = shutil.copytree(start, tmp_path / "work")
    run_in(folder, ["build", "manifest.yaml", "-o", "moved"])
    (folder / "moved").rename(folder / "one")
    for item in earmark.open_benchmark(folder / "one").items:  # as an earlier Earmark kept them
        kept = Cache(folder / "cache").path("clips", item.audio[0].recipe_sha256, ".wav")
        copy_file(folder / "one" / item.audio[0].path, kept)
    assert run_in(folder, ["cache", "prune"], "kill", at)[0].status == -9
    assert run_in(folder, ["build", "manifest.yaml", "-o", "two"])[0].status == 0
    assert outcome(folder / "two") == outcome(folder / "one")


def test_two_builds_into_one_folder_leave_one_whole_version(start, tmp_path):
    from concurrent.futures import ThreadPoolExecutor

    folder = shutil.copytree(start, tmp_path / "work")
    commands = [f"build manifest.yaml -o out --seed {seed}".split() for seed in (5, 6)]
    with ThreadPoolExecutor(2) as threads:
        results = list(threads.map(lambda command: run_in(folder, command)[0], commands))
    assert 0 in [each.status for each in results]
    assert all(each.status == 0 or "another" in each.err for each in results)
    header, items = versions(folder)["out"]
    run_in(folder, ["build", "manifest.yaml", "-o", "alone", "--seed", header.manifest["seed"]])
    assert items == earmark.open_benchmark(folder / "alone").items


def test_every_corrupted_cache_entry_is_made_again(start, tmp_path):
    folder = shutil.copytree(start, tmp_path / "work")
    run_in(folder, ["build", "manifest.yaml", "-o", "one"])
    damage = random.Random(0)
    for path in (path for path in (folder / "cache").rglob("*") if path.is_file()):
        content = bytearray(path.read_bytes())
        for position in damage.sample(range(len(content)), len(content) // 200):
            content[position] ^= 1
        path.write_bytes(content)
    assert run_in(folder, ["build", "manifest.yaml", "-o", "two"])[0].status == 0
    assert outcome(folder / "two") == outcome(folder / "one")
