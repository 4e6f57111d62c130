"""The rows are invented, with the keys that upstream's generators and loaders use."""

import json

import numpy as np
import pytest
import soundfile

import earmark
from earmark import InputError
from tests.support.corpora import build, label_manifest, write_manifest, write_noise

METRO, STATION = "Traveling by an underground metro - metro", "Metro station - metro_station"
ASC = "TAU/concatenated_resampled/acoustic_scene_task_meta.json"
HAD = "HAD/concatenated_audio/had_audio_classification_task.json"


def row(path, choices, key, **rest):
    options = {f"choice_{letter}": c for letter, c in zip("abcde", choices, strict=False)}
    return {"path": path, "question": "Which?", **options, "answer_gt": key, "uniq_id": 0, **rest}


FILES = {
    "race_audio/race_benchmark.json": [
        {
            "article_id": "high77",
            "question_idx": n,
            "audio_path": "test/high/77.wav",
            "question": "Why?",
            "options": ["Rain", "Work"],
            "answer": "B",
        }
        for n in range(2)
    ],
    "SLUE/merged_audio_data.json": [
        row(f"dev/{n}.wav", ["2 entities", "3 entities"], "A", entity_count=2) for n in range(2)
    ],
    ASC: [
        row("metro/metro_station_oslo-9_segment_1.wav", [METRO, STATION], "A", scene_label="metro"),
        row(
            "metro/metro_station_oslo-9_segment_2.wav", ["Airport - airport", METRO], "B", uniq_id=1
        ),
        row("metro/metro_oslo-4_segment_1.wav", [METRO, STATION], "A", uniq_id=2),
    ],
    "GTZAN/concatenated_audio/music_genre_classification_meta.json": [
        row("jazz/1.wav", ["Pop - pop", "Jazz - jazz"], "B", genre_label="jazz")
    ],
    "DESED/DESED_dataset/concatenated_audio/desed_sound_event_detection_task.json": {
        "tasks": [
            {
                "path": "Dog/1.wav",
                "question": "Which?",
                "choices": {"A": "Cat", "B": "Dog"},
                "answer_gt": "B",
                "correct_event": "Dog",
                "uniq_id": 0,
            }
        ]
    },
    "VESUS/audio_emotion_dataset.json": [row("4/1.wav", ["Sad", "Angry"], "A", person_id="4")],
    HAD: {
        "metadata": {"random_seed": 42},
        "samples": [row("fake/1.wav", ["Real", "Fake"], "Fake")],
    },
    "VoxCeleb/concatenated_audio/age_classification_task_meta.json": [
        row("id1/1.wav", ["Senior (51-70)", "Elderly (71+)"], "Elderly (71+)", speaker_age=80)
    ],
    "VoxCeleb/concatenated_audio/gender_id_task_meta.json": [
        row("id1/1.wav", ["Male", "Female"], "Female", speaker_id_original="id1")
    ],
}
TRANSCRIBED = "librispeech-long/test-clean/12/34/34_0000.flac"
AUDIO = [TRANSCRIBED, "VoxCeleb/concatenated_audio/wav/id1/1.wav", "race_audio/test/high/77.wav"]


@pytest.fixture
def release(tmp_path):
    root = tmp_path / "release"
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(json.dumps(content))
    for name in AUDIO:
        write_noise(root / name, 0.1)
    (root / TRANSCRIBED).with_suffix(".txt").write_text("THE FERRY LEFT\n")
    return root


