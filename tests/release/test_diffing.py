import json

import pytest

import earmark
from earmark.api.releasing import diff_benchmarks
from tests.support.corpora import build, write_manifest, write_noise
from tests.support.mmar import published_row, real_metadata, real_rows
from tests.support.releases import released, rewritten


def revised(items):
    """The first option becomes a key; a question, a clip and a tag change; one goes, one comes."""
    rekeyed = next(item for item in items if item.answer != item.choices[0])
    reworded, recut, retagged, removed, *rest = (item for item in items if item is not rekeyed)
    return [
        rekeyed.replace(answer=rekeyed.choices[0]),
        reworded.replace(question="Where?"),
        recut.replace(audio=removed.audio),
        retagged.replace(tags={"scene": "other"}),
        rest[0].replace(id="new"),
        *rest,
    ]


def write_rows(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def test_a_release_and_its_revised_benchmark(bench, release, cli):
    assert diff_benchmarks(release, bench).unchanged == len(bench.items)
    new = rewritten(bench.root, revised)
    found = json.loads(cli("diff", release, new.root, "--json").out)
    assert found["added"] == ["new"]
    assert set(found["removed"]) == {i.id for i in bench.items} - {i.id for i in new.items}
    fields = ["answer", "question", "audio", "tags"]
    assert found["changed"] == [
        {"id": item.id, "fields": [field]} for item, field in zip(new.items, fields, strict=False)
    ]


@pytest.mark.slow
def test_saved_runs_are_scored_again_and_told_what_to_ask(bench, release, tmp_path, cli):
    run = earmark.evaluate_model(release, "first", tmp_path / "run")
    new = rewritten(bench.root, revised)
    (change,) = diff_benchmarks(release, new, runs=[run.path]).runs
    assert change.ask_again == (new.items[1].id, new.items[2].id, "new")
    kept = [item for item in new.items if item.id not in change.ask_again]
    right = sum(item.answer == item.choices[0] for item in kept)
    score = next(s for s in change.scores if (s.name, s.scorer) == ("accuracy", "strict"))
    assert score.before == run.scores.metric("accuracy").value
    assert (score.kept_before, score.kept_after) == pytest.approx(
        ((right - 1) / len(kept), right / len(kept))
    )
    printed = cli("diff", release, new.root, "--run", run.path).out
    assert f"{100 / len(kept):+.1f}" in printed
    assert "To ask again (3)" in printed
    other = write_rows(tmp_path / "other.jsonl", [published_row()])
    assert "no reply to the first benchmark" in cli("diff", other, other, "--run", run.path).err


def test_published_files_with_and_without_their_audio(tmp_path):
    rows = [published_row(id_) for id_ in "abc"]
    old = write_rows(tmp_path / "old/meta.jsonl", rows)
    changed = [dict(reversed(rows[0].items())), rows[1] | {"level": 2}, rows[2], rows[2]]
    new = write_rows(tmp_path / "new/meta.jsonl", changed)
    found = diff_benchmarks(old, new)
    assert [(change.id, change.fields) for change in found.changed] == [("b", ("published",))]
    assert found.added == ("c (2)",)
    assert "The audio of 3 items was compared by file name alone." in found.notes
    write_noise(old.parent / "audio/a.wav")
    imported = earmark.import_benchmark(old, tmp_path / "imported")
    assert diff_benchmarks(old, imported).unchanged == 3
    write_noise(new.parent / "audio/a.wav", 2)
    assert diff_benchmarks(imported, new).changed[0].fields == ("audio",)


@pytest.mark.slow
def test_mmars_two_releases_differ_in_their_reasoning_alone(tmp_path):
    reasoning = ("thinking", "cue", "rubric")
    first = tmp_path / "MMAR-meta.json"
    first.write_text(json.dumps([{k: r[k] for k in r if k not in reasoning} for r in real_rows()]))
    found = diff_benchmarks(first, real_metadata())
    assert (found.added, found.removed, len(found.changed)) == ((), (), 1000)
    assert {name for c in found.changed for name in c.fields} == {"thinking", "cue", "rubrics"}


@pytest.mark.slow
def test_an_edit_whose_rubrics_changed_is_judged_again_but_not_asked(tmp_path):
    bench = build(write_manifest(tmp_path, {"procedural": {"items": 2, "duration_s": 6}}, "mmae"))
    old = released(bench, tmp_path / "old")
    run = earmark.evaluate_model(old, "identity", tmp_path / "run", judge="signal")
    new = rewritten(bench.root, lambda i: [i[0].replace(rubrics=i[0].rubrics[1:]), i[1]])
    (change,) = diff_benchmarks(old, new, runs=[run.path]).runs
    assert (change.ask_again, change.judge_again, change.kept) == ((), (new.items[0].id,), 1)
    before = {score.name: score.before for score in change.scores}
    assert before == {name: run.scores.metric(name).value for name in ("ifr", "cr", "emr")}
