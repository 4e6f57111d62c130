"""Onsets, wording, splits and limits, read from plans without rendering them."""

import itertools
import math
import re

import pytest

from earmark import InputError
from earmark.builders.manifest import read_manifest
from tests.support.corpora import write_manifest
from tests.support.mmae import planned, write_tone

BILLION = 10**9


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plan")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_CACHE", str(folder / "cache"))
        return planned(folder, procedural={"items": 120}).items


def pairs_in(item):
    return itertools.combinations(item.timeline[1:], 2)


def test_onsets_are_free_and_sounds_overlap(items):
    assert len({event.start_s for item in items for event in item.timeline}) > 70
    overlapping = [i for i in items if any(b.start_s < a.end_s for a, b in pairs_in(i))]
    assert 0.2 < len(overlapping) / len(items) < 0.9
    for one, later in (pair for item in items for pair in pairs_in(item)):
        assert later.start_s - one.start_s > 0.69
        assert one.label != later.label or later.start_s >= one.end_s


def test_only_a_change_of_speed_changes_the_length(items):
    for item in items:
        is_as_long = item.references["target"].recipe.shape == item.audio[0].recipe.shape
        assert is_as_long != ("times its speed" in item.question), item.id


def test_each_name_fits_one_sound_and_a_list_has_all_its_times_or_none(items):
    lists_with_times = 0
    for item in items:
        named = re.findall(r'the sound "(\w+)"(?: that starts at ([\d.]+) s)?', item.question)
        for label, start in named:
            starts_s = [event.start_s for event in item.timeline if event.label == label]
            assert starts_s.count(float(start)) == 1 if start else len(starts_s) == 1, item.question
        if item.tags["complexity"] == "multi-part":
            assert [bool(start) for _, start in named] in ([True, True], [False, False])
            lists_with_times += bool(named[0][1])
    assert lists_with_times > 2


def test_items_with_the_same_second_clip_share_a_group(items):
    uses = [(item.audio[1].recipe_sha256, item.group) for item in items if item.audio[1:]]
    assert len({clip for clip, _ in uses}) == len(set(uses)) < len(uses)


def test_a_file_name_is_never_a_name(tmp_path):
    labels = {"bd_808.wav": "bd_808", "sn.wav": "sn.wav", "dog.wav": "dog", "a1.wav": "track 1"}
    for number, name in enumerate(labels):
        write_tone(tmp_path / name, 200 * (number + 1))
    rows = "".join(f"{name},{label}\n" for name, label in labels.items())
    (tmp_path / "stems.csv").write_text(f"path,label\n{rows}")
    plan = planned(tmp_path, procedural={"corpus": "table", "path": "stems.csv", "items": 36})
    texts = [each.question for item in plan.items for each in (item, *item.rubrics)]
    assert set(re.findall(r'"(.*?)"', " ".join(texts))) == {"dog", "track 1"}
    assert any("the label of 2 recordings is only a file name" in note for note in plan.notes)


def test_splits_share_no_recording(tmp_path):
    for number, label in enumerate("abc" * 4):
        write_tone(tmp_path / "stems" / label / f"{number}.wav", 200 + 50 * number)
    task = {"corpus": "folder", "path": "stems", "items": 12}
    plan = planned(tmp_path, splits={"dev": 0.25, "test": 0.75}, procedural=task)
    dev, test = ([i for i in plan.items if i.split == split] for split in ("dev", "test"))
    assert (len(dev), len(test)) == (3, 9)
    assert not any(one.files & other.files for one in dev for other in test)


def test_too_few_recordings_for_two_splits_fill_one(tmp_path):
    for number, label in enumerate("ab"):
        write_tone(tmp_path / "stems" / label / "a.wav", 200 + 50 * number)
    task = {"corpus": "folder", "path": "stems", "items": 6}
    plan = planned(tmp_path, splits={"dev": 0.5, "test": 0.5}, procedural=task)
    assert (len(plan.items), len({item.split for item in plan.items})) == (6, 1)
    assert any("split" in note for note in plan.notes)


@pytest.mark.parametrize("value", [BILLION, -1, math.nan, math.inf])
@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("procedural", "items duration_s rate_hz most_per_label"),
        ("music", "items section_s rate_hz"),
        ("speech", "items rate_hz"),
        ("collected", "rate_hz channels gap_s most_rubrics"),
    ],
)
def test_an_absurd_number_is_refused_by_name(tmp_path, task, settings, value):
    required = {"sheet": "edits.csv"} if task == "collected" else {}
    for setting in settings.split():
        with pytest.raises(InputError, match=rf"{task}\.{setting}"):
            read_manifest(write_manifest(tmp_path, {task: required | {setting: value}}, "mmae"))
