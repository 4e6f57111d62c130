"""History travels with a release, and with git."""

import shutil

import pytest

import earmark
from earmark.evaluate.scoring.word_match import official_match
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmar
from tests.support.corpora import build, digests, write_manifest, write_noise
from tests.support.curation import answers, wrong_option
from tests.support.releases import all_bytes, released

LABELS = ("bus", "metro", "park", "tram")


class Machine:
    """A project folder and a cache of its own."""

    def __init__(self, folder, monkeypatch):
        self.folder, self._monkeypatch = folder, monkeypatch

    def build(self, recordings, name="bench", **options):
        self._monkeypatch.setenv("EARMARK_CACHE", str(self.folder / "cache"))
        for number in range(recordings):
            write_noise(self.folder / f"scenes/{LABELS[number % 4]}/{number}.wav", 0.5)
        task = {"corpus": "folder", "path": "scenes", "min_s": 0.9, "max_s": 1.6}
        settings = {"splits": {"dev": 0.3, "test": 0.7}, "review": "none"}
        return build(write_manifest(self.folder, {"asc": task}, **settings), name, **options)


def described(benchmark):
    return {item.id: (item.digest, item.split) for item in benchmark.items}


@pytest.mark.slow
def test_two_machines_grow_a_benchmark_over_three_versions(tmp_path, monkeypatch):
    ours, theirs = (
        Machine(tmp_path / "ours", monkeypatch),
        Machine(tmp_path / "theirs", monkeypatch),
    )
    first = ours.build(20)
    corrected, dropped = first.items[:2]
    earmark.fix_item(first, corrected.id, {"answer": wrong_option(corrected)})
    earmark.fix_item(first, dropped.id, drop=True)
    v1 = released(first.root, tmp_path / "v1", "1.0")

    second = theirs.build(35, from_release=v1)
    assert described(second) == described(ours.build(35))
    assert described(earmark.open_benchmark(v1)).items() < described(second).items()
    assert described(theirs.build(35, "without history")) != described(second)
    earmark.fix_item(second, second.items[-1].id, {"question": "Where is this?"})
    v2 = released(second.root, tmp_path / "v2", "1.1")

    third = theirs.build(50)
    assert described(ours.build(50, from_release=v2)) == described(third)
    assert described(earmark.open_benchmark(v2)).items() < described(third).items()
    assert (answers(third)[corrected.id], dropped.id in answers(third)) == (
        wrong_option(corrected),
        False,
    )


@pytest.mark.slow
@pytest.mark.parametrize("recipes_only", [False, True])
def test_an_imported_or_rebuilt_release_can_be_continued(tmp_path, monkeypatch, recipes_only):
    ours, theirs = (
        Machine(tmp_path / "ours", monkeypatch),
        Machine(tmp_path / "theirs", monkeypatch),
    )
    ours.build(20)
    grown = ours.build(35)
    earmark.fix_item(grown, grown.items[0].id, {"answer": wrong_option(grown.items[0])})
    release = released(grown.root, tmp_path / "v1", recipes_only=recipes_only)
    if recipes_only:
        earmark.rebuild_release(release, theirs.folder / "bench", sources=[ours.folder], jobs=1)
    else:
        earmark.import_benchmark(release, theirs.folder / "bench")
    assert described(theirs.build(50)) == described(ours.build(50))


def test_the_card_lists_the_changes_with_their_reasons(imported, tmp_path, cli):
    v1 = released(imported, tmp_path / "v1", "1.0")
    earmark.fix_item(imported, "a", {"answer": "Down"}, reason="It falls.", author="a-login")
    earmark.fix_item(imported, "b", drop=True, reason="Too noisy.")
    v2 = released(imported, tmp_path / "v2", "1.1", previous=v1, metadata_only=True)
    card = (v2 / "README.md").read_text()
    assert all(text in card for text in ("It falls.", "Too noisy.", "Down"))
    assert b"a-login" not in all_bytes(v2)
    assert b"RIFF" not in all_bytes(v2)
    assert cli("verify", v2).status == 0
    assert 'answer: "Up" → "Down"' in cli("diff", v1, v2).out


def test_a_release_does_not_differ_from_a_folder_whose_table_has_absolute_paths(tmp_path, cli):
    rows = []
    for number in range(16):
        write_noise(path := tmp_path / f"recordings/{number}.wav", 1)
        rows.append({"path": str(path), "label": LABELS[number % 4], "group": str(path)})
    write_sheet(tmp_path / "table.csv", rows)
    task = {"corpus": "table", "path": "table.csv", "min_s": 0.9, "max_s": 3}
    benchmark = build(write_manifest(tmp_path, {"asc": task}))
    release = released(benchmark.root, tmp_path / "v1")
    assert "0 added, 0 removed, 0 changed" in cli("diff", release, benchmark.root).out
    assert str(tmp_path).encode() not in all_bytes(release)


def test_an_imported_benchmark_carries_its_review_and_qa_settings(imported, tmp_path, cli):
    assert cli("release", imported, "--version", "1", "-o", tmp_path / "v1").status != 0
    (imported / "review.yaml").write_text("review: none\n")
    (imported / "qa.yaml").write_text("thresholds: {}\n")
    assert cli("release", imported, "--version", "1", "-o", tmp_path / "v1").status == 0
    assert "asks for no review" in (tmp_path / "v1/README.md").read_text()
    again = earmark.import_benchmark(tmp_path / "v1", tmp_path / "again")
    assert {"review.yaml", "qa.yaml"} <= {path.name for path in again.root.iterdir()}


@pytest.mark.slow
def test_the_real_mmar_is_corrected_from_a_sheet_that_qa_wrote(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = shutil.copy(mmar.real_metadata(), tmp_path)
    faulty = {row["id"] for row in mmar.real_rows() if not all(c.strip() for c in row["choices"])}
    assert len(faulty) == 4
    cli("import", source, "-o", "mmar")
    cli("eval", "mmar", "--model", "first", "-o", "run")
    assert cli("qa", "mmar", "--errata", "errata.csv").status == 1
    assert cli("fix", "mmar", "errata.csv").status == 0
    assert faulty <= {each.item for each in earmark.list_corrections("mmar")}
    (tmp_path / "mmar/review.yaml").write_text("review: none\n")
    assert cli("release", "mmar", "--version", "1.1", "--metadata-only", "-o", "v1.1").status == 0

    assert digests(earmark.import_benchmark(source, "mmar")) == digests(
        earmark.open_benchmark("v1.1")
    )
    assert cli("export", "mmar", "--format", "mmar", "-o", "export").status == 0
    exported = earmark.open_benchmark("export").items
    assert len(exported) == 1000
    assert all(all(item.choices) for item in exported)
    assert all(official_match(item.answer, item.answer, item.choices) for item in exported)
    assert "To ask again" in cli("diff", source, "v1.1", "--run", "run").out
