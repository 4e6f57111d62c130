import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
import soundfile

import earmark
from earmark.suites import timeline
from tests.suites.timeline.grid import Grid
from tests.support.corpora import build, digests, write_manifest
from tests.support.needs import shared_data
from tests.support.timed_labels import FORMATS, SOUNDS, random_labels, write_audio, write_corpus

TASKS = ("presence", "when", "count", "duration", "order", "next", "longest", "overlap")


def conversation(seed, duration_s):
    """Turns that follow each other, and sometimes overlap."""
    generator, labels, time_s = random.Random(seed), [], 0.0
    names, speaker = [f"spk{number:02}" for number in range(generator.randint(2, 5))], None
    while (end_s := time_s + generator.choice([0.4, 2, 3, 5, 9]) + generator.random()) < duration_s:
        speaker = generator.choice([name for name in names if name != speaker])
        labels.append((round(time_s, 2), round(end_s, 2), speaker))
        time_s = max(0, end_s + generator.choice([-1.5, 0.1, 0.6, 2, 4, 12]))
    return labels


def build_all(folder, tasks=TASKS, with_open=False, **settings):
    task = {"path": "corpus", "max_s": 60, "count": 40, **settings}
    entries = dict.fromkeys(tasks, task)
    if with_open:
        entries |= {f"open-{name}": task | {"type": name, "answers": "open"} for name in tasks}
    return build(write_manifest(folder, entries, "timeline"))


@pytest.fixture(scope="module", params=["sounds", "speakers"])
def built(request, tmp_path_factory):
    folder, are_sounds = tmp_path_factory.mktemp(request.param), request.param == "sounds"
    labels = {f"r{n}": (random_labels if are_sounds else conversation)(n, 600) for n in range(12)}
    write_corpus(folder / "corpus", labels, 600)
    return build_all(folder, TASKS if are_sounds else (*TASKS, "speakers"), with_open=True), labels


@pytest.mark.slow
def test_a_grid_of_10_ms_agrees_with_every_answer_and_with_no_wrong_option(built):
    benchmark, labels = built
    assert min(Counter(item.task for item in benchmark).values()) >= 5
    for item in benchmark:
        grid = Grid(labels[item.audio[0].sources[0].removesuffix(".wav")], item)
        right = [text for text in item.choices or [item.answer] if grid.is_right(text)]
        assert right == [item.answer], item
        assert "spk" not in item.question + "".join(item.choices)
        assert item.tags.get("label") is None or item.tags["label"] == grid.asked


@pytest.mark.slow
def test_qa_finds_no_error_and_no_shortcut(built):
    report = earmark.check_benchmark(built[0], skip=["leakage"], jobs=1)
    assert [
        f.message for f in report.findings if f.severity == "error" or "predicts" in f.message
    ] == []
    answers = Counter(item.answer for item in built[0] if item.task == "presence")
    assert abs(answers["Yes"] - answers["No"]) <= 3


@pytest.mark.slow
def test_a_clip_has_the_samples_of_its_recording(built):
    benchmark, item = built[0], built[0].items[0]
    whole, _ = soundfile.read(benchmark.root.parent / "corpus" / item.audio[0].sources[0])
    clip, _ = soundfile.read(benchmark.audio_path(item.audio[0]))
    start, end = (round(1000 * item.details[key]) for key in ("start_s", "end_s"))
    assert (clip == whole[start:end]).all()
    assert item.group == item.audio[0].sources[0]


@pytest.mark.slow
@pytest.mark.parametrize("names", [SOUNDS, ("spk00", "spk01", "spk02")])
def test_the_same_labels_give_the_same_items_in_every_format(tmp_path, names):
    labels, found = {f"r{n}": random_labels(n, 200, names) for n in range(2)}, {}
    for format_ in FORMATS:
        write_corpus(tmp_path / format_ / "corpus", labels, 200, format_)
        found[format_] = digests(build_all(tmp_path / format_, ("presence", "count", "order")))
    assert len(found["audacity"]) > 8
    assert found == dict.fromkeys(FORMATS, found["audacity"])


@pytest.mark.parametrize(
    ("task", "labels", "rule"),
    [
        ("count", [(2, 3, "dog"), (4.1, 5, "dog")], "a pause is too near"),
        ("count", [(2, 3, "dog"), (9, 9.1, "dog")], "too brief"),
        ("count", [(2, 6, "dog"), (20, 34, "dog")], "edge cuts"),
        ("when", [(2, 3, "dog"), (9, 11, "dog")], "more than once"),
        ("longest", [(2, 10, "dog"), (12, 19, "cat")], "too close"),
        ("order", [(2, 10, "dog"), (2.3, 5, "cat")], "too close"),
        ("next", [(2, 4, "dog"), (6, 9, "cat"), (6.2, 9, "car")], "too close"),
        ("speakers", [(2, 9, "spk00"), (4, 4.5, "spk01")], "too brief"),
        ("count", [(2, 3.5, "spk00"), (2.1, 3.5, "spk01")], "anything audible"),
    ],
)
def test_a_doubtful_question_is_not_asked_and_the_build_says_why(tmp_path, task, labels, rule):
    write_corpus(tmp_path / "corpus", {"a": labels}, 34)
    with pytest.raises(earmark.InputError, match=f"is that [^.]*{rule}"):
        build_all(tmp_path, [task], max_s=30)


