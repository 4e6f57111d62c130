import numpy as np
import pytest

import earmark
from tests.support.corpora import build, digests, write_manifest
from tests.support.manual import block_in
from tests.support.timed_labels import FORMATS, random_labels, write_corpus

LABELS = {f"r{number}": random_labels(number, 400) for number in range(6)}
TASK = {"path": "corpus", "max_s": 60}


@pytest.fixture
def manifest(tmp_path):
    write_corpus(tmp_path / "corpus", LABELS, 400)
    tasks = dict.fromkeys(("presence", "count", "when", "longest"), TASK)
    return write_manifest(
        tmp_path, tasks | {"span": TASK | {"type": "when", "answers": "open"}}, "timeline"
    )


def differing(before, after):
    old, new = digests(before), digests(after)
    items = [*before, *after]
    return {item.id: item for item in items if old.get(item.id) != new.get(item.id)}


def test_a_corrected_label_changes_only_the_items_of_its_recording(manifest):
    before = build(manifest)
    item = next(i for i in before if i.task == "count" and i.answer == "3")
    name, start_s = item.group.removesuffix(".wav"), item.details["start_s"]
    last = [event for event in item.timeline if event.is_evidence][-1]
    cut_s = start_s + next(e for e in item.timeline if e.is_evidence).end_s
    kept = [
        (a, b, label)
        for a, b, label in LABELS[name]
        if not (label == last.label and cut_s <= a < start_s + last.end_s)
    ]
    FORMATS["audacity"](manifest.parent / "corpus", {name: kept}, 400)
    after = build(manifest)
    changed = differing(before, after)
    assert {each.group for each in changed.values()} == {item.group}
    assert (changed[item.id].answer, changed[item.id].audio) == ("1", item.audio)
    assert len(changed) < sum(each.group == item.group for each in before) / 2
    manifest.touch()
    (manifest.parent / "corpus" / "README.txt").write_text("This makes every task plan again.")
    assert not differing(after, build(manifest))


def test_a_new_recording_or_a_new_name_changes_no_other_item(manifest):
    before, corpus = build(manifest), manifest.parent / "corpus"
    for suffix in (".wav", ".txt"):
        (corpus / f"r0{suffix}").rename(corpus / f"first{suffix}")
    write_corpus(corpus, {"new": random_labels(9, 400)}, 400)
    after = build(manifest)
    assert {item.digest for item in after if item.group != "new.wav"} == {i.digest for i in before}
    assert any(item.group == "new.wav" for item in after)


def test_splits_keep_a_recording_together(manifest):
    manifest.write_text(manifest.read_text() + "splits: {dev: 0.3, test: 0.7}\n")
    pairs = {(item.group, item.split) for item in build(manifest)}
    assert (len(pairs), {split for _, split in pairs}) == (6, {"dev", "test"})


@pytest.mark.slow
def test_the_controls_keep_or_silence_the_evidence_and_the_report_has_the_curves(manifest):
    benchmark, heard = build(manifest), []
    item = next(
        i for i in benchmark if i.task == "when" and sum(e.is_evidence for e in i.timeline) == 1
    )
    (event,) = [event for event in item.timeline if event.is_evidence]

    def listen(prompt):
        heard.append(prompt.audio[0].read()[0][:, 0])
        return "A"

    single = earmark.select_items(benchmark, manifest.parent / "one", ids=[item.id])
    earmark.evaluate_model(
        single, listen, manifest.parent / "a", controls="evidence_only,no_evidence"
    )
    only, without, whole = sorted(heard, key=np.count_nonzero)
    inside = slice(round(1000 * event.start_s), round(1000 * event.end_s))
    assert (only[inside] == whole[inside]).all()
    assert not without[inside].any()
    assert np.count_nonzero(only) <= inside.stop - inside.start + 200
    assert np.count_nonzero(without != whole) <= inside.stop - inside.start + 220

    run = earmark.evaluate_model(benchmark, "first", manifest.parent / "b")
    assert run.scores.metric("accuracy", task="when", length_s=30).chance == 0.25
    assert any(
        m.name == "iou" and m.slice.keys() == {"task", "depth_percent"} for m in run.scores.metrics
    )
    report = run.report_path.read_text(encoding="utf-8")
    assert report.count("Accuracy against position") == report.count("Score against length") > 0


@pytest.mark.slow
def test_a_longer_clip_moves_a_span_and_is_refused_where_the_options_name_times(manifest):
    chosen = earmark.select_items(build(manifest), manifest.parent / "few", limit=5)
    varied = earmark.vary_benchmark(chosen, manifest.parent / "varied", {"position": [1]})
    moved = {item.task: item for item in varied if "position" in item.tags}
    assert "when" not in moved
    assert "depth_percent" not in moved["span"].tags
    first = next(event for event in moved["span"].timeline if event.is_evidence)
    assert float(moved["span"].answer.partition("-")[0]) == pytest.approx(first.start_s)
    assert first.start_s >= 60


@pytest.mark.slow
def test_the_manual(follow, tmp_path):
    write_corpus(tmp_path / "recordings", dict(list(LABELS.items())[:3]), 400)
    (tmp_path / "street.yaml").write_text(block_in("docs/benchmarks/timeline.md", "yaml"))
    printed = follow("docs/benchmarks/timeline.md")
    assert "Candidates removed" in printed.of("build")
    assert "with its evidence silenced" in printed.of("eval")


@pytest.mark.slow
def test_a_card_shows_the_labels_and_plays_the_evidence_in_turn(manifest, page):
    benchmark = build(manifest)
    item = next(item for item in benchmark if item.task == "count" and item.answer == "2")
    single = earmark.select_items(benchmark, manifest.parent / "one", ids=[item.id])
    page.goto(earmark.browse_benchmark(single, manifest.parent / "page.html").as_uri())
    evidence = [event for event in item.timeline if event.is_evidence]
    page.get_by_text("Play the evidence").click()
    assert page.locator(".timeline button").count() == len(item.timeline)
    assert page.locator(".timeline .evidence").count() == len(evidence)
    assert set(page.locator(".timeline small").all_inner_texts()) == {
        e.label for e in item.timeline
    }
    audio = page.locator("audio")
    page.wait_for_function("() => !document.querySelector('audio').paused")
    audio.evaluate("(audio) => (audio.currentTime = audio.stopAtS - 0.05)")
    page.wait_for_function("() => !document.querySelector('audio').laterSpans.length")
    assert audio.evaluate("(audio) => audio.stopAtS") == pytest.approx(evidence[-1].end_s + 0.25)
