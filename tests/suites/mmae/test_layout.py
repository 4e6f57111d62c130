import json

import pytest

import earmark
from earmark.benchmark.rubrics.audio_references import reference_faults
from tests.support.mmae import build, published_row, real_metadata, rubric, turn, write_published


def round_trip(metadata, tmp_path):
    earmark.import_benchmark(metadata, tmp_path / "bench")
    earmark.export_benchmark(tmp_path / "bench", "mmae", tmp_path / "out")
    return tmp_path / "out" / "MMAE-meta.json"


def test_real_rows_survive_import_and_export_unchanged(tmp_path):
    assert round_trip(real_metadata(), tmp_path).read_text() == real_metadata().read_text() + "\n"


def test_real_rows_become_turns_inputs_and_sound_references():
    items = {item.id[-5:]: item for item in earmark.open_benchmark(real_metadata()).items}
    assert [t.audio for t in items["8085f"].turns] == [(0,), (0,)]
    assert (len(items["8085f"].audio), len(items["75f0b"].audio)) == (1, 2)
    assert items["75ed3"].tags["granularity"] == "global + local"
    for item in items.values():
        assert not [f for r in item.rubrics for f in reference_faults(r, [None] * len(item.audio))]


def test_odd_rows_and_their_audio_survive(tmp_path):
    rows = [
        published_row("a", note="kept", rubrics=[rubric(weight=2), "stray", rubric("Other")]),
        {k: v for k, v in reversed(published_row("b").items()) if k != "tags"},
        published_row("c", messages=[{"role": "user", "content": "text alone"}], modality=None),
    ]
    exported = round_trip(write_published(tmp_path / "source", rows), tmp_path)
    assert exported.read_text() == json.dumps(rows, indent=2) + "\n"
    clip = "wav/b/audio1.wav"
    assert (exported.parent / clip).read_bytes() == (tmp_path / "source" / clip).read_bytes()


def test_a_path_that_leaves_the_folder_is_not_followed(tmp_path):
    (tmp_path / "secret.wav").write_text("secret")
    rows = [published_row("a", messages=[turn("user", "../secret.wav", text="Go.")])]
    (tmp_path / "source").mkdir()
    benchmark = earmark.open_benchmark(write_published(tmp_path / "source", rows))
    assert benchmark.items[0].audio[0].path == "wav/secret.wav"
    assert "led outside" in benchmark.header.notes[0]


def test_rows_that_cannot_be_items_are_listed_together(tmp_path):
    metadata = write_published(
        tmp_path, [published_row("a", id=""), published_row("b", messages=[])]
    )
    with pytest.raises(earmark.InputError, match=r"row 1: it has no id.*\n.*row 2: its messages"):
        earmark.open_benchmark(metadata)


@pytest.mark.slow
def test_built_items_export_with_upstreams_keys(tmp_path):
    only_ours = {"waveform", "event_snr_db", "overlap_percent", "change_size"}
    built, _ = build(tmp_path, procedural={"items": 6, "duration_s": 6})
    summary = earmark.export_benchmark(built, "mmae", tmp_path / "out")
    rows = json.loads((tmp_path / "out" / "MMAE-meta.json").read_text())
    assert {tuple(row) for row in rows} == {tuple(published_row("a"))}
    assert {tuple(each) for row in rows for each in row["rubrics"]} == {tuple(rubric())}
    assert "signal checks" in summary.notes[0]
    again = earmark.open_benchmark(tmp_path / "out")
    for old, new in zip(built.items, again.items, strict=True):
        assert old.turns == new.turns
        assert old.tags.keys() - new.tags.keys() <= only_ours
        assert new.tags.items() < old.tags.items()
        assert (
            built.audio_path(old.audio[-1]).read_bytes()
            == again.audio_path(new.audio[-1]).read_bytes()
        )


def test_generated_rows_with_several_turns_or_clips_open_and_come_back_the_same(tmp_path):
    operations = [
        {"granularity": "local", "operation": "removal"},
        {"granularity": "global", "operation": "alteration"},
    ]
    turns = [turn("user", "wav/a/audio1.wav", text=text) for text in ("Cut it.", "Now faster.")]
    both = [turn("user", "wav/b/audio1.wav", "wav/b/audio2.wav", text="Mix them.")]
    rows = [
        published_row("a", messages=turns, operations=operations),
        published_row("b", messages=both),
    ]
    metadata = write_published(tmp_path / "source", rows)
    rounds, pair = earmark.open_benchmark(metadata).items
    assert [each.audio for each in rounds.turns] == [(0,), (0,)]
    assert (len(rounds.audio), len(pair.audio)) == (1, 2)
    assert rounds.tags["granularity"] == "global + local"
    assert round_trip(metadata, tmp_path).read_text() == json.dumps(rows, indent=2) + "\n"
