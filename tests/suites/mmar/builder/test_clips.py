import datetime
import shutil

import openpyxl
import pytest
import soundfile

import earmark
from earmark.builders.manifest import shipped_manifest
from earmark.tables.sheet_writing import write_sheet
from tests.support.media import strongest_frequency_hz
from tests.support.mmar import published_row, real_metadata, real_rows, sheet_row, write_project
from tests.support.videos import ladder_hz, ladder_video


def build(folder, rows, **settings):
    manifest = write_project(folder, rows, **settings)
    summary = earmark.build_benchmark(manifest, folder / "bench", jobs=1)
    return earmark.open_benchmark(folder / "bench").items, summary


@pytest.mark.slow
def test_the_shipped_manifest_plans_the_published_set(tmp_path):
    (tmp_path / "MMAR-meta.jsonl").symlink_to(real_metadata())
    (tmp_path / "m.yaml").write_text(shipped_manifest("mmar.yaml"))
    summary = earmark.build_benchmark(tmp_path / "m.yaml", tmp_path / "bench", dry_run=True)
    assert (summary.items, summary.left_out) == (len(real_rows()), ())
    assert summary.tasks[0].duration_s / 1000 == pytest.approx(19.9, abs=0.1)
    tallies = [tally for facet in summary.coverage["clips"] for tally in facet.tallies]
    assert len(tallies) == 7 + 4 + 16
    assert all(tally.items == tally.target for tally in tallies)
    assert any("in 3 rows" in note and "over 30 s" in note for note in summary.notes)
    assert any("in 4 rows" in note and "empty option" in note for note in summary.notes)
    assert not (tmp_path / "bench").exists()


@pytest.mark.parametrize("sheet", ["s.csv", "s.xlsx", "s.json", "s.jsonl"])
def test_a_row_becomes_an_item(tmp_path, sheet):
    cells = {"timestamp": "7,8.5;0:02,0:03", "Sub Category": "temporal analysis", "Batch": "two"}
    [item], summary = build(tmp_path, [sheet_row("-a", group="g", **cells)], sheet=sheet)
    assert item.group == "g"
    assert "clips: these columns were kept only as tags: batch" in summary.notes
    assert (item.id, item.choices, item.answer) == ("-a", ("Up", "Down", "Not at all"), "Up")
    assert item.tags == {
        "category": "Perception Layer",
        "sub-category": "Temporal Analysis",
        "source": "local",
        "batch": "two",
    }
    samples, rate_hz = soundfile.read(tmp_path / "bench" / item.audio[0].path)
    seconds = [samples[:8000], samples[-8000:]]
    assert len(samples) == 2.5 * rate_hz
    assert [strongest_frequency_hz(s, rate_hz) for s in seconds] == [ladder_hz(7), ladder_hz(2)]


def test_a_workbook_as_a_person_types_it(tmp_path):
    manifest = write_project(tmp_path, [], sheet="s.xlsx")
    workbook = openpyxl.Workbook()
    workbook.active.append(["URL", "Start", "End", "Question", "Choice A", "Choice B", "Answer"])
    times = [datetime.time(0, 2), datetime.time(0, 5)]  # what Excel makes of 0:02 and 0:05
    workbook.active.append(["ladder.wav", *times, "How many steps? ", 2, 3, "B"])
    workbook.save(tmp_path / "s.xlsx")
    summary = earmark.build_benchmark(manifest, tmp_path / "bench", jobs=1)
    [item] = earmark.open_benchmark(tmp_path / "bench").items
    assert (item.question, item.choices, item.answer) == ("How many steps?", ("2", "3"), "3")
    assert item.details["timestamp"] == "00:00:02,00:00:05"
    assert any("option's letter" in note for note in summary.notes)


def test_a_row_without_an_id_keeps_its_item_when_moved_or_reworded(tmp_path):
    rows = [sheet_row(""), sheet_row("", timestamp="4,5")]
    before, _ = build(tmp_path, rows)
    after, _ = build(tmp_path, [rows[1], rows[0] | {"question": "Which way?"}])
    assert [item.id for item in after] == [before[1].id, before[0].id]


def test_every_fault_is_reported_in_one_go(tmp_path, cli):
    faults = [
        (sheet_row("a", timestamp="5,2"), "does not end after it starts"),
        (sheet_row("b", timestamp="8,15"), "runs past the end"),
        (sheet_row("c", answer="Sideways"), "'Sideways' is not one of the options"),
        (sheet_row("a"), "already used in row 2"),
        (sheet_row("d", url="--version"), "neither an http(s) link"),
        (sheet_row("e", modality="speach"), "Did you mean 'speech'?"),
        (sheet_row("f", category="Signal Layer", **{"sub-category": "Imagination"}), "belongs to"),
        (sheet_row("g", choices=["Up", "Up"]), "listed twice"),
        (sheet_row("h", choices=["A", "C", "E"], answer="B"), "'B' is not one of the options"),
        (sheet_row("i", rubric=[{"name": "x"}]), "scoring_point"),
        (sheet_row("j", question="", timestamp="11,12"), "'question' is empty"),
    ]
    finished = cli("build", write_project(tmp_path, [r for r, _ in faults]), "-o", tmp_path / "b")
    assert finished.status == 2
    lines = finished.err.splitlines()
    for number, message in [*enumerate((m for _, m in faults), 2), (12, "runs past the end")]:
        assert any(f"row {number}: " in line and message in line for line in lines), message
    assert not (tmp_path / "b").exists()


