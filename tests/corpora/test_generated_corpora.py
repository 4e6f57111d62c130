"""The corpus readers on small generated label files, so that a fresh clone tests them too.

`test_audiomarathon_corpora.py` checks the same behaviour on the corpora's real label files.
"""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from earmark import InputError
from earmark.corpora.corpus import read_corpus
from tests.corpora.test_audiomarathon_corpora import at_a_hundredth, put_audio
from tests.support.corpora import build, write_manifest, write_noise


def write_rows(path, rows, delimiter="\t"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))


def test_a_tau_clip_has_one_scene_and_location_and_metro_station_is_kept(tmp_path):
    place_of = {
        f"audio/{scene}-{city}-{number}-{segment}-a.wav": (scene, f"{city}-{number}")
        for number, scene in enumerate(("metro", "metro_station", "park", "bus"))
        for city in ("lyon", "milan")
        for segment in range(4)
    }
    rows = [(name, *place, "a") for name, place in place_of.items()]
    header = ("filename", "scene_label", "identifier", "source_label")
    write_rows(tmp_path / "tau/meta.csv", [header, *rows])
    put_audio(tmp_path / "tau", place_of, 0.5)
    rule = {"max_s": 2.1, "packing": "greedy", "join_across_sequences": True, "balance": "none"}
    items = build(write_manifest(tmp_path, {"asc": at_a_hundredth("tau", **rule)})).items
    answers = ("Inside a metro train", "Metro station", "Urban park", "Inside a bus")
    assert Counter(item.answer for item in items) == dict.fromkeys(answers, 2)
    for item in items:
        assert {place_of[s] for s in item.audio[0].sources} == {(item.tags["scene"], item.group)}
    assert Counter(item.choices.index(item.answer) for item in items) == dict.fromkeys(range(4), 2)


def test_a_desed_event_that_is_heard_is_never_a_distractor(tmp_path):
    root = tmp_path / "desed"
    timed = {
        f"{event}{n}.wav": (event, "Speech") for event in ("Dog", "Cat", "Dishes") for n in range(4)
    }
    weak = {f"Blender{n}.wav": ("Blender", "Speech") for n in range(4)}
    rows = [(name, 0, 0.2, event) for name, events in timed.items() for event in events]
    write_rows(
        root / "metadata/eval/public.tsv", [("filename", "onset", "offset", "event_label"), *rows]
    )
    rows = [(name, ",".join(events)) for name, events in weak.items()]
    write_rows(
        root / "metadata/train/weak.tsv", [("filename", "event_labels"), *rows, ("gone.wav", "Dog")]
    )
    heard = timed | weak
    put_audio(root, [f"audio/{name}" for name in heard], 0.5)
    benchmark = build(write_manifest(tmp_path, {"sed": at_a_hundredth("desed")}))
    assert {item.answer for item in benchmark.items} == {"Dog", "Cat", "Dishes", "Blender"}
    for item in benchmark.items:
        events = {event for s in item.audio[0].sources for event in heard[Path(s).name]}
        assert [choice for choice in item.choices if choice in events] == [item.answer]
    unusable = [each.name for each in benchmark.header.left_out if each.kind == "unusable"]
    assert unusable == ["audio/gone.wav"]


def test_the_slue_answer_is_the_number_of_entities_in_the_clip(tmp_path):
    counts = {f"2020-plenary_10:{n:02}": 2 + n % 3 for n in range(24)}
    rows = [
        (id_, "None" if n < 3 else n % 2, [["GPE", 9 * k, 5] for k in range(count)])
        for n, (id_, count) in enumerate(counts.items())
    ]
    header = ("id", "speaker_id", "normalized_ner")
    write_rows(tmp_path / "slue/slue-voxpopuli_dev.tsv", [header, *rows])
    entities = {f"dev/{id_.replace(':', '_')}.ogg": count for id_, count in counts.items()}
    put_audio(tmp_path / "slue", entities, 0.5)
    recordings = read_corpus("slue", tmp_path / "slue", "entities")
    assert {each.name: len(each.marks) for each in recordings} == entities
    assert sum(each.group is None for each in recordings) == 3
    task = at_a_hundredth("slue", join_across_groups=True)
    items = build(write_manifest(tmp_path, {"ser": task})).items
    assert items
    for item in items:
        assert int(item.answer.split()[0]) == sum(entities[s] for s in item.audio[0].sources)
        offered = sorted(int(choice.split()[0]) for choice in item.choices)
        assert [each - offered[0] for each in offered] == [0, 2, 4, 6]


