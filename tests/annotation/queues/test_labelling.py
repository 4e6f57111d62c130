"""The queue `label`, on the real Label Studio. The annotators are scripts."""

import pytest

import earmark
from earmark.annotation.labelling import page
from earmark.annotation.queues.markup import LEAVE
from earmark.corpora.corpus import read_corpus
from tests.support.corpora import build, write_manifest
from tests.support.timed_labels import write_audio, write_corpus

pytestmark = pytest.mark.slow


def labels_in(folder):
    return {
        each.name: ([(*mark.times_s, mark.label) for mark in each.marks], each.timing.unlabelled)
        for each in read_corpus("timed", folder, "label")
    }


def submitted(*regions, decision=page.DONE):
    values = [("regions", {"start": a, "end": b, "labels": [label]}) for a, b, label in regions]
    values.append(("decision", {"choices": [decision]}))
    return [{"from_name": name, "value": value} for name, value in values]


def test_an_annotator_labels_two_recordings_in_chromium_and_they_build(tmp_path, desk):
    folder = tmp_path / "recordings"
    write_audio(folder / "a.wav", 30, 8000)
    write_corpus(folder, {"b": [(3, 6, "dog")]}, 30, rate_hz=8000)
    (queue,) = earmark.push_review(folder, queue="label", labels=["$bell <b>"]).queues

    tab = desk.open(queue, clips=1)
    desk.await_parts(0)
    tab.get_by_text("＄bell <b>").wait_for()
    for key, shares in (("2", (0.1, 0.2)), ("1", (0.5, 0.6)), ("2", (0.8, 0.9))):
        tab.keyboard.press(key)
        desk.drag(*shares)
    tab.reload()  # The regions are kept as a draft.
    desk.loaded(clips=1)
    desk.await_parts(3)
    tab.keyboard.press("d")
    desk.submit("label")
    tab.get_by_text("b.wav").wait_for()
    desk.loaded(clips=1)
    desk.await_parts(1)
    tab.keyboard.press("1")
    desk.drag(0.4, 0.7)
    tab.keyboard.press("d")
    desk.submit("label-correct")

    assert len(earmark.pull_review(folder).label_files) == 2
    found = labels_in(folder)
    rounded = {
        name: [(round(a), round(b), n) for a, b, n in own] for name, (own, _) in found.items()
    }
    assert rounded == {
        "a.wav": [(3, 6, "dog"), (15, 18, "$bell <b>"), (24, 27, "dog")],
        "b.wav": [(3, 6, "dog"), (12, 21, "$bell <b>")],
    }
    assert found["b.wav"][0][0] == (3, 6, "dog")
    task = {"path": "recordings", "answers": "open"}
    benchmark = build(write_manifest(tmp_path, {"longest": task}, "timeline"))
    assert {item.group: item.answer for item in benchmark} == {"a.wav": "dog", "b.wav": "$bell <b>"}
    assert earmark.push_review(benchmark.root, queue="label").queues == ()


def test_parts_updates_and_edits_on_disk_lose_nothing(tmp_path, server, annotators, cli):
    folder, (anna, bob, _) = tmp_path / "recordings", annotators
    write_audio(folder / "long.wav", 400)
    assert cli("review", "push", folder, "--queue", "label").status == 2
    (queue,) = earmark.push_review(folder, queue="label", labels=["dog"]).queues
    assert (queue.created, earmark.push_review(folder).created) == (2, 0)

    first = anna.next_task(queue)
    annotation = anna.annotate(first["id"], submitted((1, 2, "dog"), (5, 6, "dog")))
    second = anna.next_task(queue)
    anna.annotate(second["id"], submitted(decision=LEAVE))
    assert earmark.push_review(folder).created == 1
    assert anna.next_task(queue) is None
    assert labels_in(folder) == {"long.wav": ([(1, 2, "dog"), (5, 6, "dog")], ((200, 400),))}

    with (folder / "long.wav.reviewed.tsv").open("a") as file:
        file.write("50\t51\tdog\n")
    anna.update(annotation, submitted((1, 2, "dog"), (7, 8, "dog")))
    bob.annotate(bob.next_task(queue)["id"], submitted((1, 2, "wolf")))
    assert "one of the offered labels" in earmark.push_review(folder).pulled.notes[0]
    bob.annotate(bob.next_task(queue)["id"], submitted((1, 2, "dog"), (9, 10, "?")))
    assert "2 of 2 parts" in cli("review", "pull", folder).out
    times_s = [(1, 2), (7, 8), (50, 51), (201, 202)]
    assert labels_in(folder) == {"long.wav": ([(*t, "dog") for t in times_s], ((209, 210),))}
    assert earmark.pull_review(folder).label_files == ()


def test_a_task_is_replaced_when_its_labels_change_and_silence_is_an_answer(
    tmp_path, server, annotators
):
    folder = write_corpus(
        tmp_path / "talks", {"a": [(1, 2, "anna")], "b": [(5, 99, "bob")]}, 9, "rttm"
    )
    pushed = earmark.push_review(folder, queue="label")
    assert "b.wav: the label 'bob' ends at 99 s" in pushed.mislabelled[0]
    write_corpus(folder, {"a": [(3, 4, "anna")], "b": [(5, 6, "bob")]}, 9, "rttm")
    pushed = earmark.push_review(folder)
    assert (pushed.withdrawn, pushed.created) == (1, 2)
    for regions in ([(3, 4, "anna"), (6, 7, "Speaker 2")], []):
        task = annotators[0].next_task(pushed.queues[0])
        annotators[0].annotate(task["id"], submitted(*regions))
    earmark.pull_review(folder)
    a, b = read_corpus("timed", folder, "label")
    assert [(mark.label, mark.is_speaker) for mark in a.marks] == [("anna", 1), ("Speaker 2", 1)]
    assert (b.marks, b.fault) == ((), None)


def test_the_manual(follow, tmp_path, server):
    write_audio(tmp_path / "recordings" / "talk.wav", 9)
    assert "0 of 1 part" in follow("docs/maintainer/timed-labels.md").of("status")
