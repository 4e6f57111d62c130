"""MMAR's layout, and through it what all imports and exports share."""

import json

import pytest
import soundfile

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support.cli import read_jsonl
from tests.support.mmar import (
    RUBRIC,
    published_row,
    real_metadata,
    real_rows,
    sheet_row,
    write_project,
)
from tests.support.videos import ladder


def publish(folder, rows, heard=()):
    write_sheet(folder / "MMAR-meta.jsonl", rows)
    (folder / "audio").mkdir()
    for seconds, id_ in enumerate(heard, 1):
        soundfile.write(folder / "audio" / f"{id_}.wav", ladder(seconds, 8000), 8000)
    return folder


def round_trip(source, folder, **options):
    imported = earmark.import_benchmark(source, folder / "bench")
    return imported, earmark.export_benchmark(folder / "bench", "mmar", folder / "out", **options)


def in_order(rows):
    return [list(row.items()) for row in rows]


@pytest.mark.slow
def test_the_published_rows_come_back_the_same(tmp_path):
    imported, _ = round_trip(real_metadata(), tmp_path)
    assert in_order(read_jsonl(tmp_path / "out/MMAR-meta.jsonl")) == in_order(real_rows())
    assert all(not item.published["verbatim"] for item in imported.items)


@pytest.mark.slow
def test_so_do_those_of_the_first_release(tmp_path):
    rows = [dict(list(row.items())[:-3]) for row in real_rows()]
    (tmp_path / "copy.json").write_text(json.dumps(rows, indent=4), encoding="utf-16")
    round_trip(tmp_path / "copy.json", tmp_path)
    assert in_order(json.loads((tmp_path / "out/MMAR-meta.json").read_bytes())) == in_order(rows)
    earmark.export_benchmark(
        real_metadata(), "mmar", tmp_path / "old", options={"release": "first"}
    )
    assert json.loads((tmp_path / "old/MMAR-meta.json").read_bytes()) == rows


FAULTY = [
    published_row("a", answer="Sideways", model_prediction="Up", language=""),
    published_row("a", choices=[1, 2], answer=2, cue="one", rubric=[{"name": "x"}], url="?"),
    published_row(7, choices=None, answer=None, modality=None, rubric=[], audio_path=None),
]


def test_a_faulty_file_opens_and_loses_nothing(tmp_path):
    imported, _ = round_trip(publish(tmp_path / "mmar", FAULTY), tmp_path)
    assert [(i.id, i.answer) for i in imported.items] == [
        ("a", "Sideways"),
        ("a", "2"),
        ("7", None),
    ]
    assert in_order(read_jsonl(tmp_path / "out/MMAR-meta.jsonl")) == in_order(FAULTY)


def test_what_pandas_and_other_tools_leave_in_a_file(tmp_path):
    annotated = published_row(language=float("nan"), rubric=[RUBRIC[0] | {"weight": 1}])
    benchmark = earmark.open_benchmark(publish(tmp_path / "mmar", [annotated, FAULTY[1]]))
    assert ("language" in benchmark.items[0].tags, len(benchmark.items[0].rubrics)) == (False, 1)
    assert benchmark.header.notes == (
        "the rubric is malformed and was not used in 1 row, such as row 2",
    )


def test_a_corrected_field_is_exported_as_corrected(tmp_path):
    source = earmark.open_benchmark(publish(tmp_path / "mmar", FAULTY[1:2]))
    corrected = source.items[0].replace(choices=("1", "2", "3"))
    benchmark = earmark.Benchmark(source.root, source.header, (corrected,))
    earmark.export_benchmark(benchmark, "mmar", tmp_path / "out")
    [row] = read_jsonl(tmp_path / "out/MMAR-meta.jsonl")
    assert row == FAULTY[1] | {"choices": ["1", "2", "3"]}


def test_audio_travels_and_what_is_lacking_is_named(tmp_path, cli):
    source = publish(tmp_path / "mmar", [published_row(id_) for id_ in "abc"], heard="a")
    (source / "audio/b.wav").write_bytes(b"not audio")
    imported = cli("import", source, "-o", tmp_path / "bench")
    assert "Missing (2;" in imported.out
    assert "c.wav: it does not exist" in imported.out
    [clip] = earmark.open_benchmark(tmp_path / "bench").items[0].audio
    assert (clip.duration_s, clip.path) == (1, f"audio/{clip.sha256[:32]}.wav")
    exported = cli("export", tmp_path / "bench", "--format", "mmar", "-o", tmp_path / "out")
    assert "2 clips had no file to copy" in exported.out
    assert (tmp_path / "out/audio/a.wav").read_bytes() == (source / "audio/a.wav").read_bytes()