def test_close_events_count_as_one_and_the_edge_moves_out_of_an_event(tmp_path):
    labels = [(5, 6, "dog"), (6.3, 7, "dog"), (29, 32, "dog")]
    write_corpus(tmp_path / "corpus", {"a": labels}, 36)
    (item,) = build_all(tmp_path, ["count"], max_s=30, answers="open")
    assert (item.kind, item.answer) == ("number", "2")
    assert item.details["start_s"] < 5 < 32 < item.details["end_s"]


def test_a_stretch_that_nobody_labelled_is_not_used(tmp_path):
    folder = write_corpus(tmp_path / "corpus", {"a": random_labels(1, 600)}, 600)
    (folder / "all.uem").write_text("a 1 100 300\n")
    benchmark = build_all(tmp_path, ["presence"])
    assert all(100 <= i.details["start_s"] < i.details["end_s"] <= 300 for i in benchmark)
    assert "presence: 400 s that nobody labelled were not used" in benchmark.header.notes


def test_no_sound_is_said_to_be_absent_where_only_speakers_were_labelled(tmp_path):
    write_corpus(tmp_path / "corpus", {"a": random_labels(1, 300), "b": conversation(1, 300)}, 300)
    items = [item for item in build_all(tmp_path, ["presence"]) if item.group == "b.wav"]
    assert items
    assert not any(item.tags["label"] in SOUNDS for item in items)


def test_own_wording_and_chinese(tmp_path):
    write_corpus(tmp_path / "corpus", {f"r{n}": random_labels(n, 300) for n in range(3)}, 300)
    names = dict(zip(SOUNDS, ("铃声", "狗叫", "门声", "音乐", "警笛", "打字声"), strict=True))
    chinese = build_all(tmp_path, language="zh", names=names)
    assert not re.search("[A-Za-z]", "".join(i.question + "".join(i.choices) for i in chinese))
    question = ["Combien de fois entend-on {label} ?"]
    french = build_all(tmp_path, ["count"], question=question, names={"dog": "un chien"})
    assert {i.question for i in french if i.tags["label"] == "dog"} <= {
        "Combien de fois entend-on un chien ?"
    }
    assert all(item.question.startswith("Combien") for item in french)
    assert {i.id: i.answer for i in french} == {
        i.id: i.answer for i in chinese if i.task == "count"
    }


def test_the_real_ami_excerpts_build_and_pass_qa(tmp_path):
    tasks = ("presence", "count", "duration", "longest", "overlap", "speakers")
    benchmark = build_all(tmp_path, tasks, path=str(shared_data("timed/ami-excerpts")))
    assert {item.task for item in benchmark} == set(tasks)
    assert not earmark.check_benchmark(benchmark, jobs=1).errors
    assert {o.name for o in benchmark.header.left_out} == {"trn00", "trñ00.flac"}


@pytest.mark.slow
def test_real_labels_with_stand_in_audio_agree_with_the_grid(tmp_path):
    labels = {}
    for path in shared_data("timed").glob("[av]*[se]/*.rttm"):
        if path.stem != "train":
            rows = [line.split() for line in path.read_text().splitlines()]
            labels[path.stem] = [(float(r[3]), float(r[3]) + float(r[4]), r[7]) for r in rows]
            write_audio(
                tmp_path / "corpus" / f"{path.stem}.wav",
                max(e for _, e, _ in labels[path.stem]) + 1,
            )
            shutil.copy(path, tmp_path / "corpus")
    benchmark = build_all(tmp_path, (*TASKS, "speakers"))
    assert len({item.task for item in benchmark}) == 9
    for item in benchmark:
        grid = Grid(labels[item.audio[0].sources[0].removesuffix(".wav")], item)
        assert [text for text in item.choices if grid.is_right(text)] == [item.answer], item


@pytest.mark.parametrize("corpus", ["desed", "table"])
def test_other_corpora_with_times_can_be_used(tmp_path, corpus):
    labels = {f"r{n}": random_labels(n, 200) for n in range(2)}
    folder = write_corpus(tmp_path / "corpus", labels, 200, "dcase")
    expected = digests(build_all(tmp_path, ["count", "presence"]))
    names = {"Dog": "dog"}  # DESED has its own spelling of this label.
    if corpus == "table":
        rows = (folder / "strong.tsv").read_text().partition("\n")[2]
        (folder / "strong.tsv").write_text("path\tstart\tend\tlabel\n" + rows)
    found = build_all(tmp_path, ["count", "presence"], corpus=corpus, names=names)
    assert len(found) >= len(expected) - 2
    for item in found:
        grid = Grid(labels[item.audio[0].sources[0].removesuffix(".wav")], item)
        assert [text for text in item.choices if grid.is_right(text)] == [item.answer]


def test_the_suite_needs_only_the_plugin_interface():
    sources = [path.read_text() for path in Path(timeline.__file__).parent.rglob("*.py")]
    imported = set(re.findall(r"from (earmark[\w.]*) import", "".join(sources)))
    others = {name for name in imported if not name.startswith("earmark.suites.timeline")}
    assert others == {"earmark", "earmark.plugin"}
