"""Onsets, wording, splits and limits, read from plans without rendering them."""

import itertools
import math
import re
from collections import Counter

import pytest

from earmark import InputError
from earmark.audio.everyday_sounds import EverydaySound
from earmark.audio.synthesis import Tone
from earmark.builders.manifest import read_manifest
from earmark.qa.shortcuts.rubric_cues import guessings, rubric_questions
from earmark.suites.mmae.builder.phrasing import PHRASEBOOK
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
        assert is_as_long != ("speed" in item.details["amounts"]), item.id


def test_each_name_fits_one_sound_and_a_list_has_all_its_times_or_none(items):
    lists_with_times = 0
    for item in items:
        named = re.findall(
            r"the (alarm|applause|telephone|engine)(?: that starts at ([\d.]+) s)?", item.question
        )
        for label, start in named:
            starts_s = [event.start_s for event in item.timeline if event.label == label]
            if "in the background" in item.question and label == item.timeline[0].label:
                continue
            assert starts_s.count(float(start)) == 1 if start else len(starts_s) == 1, item.question
        if item.tags["complexity"] == "multi-part":
            times = sum(bool(start) for _, start in named)
            assert times in (0, 2), item.question
            lists_with_times += bool(times)
    assert lists_with_times > 2


def takes_in(clip):
    return frozenset(clip.recipe.find(EverydaySound))


def test_items_with_the_same_second_clip_share_a_group(items):
    events = [i for i in items if i.audio[1:] and "background" not in i.tags["operation"]]
    uses = [(takes_in(item.audio[1]), item.group) for item in events]
    assert len({takes for takes, _ in uses}) == len(set(uses)) < len(uses)


def test_an_example_is_another_recording_and_no_beep_is_added(items):
    shown = [i for i in items if i.audio[1:] and not re.search("addition|replacement", i.id)]
    assert len(shown) > 9
    for item in shown:
        assert takes_in(item.audio[1]).isdisjoint(takes_in(item.audio[0])), item.id
    assert not any(any(item.references["target"].recipe.find(Tone)) for item in items)


def test_amounts_clues_and_grades_vary(items):
    amounts = {pair for item in items for pair in item.details["amounts"].items()}
    qualities = Counter(quality for quality, _ in amounts)
    assert set(qualities) >= {"level", "pitch", "speed", "reverb", "brightness", "time", "side"}
    assert min(qualities["level"], qualities["pitch"]) > 6
    for tag, grades in {"event_snr_db": {5, 10, 15}, "overlap_percent": {0, 50, 100}}.items():
        assert {item.tags.get(tag) for item in items} - {None} == grades
    clues = " ".join(item.question for item in items if item.tags["complexity"] == "multi-hop")
    for words in (
        "loudest|stands out|quietest|faintest",
        "twice|two different",
        "the left|the right",
    ):
        assert re.search(words, clues), words


@pytest.mark.slow
def test_the_rubrics_cannot_be_guessed(items):
    best = guessings(rubric_questions(items))[0]
    assert best.score - best.chance < 0.15
    rubrics = [rubric for item in items for rubric in item.rubrics]
    for option in ("Yes", "No", "There is no clear difference", "The alarm"):
        offered = [rubric.right_choice == option for rubric in rubrics if option in rubric.choices]
        assert 0.2 < sum(offered) / len(offered) < 0.7, option


def test_another_language_changes_only_the_words(tmp_path, items):
    own = {"remove": "请去掉{sound}！"}
    chinese = planned(tmp_path, procedural={"items": 12, "language": "zh", "phrases": own}).items
    assert [item.audio for item in chinese] == [item.audio for item in items[:12]]
    assert any("请去掉" in item.question for item in chinese)
    for item in chinese:
        texts = [item.question, *(t for r in item.rubrics for t in (r.question, *r.choices[:-1]))]
        assert not re.search("[a-z]", re.sub("<.*?>", "", " ".join(texts))), item.id


def test_every_phrase_has_chinese_templates_with_its_fields():
    english, chinese = PHRASEBOOK.languages["en"], PHRASEBOOK.languages["zh"]
    assert chinese.keys() == english.keys()
    for phrase, templates in chinese.items():
        PHRASEBOOK.check(phrase, templates)
        assert len(templates) == len(english[phrase]), phrase


def test_an_edit_that_the_corpus_does_not_allow_gives_way_to_another(tmp_path):
    for number, label in enumerate("abc"):
        write_tone(tmp_path / "stems" / label / "only.wav", 200 + 300 * number)
    plan = planned(tmp_path, procedural={"corpus": "folder", "path": "stems", "items": 18})
    assert (len(plan.items), plan.left_out) == (18, [])
    assert any("for lack of a second recording with the same label" in n for n in plan.notes)


def test_a_file_name_is_never_a_name(tmp_path):
    labels = {"bd_808.wav": "bd_808", "sn.wav": "sn.wav", "dog.wav": "dog", "a1.wav": "track 1"}
    for number, name in enumerate(labels):
        write_tone(tmp_path / name, 200 * (number + 1))
    rows = "".join(f"{name},{label}\n" for name, label in labels.items())
    (tmp_path / "stems.csv").write_text(f"path,label\n{rows}")
    plan = planned(tmp_path, procedural={"corpus": "table", "path": "stems.csv", "items": 36})
    texts = [each.question for item in plan.items for each in (item, *item.rubrics)]
    assert set(re.findall(r"dog|track 1|bd|808|sn\b|wav", " ".join(texts))) == {"dog", "track 1"}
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