def test_without_a_model_complete_rows_build_and_the_rest_are_listed(tmp_path, cli):
    idea = {"question": "Who left first?"}
    manifest = write_project(tmp_path, [sheet_row("a"), sheet_row("b", choices=None), idea])
    finished = cli("build", manifest, "-o", tmp_path / "bench", "--jobs", 1)
    assert finished.status == 1
    assert "b (row 3): it has no options" in finished.out
    assert "row 4: it has no link or answer yet" in finished.out
    assert [item.id for item in earmark.open_benchmark(tmp_path / "bench").items] == ["a"]


def test_coverage_of_an_extended_taxonomy_is_printed_against_targets(tmp_path, cli):
    manifest = write_project(
        tmp_path,
        [sheet_row("a", **{"sub-category": "Birdsong"}, level="hard"), sheet_row("b")],
        taxonomy={
            "sub-category": {"Birdsong": {"within": {"category": "Signal Layer"}}},
            "level": {"easy": None, "hard": None},
        },
        targets={"sub-category": {"Birdsong": 5}, "category": 3},
    )
    out = cli("build", manifest, "-o", tmp_path / "bench", "--dry-run").out
    assert (
        "  modality: none given 2\n  category: Signal Layer 1 of 3, Perception Layer 0 of 3" in out
    )
    assert "  sub-category: Birdsong 1 of 5, none given 1\n  level: hard 1, none given 1\n" in out


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"targets": {"modality": {"musik": 3}}}, "Did you mean 'music'"),
        ({"targets": {"layer": 3}}, "unknown facet 'layer'"),
        ({"taxonomy": {"sub-category": {"X": {"within": {"category": "Y"}}}}}, "category 'Y'"),
    ],
)
def test_a_manifest_names_only_known_terms(tmp_path, settings, message):
    with pytest.raises(earmark.InputError, match=message):
        build(tmp_path, [sheet_row()], **settings)


@pytest.mark.slow
def test_videos_are_fetched_once_and_losses_are_made_up_later(tmp_path, cli, site, cache_folder):
    video = ladder_video(tmp_path / "v.webm", 8).read_bytes()
    good, gone = site.publish("good.webm", video), site.publish("gone.webm", 404)
    rows = [
        sheet_row("a", url=good),
        sheet_row("b", url=f"{good}\nladder.wav", timestamp="5,6\n8,9"),
        sheet_row("c", url=gone, timestamp="2,4"),
    ]
    command = ["build", write_project(tmp_path, rows), "-o", tmp_path / "bench", "--jobs", 1]
    finished = cli(*command)
    assert finished.status == 1
    assert f"c (row 4): {gone}: it is removed" in finished.out
    assert site.asked_for.count("/good.webm") == 2  # yt-dlp looks, then downloads
    before = earmark.open_benchmark(tmp_path / "bench").items
    samples, rate_hz = soundfile.read(tmp_path / "bench" / before[1].audio[0].path)
    halves = samples.reshape(2, -1)
    assert [strongest_frequency_hz(h, rate_hz) for h in halves] == [ladder_hz(5), ladder_hz(8)]

    shutil.rmtree(cache_folder)
    site.requests.clear()
    site.publish("gone.webm", video)
    assert cli(*command).status == 0
    assert set(site.asked_for) == {"/gone.webm"}
    assert earmark.open_benchmark(tmp_path / "bench").items[:2] == before


def test_the_shipped_manifest_plans_generated_rows_without_downloading(tmp_path):
    url = "https://www.youtube.com/watch?v=aaaaaaaaaaa"
    rows = [
        published_row("a", url=url, timestamp="0:00,0:40"),
        published_row("b", url=url, choices=["Up", "Down", ""]),
    ]
    write_sheet(tmp_path / "MMAR-meta.jsonl", rows)
    (tmp_path / "m.yaml").write_text(shipped_manifest("mmar.yaml"))
    summary = earmark.build_benchmark(tmp_path / "m.yaml", tmp_path / "bench", dry_run=True)
    assert (summary.items, summary.left_out, summary.tasks[0].duration_s) == (2, (), 42)
    counts = {t.term: t.items for facet in summary.coverage["clips"] for t in facet.tallies}
    assert (len(counts), counts["Anomaly Detection"], counts["music"]) == (7 + 4 + 16, 2, 0)
    assert any("in 1 row" in note and "over 30 s" in note for note in summary.notes)
    assert any("in 1 row" in note and "empty option" in note for note in summary.notes)
    assert not (tmp_path / "bench").exists()
