"""Every command that writes a benchmark folder, with a wrong output or an input out of reach."""

import errno
import shutil
from pathlib import Path
from threading import Event, Thread, Timer

import pytest

import earmark
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.writing import FolderWriter
from earmark.core.storage import files
from earmark.core.storage.staging import Staging
from tests.support.corpora import write_manifest, write_noise
from tests.support.releases import released

#: Each command, with its own output, and with the inputs that it needs.
COMMANDS = {
    "build": ("build manifest.yaml", "built", ["manifest.yaml", "scenes", "disk", "listed.csv"]),
    "build from": ("build manifest.yaml --from v1", "continued", ["v1", "scenes", "disk"]),
    "import": ("import t/t.csv", "bt", ["t", "t/t.csv"]),
    "import a folder": ("import bt", "copy", ["bt"]),
    "import a release": ("import v1", "unpacked", ["v1", "v1/items.jsonl", "v1/history"]),
    "rebuild": ("rebuild recipes --from scenes --from disk", "rebuilt", ["recipes", "scenes"]),
    "select": ("select bt --limit 3", "selected", ["bt"]),
    "merge": ("merge bt bu", "merged", ["bt", "bu"]),
    "vary": ("vary bt --by gain_db=-6 --force", "varied", ["bt", "bt/audio"]),
}
OTHER_FOLDERS = ["bw", "other-merge", "other-selection", "v1", "v1/sub", "run", "thesis", "t/t.csv"]


def write_table(folder, name):
    rows = "".join(f"{name}{n},{n}.wav,What is {name} {n}?,dog|cat,dog\n" for n in range(4))
    for number in range(4):
        write_noise(folder / name / f"{number}.wav", 0.2)
    (folder / name / f"{name}.csv").write_text(f"id,audio,question,choices,answer\n{rows}")
    return earmark.import_benchmark(folder / name / f"{name}.csv", folder / f"b{name}")


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    folder = tmp_path_factory.mktemp("start")
    names = [f"{label}/{number}.wav" for label in ("bus", "park") for number in range(3)]
    for name in names:
        write_noise(folder / "scenes" / name, 0.2)
        write_noise(folder / "disk" / name, 0.25)
    rows = "".join(f"disk/{name},{name.split('/')[0]}\n" for name in names)
    (folder / "listed.csv").write_text(f"path,label\n{rows}")
    lengths = {"min_s": 0.2, "max_s": 0.3}
    tasks = {
        "asc": {"corpus": "folder", "path": "scenes", **lengths},
        "mc": {"corpus": "table", "path": "listed.csv", **lengths},
    }
    manifest = write_manifest(folder, tasks, review="none")
    earmark.build_benchmark(manifest, folder / "built", jobs=1)
    built = earmark.open_benchmark(folder / "built")
    earmark.fix_item(built.root, built[0].id, {"question": "Where is it?"})
    released(built.root, folder / "v1")
    released(built.root, folder / "recipes", recipes_only=True)
    _, u, w = (write_table(folder, name) for name in "tuw")
    earmark.merge_benchmarks([u, w], folder / "other-merge")
    earmark.select_items(w, folder / "other-selection")
    earmark.evaluate_model(w, "first", folder / "run", embed_minutes=0)
    (folder / "thesis").mkdir()
    (folder / "thesis/chapter.txt").write_text("Mine.")
    return folder


@pytest.fixture
def run(start, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(shutil.copytree(start, tmp_path / "work"))
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    shutil.rmtree("built")  # Its manifest has the paths of `start`.
    return lambda command, output: cli(*command.split(), "-o", output)


def every_byte():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_wrong_output_or_an_unreachable_input_changes_no_byte(name, run):
    command, own, inputs = COMMANDS[name]
    assert run(command, own).status == 0
    before = every_byte()
    holds_a_benchmark = [each for each in inputs if each in ("bt", "bu", "v1", "recipes")]
    inside = [f"{each}/{sub}" for each in holds_a_benchmark for sub in ("new", "audio")]
    for output in (*inputs, *inside, *OTHER_FOLDERS, "."):
        refused = run(command, output)
        assert (refused.status, "nothing was written" in refused.err) == (2, True), refused
        assert every_byte() == before, output
    for path in map(Path, inputs):
        away = path.rename("../away")
        failed, again = run(command, own), run(command, own)
        away.rename(path)
        assert (failed.status, again.status) == (2, 2), (path, failed, again)
        assert every_byte() == before, path
    assert run(command, own).status == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_clone_can_run_the_command_that_made_it(name, run):
    command, own, _ = COMMANDS[name]
    run(command, own)
    items = earmark.open_benchmark(own).items
    shutil.rmtree(f"{own}/audio")
    for ignored in ("benchmark.json", "items.jsonl", ".earmark-source", ".earmark-written.json"):
        Path(own, ignored).unlink(missing_ok=True)
    assert run(command, own).status == 0
    assert earmark.open_benchmark(own).items == items


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_that_fails_at_the_last_moment_leaves_no_folder(name, run, monkeypatch):
    def fail(_):
        raise earmark.InputError("late")

    before = every_byte()
    monkeypatch.setattr(Staging, "switch", fail)
    assert run(*COMMANDS[name][:2]).status == 2
    assert every_byte() == before


def test_a_failed_merge_brings_no_decisions_and_no_settings(run, monkeypatch):
    run("merge bt bu", "both")
    earmark.fix_item("bt", "t0", drop=True)
    for parent in ("bt", "bu"):
        Path(parent, "review.yaml").write_text("review: none")
    before = every_byte()
    with monkeypatch.context() as patch:
        patch.setattr(FolderWriter, "set_items", lambda *_: Path("/dev/null/x").touch())
        assert run("merge bt bu", "both").status
    assert every_byte() == before


@pytest.mark.parametrize("command", ["fix city --id unknown --drop", "build absent.yaml -o city"])
def test_a_failed_command_does_not_upgrade_a_folder(command, tmp_path, monkeypatch, cli):
    project = Path(__file__).parent / "compatibility/5d06800/project"
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "work"))
    name = earmark.open_benchmark("city").name
    Path("absent.yaml").write_text(
        f"name: {name}\nbuilder: audiomarathon\ntasks:\n  asc: {{corpus: folder, path: absent}}"
    )
    with BenchmarkFolder(Path("city")).output.claimed():
        before = every_byte()
    assert cli(*command.split()).status == 2
    assert {path: content for path, content in every_byte().items() if content} == {
        path: content for path, content in before.items() if content
    }