def test_gtzan_leaves_out_unlisted_damaged_and_copied_files(tmp_path):
    folder = tmp_path / "gtzan/Data/genres_original"
    genres = ("blues", "jazz", "reggae", "rock")
    names = [f"{genre}/{genre}.{n:05}.wav" for genre in genres for n in range(80, 90)]
    for name in names:
        write_noise(folder / name, 0.5, 1000)
    unlisted, distorted = "rock/rock.00080.wav", "reggae/reggae.00086.wav"
    damaged, original, copy = (f"jazz/jazz.0008{n}.wav" for n in range(3))
    write_rows(tmp_path / "gtzan/train_filtered.txt", [[n] for n in names if n != unlisted])
    (folder / damaged).write_bytes(bytes(range(200)))
    shutil.copyfile(folder / original, folder / copy)
    benchmark = build(write_manifest(tmp_path, {"mc": at_a_hundredth("gtzan")}))
    assert {item.answer.lower() for item in benchmark.items} == set(genres)
    used = {s.split("/", 2)[2] for item in benchmark.items for s in item.audio[0].sources}
    assert not used & {unlisted, distorted, damaged, copy}
    reasons = {each.name.split("/", 2)[-1]: each.reason for each in benchmark.header.left_out}
    assert "fault-filtered" in reasons[unlisted]
    assert "distorted" in reasons[distorted]
    assert "damaged" in reasons[damaged]
    assert "a copy of" in reasons[copy]


def test_vesus_folders_give_the_actor_and_the_emotion(tmp_path):
    names = ["1/Angry/2.wav", "1/Angry/10.wav", "2/Monotone/1.wav", "2/Tools/1.wav"]
    put_audio(tmp_path / "vesus", [f"Audio/{name}" for name in names])
    *usable, other = read_corpus("vesus", tmp_path / "vesus", "emotion")
    assert [(each.group, each.label, each.path.stem, each.excluded) for each in usable] == [
        ("1", "angry", "2", None),
        ("1", "angry", "10", None),
        ("2", "neutral", "1", None),
    ]
    assert other.excluded


def test_voxceleb_reads_genders_and_subsets_from_both_tables(tmp_path):
    root = tmp_path / "voxceleb"
    first = ("VoxCeleb1 ID", "VGGFace1 ID", "Gender", "Nationality", "Set")
    write_rows(root / "vox1_meta.csv", [first, ("id10001", "A_B", "m", "Ireland", "dev")])
    second = ("Name", "VoxCeleb2 ID", "VGGFace2 ID", "Gender", "Set")
    write_rows(root / "vox2_meta.csv", [second, ("C_D", "id00012", "n12", "f", "test")], " \t")
    put_audio(root, [f"aac/{id_}/video/00001.m4a" for id_ in ("id10001", "id00012", "id99999")])
    labels = {each.group: each.label for each in read_corpus("voxceleb", root, "gender")}
    assert labels == {"id10001": "male", "id00012": "female", "id99999": None}
    [held_out] = read_corpus("voxceleb", root, "gender", {"subset": ["test"]})
    assert held_out.group == "id00012"
    with pytest.raises(InputError, match="no age table"):
        read_corpus("voxceleb", root, "age")


def test_voxceleb_gives_each_video_its_own_age_band(tmp_path):
    root = tmp_path / "voxceleb"
    bands = {"": None, "17.0": None, "30.0": "18-30", "31.0": "31-40", "71.0": "71+"}
    rows = [(age, "id00012", f"video{n}") for n, age in enumerate(bands)]
    write_rows(root / "age-train.txt", [("speaker_age", "VoxCeleb_ID", "video_id"), *rows], ",")
    put_audio(root, [f"{speaker}/{video}/00001.wav" for _, speaker, video in rows])
    assert [each.label for each in read_corpus("voxceleb", root, "age")] == list(bands.values())
