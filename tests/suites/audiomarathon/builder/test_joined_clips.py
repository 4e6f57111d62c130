import random
from collections import Counter

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import InputError
from earmark.suites.audiomarathon.builder.packing import pack
from tests.support.corpora import build, digests, label_manifest, write_manifest, write_noise


def samples_of(benchmark, item):
    return soundfile.read(benchmark.audio_path(item.audio[0]), dtype="int16", always_2d=True)[0]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 300), max_size=60), st.integers(1, 300), st.integers())
def test_packing_keeps_the_limits_and_uses_nothing_twice(lengths, shortest, seed):
    runs, left_over = pack(lengths, shortest, 300, lambda _: random.Random(seed).random())
    assert all(shortest <= sum(lengths[index] for index in run) <= 300 for run in runs)
    assert sorted([*left_over, *(index for run in runs for index in run)]) == list(
        range(len(lengths))
    )


@pytest.mark.parametrize("count", range(9, 100))
def test_packing_wastes_nothing_when_pieces_are_short(count):
    runs, _ = pack([10] * count, 90, 300, lambda first: random.Random(first + count).random())
    assert [index for run in runs for index in run] == list(range(count))


def test_librispeech_is_joined_exactly_in_reading_order_within_a_chapter(tmp_path):
    audio = {}
    for chapter in (tmp_path / "libri" / "19" / "198", tmp_path / "libri" / "19" / "227"):
        stems = [f"19-{chapter.name}-{number:04d}" for number in range(12)]
        for stem in stems:
            audio[stem] = write_noise(chapter / f"{stem}.flac", 9)
        lines = [f"{stem} SAYS {stem}\n" for stem in stems]
        (chapter / f"19-{chapter.name}.trans.txt").write_text("".join(lines))
    (chapter / f"{stem}.flac").unlink()
    benchmark = build(write_manifest(tmp_path, {"asr": {"corpus": "librispeech", "path": "libri"}}))
    assert [item.tags["chapter"] for item in benchmark.items] == ["198", "227"]
    for item in benchmark.items:
        stems = item.answer.split()[1::2]
        assert stems == sorted(stems)
        assert (item.group, item.choices, item.audio[0].rate_hz) == ("19", (), 16000)
        assert 90 <= item.audio[0].duration_s <= 300
        joined = np.concatenate([audio[stem] for stem in stems])
        np.testing.assert_array_equal(samples_of(benchmark, item), joined)
    assert [(o.name, o.reason) for o in benchmark.header.left_out] == [
        ("19/227/19-227-0011.flac", "it does not exist")
    ]


def test_label_items_offer_their_label_at_balanced_positions(tmp_path):
    labels = ("bus", "metro", "metro_station", "park", "tram")
    benchmark = build(label_manifest(tmp_path, labels, files=30))
    for item in benchmark.items:
        assert {source.split("/")[0] for source in item.audio[0].sources} == {item.answer}
        assert item.tags == {"scene": item.answer}
        assert len(set(item.choices)) == 4
        assert not any(label in item.audio[0].path for label in labels)
    positions = Counter(item.choices.index(item.answer) for item in benchmark.items)
    assert max(positions.values()) - min(positions[place] for place in range(4)) <= 1


def test_table_spans_groups_tags_and_conversions(tmp_path):
    tape = write_noise(tmp_path / "data" / "tape.wav", 4)
    write_noise(tmp_path / "data" / "sub" / "wide.flac", 1, rate_hz=44100, channels=2)
    (tmp_path / "data" / "clips.csv").write_text(
        "Path;Label;Group;Start;End;City\n"
        "tape.wav;dog;yard;0,5;1;Oslo\ntape.wav;Dog;yard;2;2,5;Oslo\n"
        "sub\\wide.flac;cat;home;;;Rome\ntape.wav;dog;yard;3;9;Oslo\n"
    )
    task = {"corpus": "table", "path": "data/clips.csv", "min_s": 1, "order": "name"}
    benchmark = build(write_manifest(tmp_path, {"sed": task | {"loudness_lufs": None}}))
    cat, dog = sorted(benchmark.items, key=lambda item: item.answer)
    assert (dog.group, dog.tags) == ("yard", {"city": "Oslo", "event": "dog"})
    expected = np.concatenate([tape[8000:16000], tape[32000:40000]])
    np.testing.assert_array_equal(samples_of(benchmark, dog), expected)
    assert samples_of(benchmark, cat).shape == (16000, 1)
    assert (
        "past the file's end at 4.000 s (clips.csv, row 5)" in benchmark.header.left_out[0].reason
    )
    assert "sed: 1 recording mixed down to mono" in benchmark.header.notes


def test_bad_table_rows_are_all_named(tmp_path):
    (tmp_path / "a.csv").write_text("path,label,start,end\na.wav,,,\nb.wav,x,5,2\nc.wav,x,soon,\n")
    with pytest.raises(InputError, match=r"(?s)row 2: 'label' is empty.*row 3: end.*row 4: start"):
        build(write_manifest(tmp_path, {"mc": {"corpus": "table", "path": "a.csv"}}))