def test_import_names_missing_audio_and_export_gives_the_release_back(cli, release, tmp_path):
    imported = cli("import", release, "-o", tmp_path / "bench")
    assert "ser: SLUE/dev/1.wav: it does not exist" in imported.out
    assert "the published answer is wrong for 2 metro_station clips" in imported.out + imported.err
    items = {item.id: item for item in earmark.open_benchmark(tmp_path / "bench").items}
    assert len(items) == 14
    assert len({item.task for item in items.values()}) == 10
    keys = {"asr-34_0000": "THE FERRY LEFT", "scr-high77-1": "Work", "sed-0": "Dog", "sd-0": "Fake"}
    assert {id_: items[id_].answer for id_ in keys} == keys
    assert items["asc-0"].group == items["asc-1"].group == "oslo-9"
    out = tmp_path / "out"
    assert cli("export", tmp_path / "bench", "--format", "audiomarathon", "-o", out).status == 0
    assert {name: json.loads((out / name).read_text()) for name in FILES} == FILES
    assert all((out / name).read_bytes() == (release / name).read_bytes() for name in AUDIO)


def test_metro_stations_are_repaired_on_request(release):
    items = earmark.open_benchmark(release / ASC, options={"repair_metro_station": "true"}).items
    assert [item.answer for item in items] == [STATION, STATION, METRO]
    assert [item.choices.index(item.answer) for item in items] == [1, 1, 0]


def test_one_task_opens_by_its_folder_or_by_its_content(release, tmp_path):
    renamed = tmp_path / "renamed.json"
    renamed.write_text(json.dumps(FILES[ASC]))
    for source in (release / "TAU", renamed):
        assert [item.id for item in earmark.open_benchmark(source).items] == [
            "asc-0",
            "asc-1",
            "asc-2",
        ]


def test_bad_rows_are_all_named(release):
    (release / ASC).write_text(json.dumps([{"path": "a.wav"}, 7]))
    (release / HAD).write_text(json.dumps({"samples": [row("a.wav", ["Real"], "Real")]}))
    with pytest.raises(InputError, match=r"(?s)row 1: it has no question.*row 2.*fewer than two"):
        earmark.open_benchmark(release)


def test_a_built_benchmark_survives_export_and_import(tmp_path):
    label_manifest(tmp_path, ("real", "fake"), files=4)
    for path in (tmp_path / "scenes").rglob("*.wav"):
        path.with_suffix(".txt").write_text(f"{path.parent.name} {path.stem}")
    task = {"corpus": "folder", "path": "scenes", "min_s": 0.9}
    tasks = dict.fromkeys(("asr", "asc", "mc", "sed", "er", "sd", "sar", "sgr"), task)
    built = build(write_manifest(tmp_path, tasks))
    earmark.export_benchmark(built, "audiomarathon", tmp_path / "out")
    back = earmark.open_benchmark(tmp_path / "out")
    by_key = {(item.task, item.answer): item for item in back.items}
    assert len(back.items) == len(built.items)
    for item in built.items:
        twin = by_key[item.task, item.answer]
        assert twin.choices == item.choices
        assert twin.id == item.id or item.task == "asr"
        np.testing.assert_array_equal(
            soundfile.read(back.audio_path(twin.audio[0]))[0],
            soundfile.read(built.audio_path(item.audio[0]))[0],
        )
    assert len(list((tmp_path / "out/HAD/concatenated_audio").glob("fake/*.wav"))) == 1


def test_items_without_audio_can_be_left_out(cli, release, tmp_path):
    (offer, *_) = earmark.open_benchmark(release).header.notes
    assert "SLUE/dev/1.wav" in offer
    assert "--option leave_out_missing_audio=true" in offer
    option = ("--option", "leave_out_missing_audio=true")
    assert cli("import", release, "-o", tmp_path / "bench", *option).status == 0
    benchmark = earmark.open_benchmark(tmp_path / "bench")
    assert len(benchmark.items) == 5
    assert all(benchmark.audio_path(item.audio[0]).is_file() for item in benchmark.items)


def test_json_that_nests_too_deeply_is_bad_input(cli, release, tmp_path):
    (release / ASC).write_text("[" * 50_000 + "]" * 50_000)
    refused = cli("import", release, "-o", tmp_path / "bench")
    assert refused.status == 2
    assert "task_meta.json: the JSON is nested too deeply; the limit is 100" in refused.err
