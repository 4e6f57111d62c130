"""Splits are stratified, and share no recording or speaker, across all tasks."""

from collections import Counter, defaultdict

import pytest

from earmark.builders.splits.stratifying import stratified
from tests.support.corpora import build, digests, write_manifest, write_noise

JOINED = {"corpus": "folder", "path": "sounds", "min_s": 0.2, "max_s": 0.3, "rate_hz": 4000}
PLANTED = {"corpus": "folder", "path": "sounds", "lengths_s": [6], "depths": 2, "repeats": 4}
PLANTED |= {"evidence_s": 0.3, "rate_hz": 4000}
QUARTER = {"dev": 0.25, "test": 0.75}


def write_sounds(folder, labels, files, speakers=("",), duration_s=0.1):
    for label in labels:
        for speaker in speakers:
            for number in range(files):
                name = f"{label}{speaker}{number}.wav"
                write_noise(folder / "sounds" / label / speaker / name, duration_s, 4000)


def splits_of(benchmark, part_of_name):
    splits = defaultdict(set)
    for item in benchmark.items:
        for source in item.audio[0].sources:
            splits[part_of_name(source)].add(item.split)
    return splits


@pytest.mark.parametrize("seed", range(3))
def test_every_answer_gets_its_share(tmp_path, seed):
    write_sounds(tmp_path, ("jazz", "pop", "rock"), 16)
    tasks = {"mc": JOINED | {"max_s": 0.2}}
    benchmark = build(write_manifest(tmp_path, tasks, splits=QUARTER, seed=seed))
    in_dev = Counter(item.answer for item in benchmark.items if item.split == "dev")
    assert in_dev == {"jazz": 2, "pop": 2, "rock": 2}


def test_two_tasks_on_one_corpus_keep_each_recording_on_one_side(tmp_path):
    write_sounds(tmp_path, ("jazz", "pop"), 24)
    benchmark = build(write_manifest(tmp_path, {"mc": JOINED, "sed": JOINED}, splits=QUARTER))
    assert all(len(each) == 1 for each in splits_of(benchmark, str).values())
    assert len({(item.task, item.answer, item.split) for item in benchmark.items}) == 8


@pytest.mark.slow
@pytest.mark.parametrize("first", ["asc", "needle"])
def test_tasks_that_mix_speakers_keep_each_on_one_side(tmp_path, first):
    write_sounds(tmp_path, "abcd", 4, [f"s{n}" for n in range(8)], duration_s=1)
    tasks = {"asc": JOINED, "mc": JOINED | {"join_across_groups": True}}
    tasks |= dict.fromkeys(("needle", "count", "order"), PLANTED)
    benchmark = build(write_manifest(tmp_path, {first: tasks[first]} | tasks, splits=QUARTER))
    by_speaker = splits_of(benchmark, lambda source: source.split("/")[1])
    assert sorted(map(list, by_speaker.values())) == [["dev"]] * 2 + [["test"]] * 6
    assert len({(item.task, item.split) for item in benchmark.items}) == 10
    assert not any("several splits" in note for note in benchmark.header.notes)


def test_an_answer_that_cannot_be_divided_is_named(tmp_path):
    write_sounds(tmp_path, ["real"], 4, speakers=("ann", "bo", "cy"))
    write_sounds(tmp_path, ["fake"], 12, speakers=("robot",))
    benchmark = build(write_manifest(tmp_path, {"sd": JOINED | {"max_s": 0.2}}, splits=QUARTER))
    (note,) = [note for note in benchmark.header.notes if "split" in note]
    assert "sd: the split 'dev' has no item with the answer 'fake'" in note


def test_a_new_task_and_new_recordings_move_no_item(tmp_path):
    write_sounds(tmp_path, ("jazz", "pop"), 16)
    before = build(write_manifest(tmp_path, {"mc": JOINED}, splits=QUARTER))
    write_sounds(tmp_path, ("jazz", "pop"), 24)
    after = build(write_manifest(tmp_path, {"sed": JOINED, "mc": JOINED}, splits=QUARTER))
    assert digests(before).items() < digests(after).items()
    assert {(i.id, i.split) for i in before.items} < {(i.id, i.split) for i in after.items}
    assert all(len(each) == 1 for each in splits_of(after, str).values())


def test_clusters_of_unequal_size_are_fitted_to_the_shares():
    sizes = [3, 3, 2, 2, 2]
    clusters = [{("task", None): size} for size in sizes]
    splits = stratified(clusters, {0: "b"}, {"a": 0.5, "b": 0.5})
    assert splits == ["b", "b", "a", "a", "a"]


@pytest.mark.parametrize(
    ("answers", "each", "share", "in_dev"), [(4, 2, 0.25, 2), (4, 3, 0.25, 3), (2, 6, 0.1, 2)]
)
def test_a_split_covers_as_many_answers_as_its_rounded_size_allows(answers, each, share, in_dev):
    labels = [str(number % answers) for number in range(answers * each)]
    clusters = [{("task", None): 1, ("task", label): 1} for label in labels]
    splits = stratified(clusters, {}, {"dev": share, "test": 1 - share})
    chosen = [label for label, split in zip(labels, splits, strict=True) if split == "dev"]
    assert len(chosen) == len(set(chosen)) == in_dev
