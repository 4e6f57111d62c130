"""Each reader on its real annotation file, with generated audio under the real names."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from earmark import InputError
from earmark.corpora.corpus import read_corpus
from earmark.corpora.passages import read_passages
from tests.support import needs
from tests.support.corpora import build, write_manifest, write_noise


def copied(name, destination):
    destination.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copyfile(needs.shared_data(f"corpora/{name}"), destination))


def rows_of(table, delimiter="\t"):
    lines = table.read_text(encoding="utf-8").splitlines()[1:]
    return [[cell.strip() for cell in line.split(delimiter)] for line in lines]


def put_audio(root, names, duration_s=0.01):
    """One tiny recording at 1 kHz, linked under every name."""
    original = root.parent / f".{root.name}.wav"
    write_noise(original, duration_s, 1000)
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).hardlink_to(original)


def at_a_hundredth(corpus, **settings):
    return {"corpus": corpus, "path": corpus, "min_s": 0.9, "max_s": 3, "rate_hz": 1000} | settings


@pytest.mark.slow
def test_the_published_tau_rule_gives_782_clips_and_keeps_metro_station(tmp_path):
    rows = rows_of(copied("tau2019/meta.csv", tmp_path / "tau" / "meta.csv"))
    put_audio(tmp_path / "tau", [row[0] for row in rows], 0.1)
    rule = {"max_s": 2.1, "packing": "greedy", "join_across_sequences": True, "balance": "none"}
    items = build(write_manifest(tmp_path, {"asc": at_a_hundredth("tau", **rule)})).items
    assert len(items) == 782
    assert sum(item.answer == "Metro station" for item in items) == 81
    place_of = {row[0]: (row[1], row[2]) for row in rows}
    for item in items:
        assert {place_of[s] for s in item.audio[0].sources} == {(item.tags["scene"], item.group)}
    positions = Counter(item.choices.index(item.answer) for item in items)
    assert sorted(positions.values()) == [195, 195, 196, 196]


@pytest.mark.slow
def test_no_desed_event_that_is_heard_is_a_distractor(tmp_path):
    heard = {}
    for row in rows_of(copied("desed/public.tsv", tmp_path / "desed/metadata/eval/public.tsv")):
        heard.setdefault(f"audio/eval/public/{row[0]}", set()).add(row[3])
    for row in rows_of(copied("desed/weak.tsv", tmp_path / "desed/metadata/train/weak.tsv")):
        heard[f"audio/train/weak/{row[0]}"] = set(row[1].split(","))
    never_downloaded, *present = heard
    put_audio(tmp_path / "desed", present, 0.1)
    assert len(read_corpus("desed", tmp_path / "desed", "event")) == 692 + 1578
    benchmark = build(write_manifest(tmp_path, {"sed": at_a_hundredth("desed")}))
    assert len({item.answer for item in benchmark.items}) == 9
    assert "sed: no clip has the label Speech" in benchmark.header.notes
    for item in benchmark.items:
        events = {label.split("_")[0] for s in item.audio[0].sources for label in heard[s]}
        assert [choice for choice in item.choices if choice.split()[0] in events] == [item.answer]
    [lacking] = [each for each in benchmark.header.left_out if each.kind == "unusable"]
    assert Path(lacking.name).name == Path(never_downloaded).name


@pytest.mark.slow
def test_slue_counts_are_right_and_the_options_do_not_tell_them(tmp_path):
    rows = rows_of(copied("slue/slue-voxpopuli_dev.tsv", tmp_path / "slue/slue-voxpopuli_dev.tsv"))
    entities = {f"dev/{row[0].replace(':', '_')}.ogg": row[6].count("['") for row in rows}
    put_audio(tmp_path / "slue", entities, 0.1)
    recordings = read_corpus("slue", tmp_path / "slue", "entities")
    assert (len(recordings), sum(len(each.marks) for each in recordings)) == (1753, 1862)
    assert sum(each.group is None for each in recordings) == 224
    task = at_a_hundredth("slue", join_across_groups=True)
    benchmark = build(write_manifest(tmp_path, {"ser": task}))
    ranks, steps = Counter(), Counter()
    for item in benchmark:
        total = sum(entities[source] for source in item.audio[0].sources)
        offered = sorted(int(choice.split()[0]) for choice in item.choices)
        assert int(item.answer.split()[0]) == total
        assert [each - offered[0] for each in offered] in ([0, 2, 4, 6], [0, 1, 2, 3])
        steps[offered[1] - offered[0]] += 1
        ranks[offered.index(total)] += 1
    assert max(ranks.values()) - min(ranks[rank] for rank in range(4)) <= 2
    closer = f"{steps[1]} of the {len(benchmark)} clips have closer"
    assert any(closer in note for note in benchmark.header.notes)


@pytest.mark.slow
def test_gtzan_leaves_out_its_faults(tmp_path):
    root = tmp_path / "gtzan"
    lists = [f"{split}_filtered.txt" for split in ("train", "valid", "test")]
    sound = [n for name in lists for n in copied(f"gtzan/{name}", root / name).read_text().split()]
    genres = {name.split("/")[0] for name in sound}
    for name in (f"{genre}/{genre}.{n:05d}.wav" for genre in genres for n in range(100)):
        write_noise(root / "Data/genres_original" / name, 0.3, 1000)
    jazz = root / "Data/genres_original/jazz"
    (jazz / "jazz.00054.wav").write_bytes(bytes(range(200)))
    first, second = sorted(name for name in sound if name.startswith("jazz"))[:2]
    shutil.copyfile(jazz.parent / first, jazz.parent / second)
    benchmark = build(write_manifest(tmp_path, {"mc": at_a_hundredth("gtzan", count=100)}))
    assert set(Counter(item.answer for item in benchmark.items).values()) == {10}
    used = [s.split("/", 2)[2] for item in benchmark.items for s in item.audio[0].sources]
    assert len(used) == len(set(used))
    assert set(used) <= set(sound) - {second, "jazz/jazz.00054.wav"}
    assert any("a copy of" in each.reason for each in benchmark.header.left_out)


@pytest.mark.slow
def test_vesus_is_labelled_by_actor_and_emotion(tmp_path):
    names = needs.shared_data("corpora/vesus/audio_paths.txt").read_text().splitlines()
    put_audio(tmp_path / "vesus", [f"Audio/{name}" for name in names])
    recordings = read_corpus("vesus", tmp_path / "vesus", "emotion")
    found = {(each.name, each.group, each.label) for each in recordings if not each.excluded}
    assert found == {(f"Audio/{name}", *name.lower().split("/")[:2]) for name in names}
    assert [each.path.stem for each in recordings[:11]] == [str(n) for n in range(1, 12)]


def test_voxceleb_genders_come_from_both_tables(tmp_path):
    root = tmp_path / "voxceleb"
    genders = {
        r[0]: r[2] for r in rows_of(copied("voxceleb/vox1_meta.csv", root / "vox1_meta.csv"))
    }
    genders |= {
        r[1]: r[3] for r in rows_of(copied("voxceleb/vox2_meta.csv", root / "vox2_meta.csv"))
    }
    put_audio(root, [f"aac/{speaker}/video/00001.m4a" for speaker in genders])
    recordings = read_corpus("voxceleb", root, "gender")
    assert {each.group: each.label[0] for each in recordings} == genders
    held_out = read_corpus("voxceleb", root, "gender", {"subset": ["test"]})
    tables = [*rows_of(root / "vox1_meta.csv"), *rows_of(root / "vox2_meta.csv")]
    assert len(held_out) == sum(row[4] == "test" for row in tables) > 0
    with pytest.raises(InputError, match="no age table"):
        read_corpus("voxceleb", root, "age")


def test_voxceleb_ages_belong_to_videos(tmp_path):
    root = tmp_path / "voxceleb"
    rows = rows_of(copied("voxceleb/age-train.txt", root / "age-train.txt"), ",")
    ages = {f"{row[3]}/{row[4]}/00001.wav": float(row[0]) for row in rows if row[0]}
    put_audio(root, ages)
    for recording in read_corpus("voxceleb", root, "age"):
        youngest, oldest = map(
            int, (recording.label or "-99-17").replace("+", "-999").rsplit("-", 1)
        )
        assert youngest <= ages[recording.name] <= oldest


def test_desed_labels_are_known_however_they_are_typed(tmp_path):
    put_audio(tmp_path / "desed", ["a.wav"])
    (tmp_path / "desed/weak.tsv").write_text("filename\tevent_labels\na.wav\tdog, running water.\n")
    [recording] = read_corpus("desed", tmp_path / "desed", "event")
    assert recording.labels == {"Dog", "Running_water"}


def test_a_speaker_who_ages_is_joined_within_each_band(tmp_path):
    ages = {"young": 30, "older": 31, "child": 12}
    names = {f"id00001/{video}/{n}": age for video, age in ages.items() for n in range(3)}
    put_audio(tmp_path / "voxceleb", [f"{name}.wav" for name in names], 0.3)
    lines = [f"{name} {age}\n" for name, age in names.items()]
    (tmp_path / "voxceleb" / "utt2age.test").write_text("".join(lines))
    items = build(write_manifest(tmp_path, {"sar": at_a_hundredth("voxceleb")})).items
    assert {(i.answer, s.split("/")[1]) for i in items for s in i.audio[0].sources} == {
        ("Young Adult (18-30)", "young"),
        ("Early Career (31-40)", "older"),
    }
    assert all(len(item.choices) == 5 for item in items)


def test_real_and_fake_clips_are_both_whole_utterances(tmp_path):
    lines = [f"HAD_dev_fake_{n} 0.00-0.10-T/0.10-0.20-F/0.20-0.30-T 0" for n in range(30)]
    lines += [f"HAD_dev_real_{n} 0.00-0.30-T 1" for n in range(90)]
    put_audio(tmp_path / "had", [f"HAD_dev/conbine/{line.split()[0]}.wav" for line in lines], 0.3)
    labels = tmp_path / "had/HAD_dev/HAD_dev_label.txt"
    labels.write_text("\n".join(lines))
    items = build(write_manifest(tmp_path, {"sd": at_a_hundredth("had")})).items
    assert Counter(item.answer for item in items) == dict.fromkeys(("Real", "Fake"), len(items) / 2)
    for item in items:
        assert all(item.answer.lower() in source for source in item.audio[0].sources)
        assert {round(event.end_s - event.start_s, 3) for event in item.timeline} == {0.3}
    fake = next(item for item in items if item.answer == "Fake")
    assert fake.details["marks"][1] == {"label": "fake", "start_s": 0.4, "end_s": 0.5}
    labels.write_text("a 0-1-T 1\nb 0-1-X 1\nc 0-1-T\n")
    with pytest.raises(InputError, match=r"(?s)line 2.*line 3"):
        read_corpus("had", tmp_path / "had", "authenticity")


def test_librispeech_long_has_a_text_file_for_each_clip(tmp_path):
    put_audio(tmp_path / "long", ["test-clean/61/70968/70968_0000.flac"])
    (tmp_path / "long/test-clean/61/70968/70968_0000.txt").write_text("THE FERRY LEFT\n")
    [recording] = read_corpus("librispeech", tmp_path / "long", "text")
    assert (recording.text, recording.group, recording.sequence) == (
        "THE FERRY LEFT",
        "61",
        "70968",
    )


@pytest.mark.slow
def test_race_reads_alike_in_its_original_and_hugging_face_forms(tmp_path):
    article, options = "Ana stayed.\nIt rained.", ["Rain", "Work", "Illness", "A guest"]
    asked = {"Why did Ana stay?": "A", "She had no  _  .": "D"}
    original = tmp_path / "RACE/test/high/7.txt"
    original.parent.mkdir(parents=True)
    content = {"questions": [*asked], "answers": [*asked.values()], "options": [options] * 2}
    original.write_text(json.dumps({"id": "high7.txt", "article": article, **content}))
    original.with_name("8.txt").write_text("{")
    rows = [
        {
            "example_id": "high7.txt",
            "article": article,
            "question": q,
            "options": options,
            "answer": a,
        }
        for q, a in asked.items()
    ]
    for level in ("all", "high"):
        (tmp_path / "hub" / level).mkdir(parents=True)
        table = pyarrow.Table.from_pylist(rows)
        pyarrow.parquet.write_table(table, tmp_path / "hub" / level / "test-00000.parquet")
    passage, broken = read_passages("race", tmp_path / "RACE", {})
    assert read_passages("race", tmp_path / "hub", {}) == [passage]
    assert passage.tags == {"level": "high", "subset": "test"}
    assert [question.answer for question in passage.questions] == [0, 3]
    assert "not RACE's JSON" in broken.fault


def test_the_full_manifest_builds_what_is_there_and_says_where_to_get_the_rest(cli, tmp_path):
    assert cli("init", "audiomarathon", "-o", tmp_path / "full.yaml").status == 0
    put_audio(tmp_path / "VESUS", [f"Audio/1/{mood}/1.wav" for mood in ("Sad", "Happy")], 90)
    finished = cli("build", tmp_path / "full.yaml", "-o", tmp_path / "bench", "--jobs", 1)
    header = json.loads((tmp_path / "bench" / "benchmark.json").read_text())
    assert finished.status == 1
    assert len(header["left_out"]) == 12
    assert all(
        "Expected" in each["reason"] and "https://" in each["reason"] for each in header["left_out"]
    )
    assert (tmp_path / "bench" / "items.jsonl").read_text().count('"task":"er"') == 2