@pytest.mark.parametrize("spelled", ["../a.wav", "/data/mmar/a.wav", "D:\\mmar\\a.wav"])
def test_a_path_from_another_machine_is_looked_for_beside_the_metadata(tmp_path, spelled):
    source = publish(tmp_path / "mmar", [published_row(audio_path=spelled)], heard="a")
    imported, exported = round_trip(source, tmp_path)
    assert spelled in imported.header.notes[0]
    assert exported.notes == imported.header.notes
    [row] = read_jsonl(tmp_path / "out/MMAR-meta.jsonl")
    assert (row["audio_path"], (tmp_path / "out/audio/a.wav").exists()) == ("./audio/a.wav", True)


def test_a_built_benchmark_exports_as_a_sheet_that_rebuilds_it(tmp_path):
    rows = [published_row("a/../b", drafted={"cue": "openai:m"}), sheet_row("c", rationale="why")]
    earmark.build_benchmark(write_project(tmp_path, rows), tmp_path / "one", jobs=1)
    earmark.export_benchmark(tmp_path / "one", "mmar", tmp_path / "out")
    exported = read_jsonl(tmp_path / "out/MMAR-meta.jsonl")
    assert all((tmp_path / "out" / row["audio_path"]).is_file() for row in exported)
    earmark.build_benchmark(write_project(tmp_path, exported, "s.jsonl"), tmp_path / "two", jobs=1)
    assert read_jsonl(tmp_path / "two/items.jsonl") == read_jsonl(tmp_path / "one/items.jsonl")


def test_nothing_is_written_over(tmp_path, cli):
    source = publish(tmp_path / "mmar", [published_row()])
    earmark.build_benchmark(write_project(tmp_path, [sheet_row()]), tmp_path / "built", jobs=1)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for command in (
        ["import", source, "-o", source],
        ["import", source, "-o", tmp_path / "built"],
        ["export", tmp_path / "built", "--format", "mmar", "-o", source],
    ):
        finished = cli(*command)
        assert (finished.status, "nothing was written" in finished.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_what_cannot_be_read_or_held_is_refused(tmp_path, cli):
    source = publish(tmp_path / "mmar", [published_row(), published_row("")])
    assert "row 2: it has no id" in cli("import", source, "-o", tmp_path / "b").err
    write_sheet(tmp_path / "other.jsonl", [{"id": 1, "text": "hello"}])
    assert "nor in a layout" in cli("import", tmp_path / "other.jsonl", "-o", tmp_path / "b").err
    sound = earmark.open_benchmark(publish(tmp_path / "sound", [published_row()]))
    pair = sound.items[0].replace(audio=sound.items[0].audio * 2)
    with pytest.raises(earmark.InputError, match="one clip"):
        earmark.export_benchmark(
            earmark.Benchmark(sound.root, sound.header, (pair,)), "mmar", tmp_path / "out"
        )
    assert not (tmp_path / "out").exists()


def test_generated_rows_of_both_releases_come_back_the_same(tmp_path):
    rows = [published_row(id_) for id_ in "ab"]
    first = [{k: v for k, v in r.items() if k not in ("thinking", "cue", "rubric")} for r in rows]
    source = publish(tmp_path / "source", rows)
    imported, _ = round_trip(source, tmp_path / "current")
    assert in_order(read_jsonl(tmp_path / "current/out/MMAR-meta.jsonl")) == in_order(rows)
    assert all(not item.published["verbatim"] for item in imported.items)

    (tmp_path / "copy.json").write_text(json.dumps(first, indent=4), encoding="utf-16")
    round_trip(tmp_path / "copy.json", tmp_path)
    assert in_order(json.loads((tmp_path / "out/MMAR-meta.json").read_bytes())) == in_order(first)
    earmark.export_benchmark(source, "mmar", tmp_path / "old", options={"release": "first"})
    assert json.loads((tmp_path / "old/MMAR-meta.json").read_bytes()) == first