def test_an_overlong_recording_is_excerpted_unless_it_has_a_transcript(tmp_path):
    for name, duration_s in (("jazz/long", 5), ("rock/short", 1)):
        write_noise(tmp_path / "music" / f"{name}.wav", duration_s)
        (tmp_path / "music" / f"{name}.txt").write_text("some words")
    task = {"corpus": "folder", "path": "music", "min_s": 1, "max_s": 2}
    benchmark = build(write_manifest(tmp_path, {"mc": task, "asr": task}))
    lengths = {(item.answer, item.audio[0].duration_s) for item in benchmark.items}
    assert lengths == {("jazz", 2), ("rock", 1), ("some words", 1)}
    assert [(o.task, o.name) for o in benchmark.header.left_out] == [("asr", "jazz/long.wav")]


def test_groups_too_small_for_a_clip_say_what_to_set(tmp_path):
    for name in ("a/x/1", "a/y/2", "b/x/3", "b/y/4"):
        write_noise(tmp_path / "voices" / f"{name}.wav", 0.5)
    task = {"corpus": "folder", "path": "voices", "min_s": 1}
    with pytest.raises(InputError, match="join_across_groups: true"):
        build(write_manifest(tmp_path, {"sgr": task}))
    benchmark = build(write_manifest(tmp_path, {"sgr": task | {"join_across_groups": True}}))
    assert [item.choices for item in benchmark.items] == [("a", "b")] * 2


def scene_items(folder, **settings):
    label_manifest(folder)
    task = {"corpus": "folder", "path": "scenes", "min_s": 0.9, "max_s": 3} | settings
    benchmark = build(write_manifest(folder, {"asc": task}))
    return [(item, samples_of(benchmark, item)) for item in benchmark.items]


@pytest.mark.parametrize(("setting", "joint_s"), [("gap_s", 0.1), ("crossfade_s", -0.1)])
def test_the_timeline_finds_each_piece_across_gaps_and_crossfades(tmp_path, setting, joint_s):
    for item, samples in scene_items(tmp_path, loudness_lufs=None, **{setting: abs(joint_s)}):
        assert 0.9 <= item.timeline[-1].end_s == len(samples) / 16000 <= 3
        for number, event in enumerate(item.timeline):
            assert event.start_s == pytest.approx(number * (0.3 + joint_s))
            piece = soundfile.read(tmp_path / "scenes" / event.source, dtype="int16")[0]
            placed = samples[round(event.start_s * 16000) :, 0]
            np.testing.assert_array_equal(placed[1600:3200], piece[1600:3200])


@pytest.mark.slow
def test_pieces_are_brought_to_one_loudness(tmp_path):
    for label in ("a", "b"):
        (tmp_path / label).mkdir()
        for peak in (0.01, 0.9):
            tone = peak * np.sin(2 * np.pi * 997 * np.arange(48000) / 48000)
            soundfile.write(tmp_path / label / f"{peak}.wav", tone, 48000)
    task = {"corpus": "folder", "path": ".", "min_s": 2, "loudness_lufs": -23}
    benchmark = build(write_manifest(tmp_path, {"mc": task}))
    for second in samples_of(benchmark, benchmark.items[0]).reshape(2, -1) / 32768:
        # BS.1770 is so calibrated that this tone's loudness is its level.
        assert 10 * np.log10(np.mean(second**2)) == pytest.approx(-23, abs=0.15)


def test_a_count_is_shared_among_classes_of_any_size(tmp_path):
    for number in range(60):
        write_noise(tmp_path / "scenes" / "bus" / f"more{number}.wav", 0.3)
    chosen = scene_items(tmp_path, count=8, max_s=0.9)
    assert set(Counter(item.answer for item, _ in chosen).values()) == {2}


def test_a_table_of_absolute_paths_builds_alike_wherever_it_lies(tmp_path):
    label_manifest(tmp_path)
    rows = [f"{path},{path.parent.name}" for path in tmp_path.glob("scenes/*/*.wav")]
    task = {"corpus": "table", "path": "clips.csv", "min_s": 0.9, "max_s": 1.5}
    builds = []
    for folder in (tmp_path / "near", tmp_path / "far" / "away"):
        folder.mkdir(parents=True)
        (folder / "clips.csv").write_text("\n".join(["path,label", *rows]))
        builds.append(digests(build(write_manifest(folder, {"asc": task}))))
    assert builds[0] == builds[1]


def test_whole_clips_get_the_loudness_whatever_the_length_of_their_pieces(tmp_path):
    for label, duration_s, files in (("click", 0.05, 12), ("rain", 3, 1)):
        for number in range(files):
            write_noise(tmp_path / "sounds" / label / f"{number}.wav", duration_s)
    task = {"corpus": "folder", "path": "sounds", "min_s": 2.5, "max_s": 3, "gap_s": 0.2}
    manifest = write_manifest(tmp_path, {"sed": task | {"loudness_lufs": -35}})
    benchmark = build(manifest)
    click, rain = (soundfile.read(benchmark.audio_path(i.audio[0]))[0] for i in benchmark.items)
    assert click.std() == pytest.approx(rain.std(), rel=0.1)
    assert digests(build(manifest, limit=9)) == digests(benchmark)
