import json

import pytest

import earmark
from tests.support.corpora import build, label_manifest
from tests.support.starbench import (
    build_star,
    perception_row,
    spatial_row,
    temporal_row,
    write_events,
    write_release,
)

ROWS = [perception_row("p", extra=[1]), temporal_row("t_TAO_7"), spatial_row("s")]


def files_of(root):
    return {
        path.relative_to(root): json.loads(path.read_bytes())
        if ".json" in path.name
        else path.read_bytes()
        for path in root.rglob("[!.]*.*")
    }


def test_import_and_export_lose_nothing(tmp_path, cli):
    release = write_release(tmp_path / "release", ROWS, with_audio=True)
    assert cli("import", release, "-o", tmp_path / "bench").status == 0
    exported = cli("export", tmp_path / "bench", "--format", "starbench", "-o", tmp_path / "out")
    assert exported.status == 0
    assert files_of(tmp_path / "out") == files_of(release)


def test_built_items_come_back_with_their_audio_keys_and_tags(tmp_path, cli):
    write_events(tmp_path / "events" / "a.wav")
    grid = {"frequencies_hz": [125], "levels_db_hl": [110]}
    perception = {"only": ["range_audiogram"], "range_audiogram": grid}
    built = build_star(
        tmp_path, perception=perception, temporal={"corpus": "folder", "path": "events"}
    )
    exported = cli("export", built.root, "--format", "starbench", "-o", tmp_path / "out")
    assert "1 item with float32 audio" in exported.out
    back = earmark.open_benchmark(tmp_path / "out")

    def essence(benchmark):
        return [
            (
                i.id,
                i.task,
                i.answer,
                i.tags,
                i.group,
                [benchmark.audio_path(c).read_bytes() for c in i.clips],
            )
            for i in benchmark.items
        ]

    assert essence(back) == essence(built)


def test_one_file_finds_its_audio_and_parts_of_a_file_are_read_once(tmp_path):
    metadata = write_release(tmp_path, ROWS, with_audio=True) / "meta_info"
    whole = metadata / "foundation_perception.json"
    (metadata / "foundation_perception_spatial.json").write_bytes(whole.read_bytes())
    assert len(earmark.open_benchmark(tmp_path).items) == 3
    alone = earmark.open_benchmark(whole)
    assert alone.audio_path(alone.items[0].audio[0]).is_file()


@pytest.mark.parametrize(
    ("task", "names", "tags"),
    [
        ("range_pitch_loudness", ["750Hz_-10dBHL_2"], {"frequency_hz": 750, "level_db_hl": -10}),
        ("sensitivity_pitch", ["level5_988Hz_1245Hz_1"], {"difference_cents": 400}),
        ("sensitivity_azimuth", ["a_r2m_az330_el0", "a_r2m_az60_el0"], {"difference_deg": 90}),
        ("range_elevation", ["a_r1m_az0_el-75"], {"elevation_deg": -75}),
    ],
)
def test_published_file_names_give_the_stimulus(tmp_path, task, names, tags):
    row = perception_row("p", task, audio_paths=[f"x/{name}.wav" for name in names])
    (item,) = earmark.open_benchmark(write_release(tmp_path, [row])).items
    assert item.tags == {"category": row["category"], **tags}


def test_faulty_rows_are_named_together(tmp_path):
    rows = [
        temporal_row("a", audio_paths=["one.wav"]),
        temporal_row("b"),
        temporal_row("c", options=3),
    ]
    with pytest.raises(earmark.InputError, match=r"(?s)row 1: .*3 `audio_paths`.*row 3: options"):
        earmark.open_benchmark(write_release(tmp_path, rows))


def test_another_benchmark_is_refused(tmp_path, cli):
    benchmark = build(label_manifest(tmp_path))
    finished = cli("export", benchmark.root, "--format", "starbench", "-o", tmp_path / "out")
    assert finished.status == 2
    assert "not a STAR-Bench benchmark" in finished.err


def test_rows_of_two_families_may_share_an_id(tmp_path, cli):
    rows = [perception_row("7"), spatial_row("7"), temporal_row("7")]
    release = write_release(tmp_path / "release", rows, with_audio=True)
    benchmark = earmark.open_benchmark(release)
    assert len({item.id for item in benchmark.items}) == 3
    assert "2 rows had the id of a different row" in benchmark.header.notes[0]
    assert cli("export", release, "--format", "starbench", "-o", tmp_path / "out").status == 0
    assert files_of(tmp_path / "out") == files_of(release)