def test_the_folder_of_another_command_or_of_more_parents_is_refused(run):
    run("merge bt bu", "both")
    run("vary bt --by gain_db=-6 --force", "varied")
    for is_clone in (False, True):
        for output in ("both", "varied") if is_clone else ():
            Path(output, ".earmark-source").unlink()
        before = every_byte()
        assert run("merge bt bw", "both").status == 2
        assert run("select bt", "both").status == 2
        assert run("select bt", "varied").status == 2
        assert every_byte() == before
    Path("bt").rename("moved")
    assert run("merge moved bu bw", "both").status == 0


def test_an_export_cannot_replace_the_folder_that_has_its_dropped_items(run):
    earmark.fix_item("bt", "t0", drop=True)
    run("import t/t.csv", "bt")
    Path("t").rename("again")
    lines = Path("again/t.csv").read_text().splitlines(keepends=True)
    Path("again/t.csv").write_text("".join([lines[0], *lines[2:]]))
    assert "1 dropped item" in run("import again/t.csv", "bt").err


@pytest.mark.parametrize("lost", ["uncorrected.jsonl", "items.jsonl"])
def test_either_file_of_items_is_enough_for_a_selection(run, lost):
    earmark.fix_item("bt", "t0", drop=True)
    earmark.fix_item("bt", "t1", {"answer": "cat"})
    Path("bt", lost).unlink()
    assert run("select bt", "some").status == 0
    answers = {item.id: item.answer for item in earmark.open_benchmark("some")}
    assert answers == {"t1": "cat", "t2": "dog", "t3": "dog"}


def test_a_selection_keeps_the_clips_that_its_parent_has_lost(run):
    run("select t/t.csv", "some")
    before = earmark.open_benchmark("some").items
    for path in Path("t").glob("*.wav"):
        path.unlink()
    run("select t/t.csv", "some")
    assert earmark.open_benchmark("some").items == before
    assert len(list(Path("some/audio").iterdir())) == 4


def test_inherited_settings_follow_the_parents_until_somebody_edits_them(run):
    policy = Path("both/review.yaml")
    for parent in ("bt", "bu"):
        Path(parent, "review.yaml").write_text("review: none")
    run("merge bt bu", "both")
    assert "required: false" in policy.read_text()
    run("merge bt bu bw", "both")
    assert not policy.exists()
    run("select bt", "some")
    Path("bt/review.yaml").unlink()
    run("select bt", "some")
    assert not Path("some/review.yaml").exists()
    policy.write_text("review: none\n")
    run("merge bt bu bw", "both")
    assert policy.read_text() == "review: none\n"


@pytest.mark.parametrize("name", ["items.jsonl", "lock.json", "release.json", "history/qa.yaml"])
def test_a_changed_release_is_neither_imported_nor_selected_from(name, run):
    path = Path("v1", name)
    text = path.read_text() if path.exists() else ""
    path.write_text(text.replace('"1.0.0"', '"1.0.1"').replace("bus", "cow") + "\n")
    for command in ("import v1", "select v1", "build manifest.yaml --from v1"):
        refused = run(command, "new")
        assert (refused.status, name in refused.err, Path("new").exists()) == (2, True, False)


def test_vary_refuses_a_clip_that_was_overwritten(run):
    first, second, *_ = Path("bt/audio").iterdir()
    shutil.copy(first, second)
    assert f"{second.name} has changed" in run("vary bt --by gain_db=-6 --force", "varied").err


@pytest.mark.parametrize("name", ["import a folder", "merge", "vary"])
def test_a_full_disk_is_reported_for_the_destination(name, run, monkeypatch):
    def full(source, destination):
        raise OSError(errno.ENOSPC, "No space left on device", str(source), None, str(destination))

    monkeypatch.setattr(files, "_copied_by_kernel", full)
    assert run(COMMANDS[name][0], "new").err.startswith("error: new/audio/")


@pytest.mark.slow
def test_a_writer_waits_for_a_review_command(run):
    holding, done = Event(), Event()

    def push():
        with BenchmarkFolder(Path("bt")).locked():
            holding.set()
            done.wait()

    (thread := Thread(target=push)).start()
    holding.wait()
    Timer(4, done.set).start()
    assert earmark.fix_item("bt", "t0", drop=True).corrections
    thread.join()
