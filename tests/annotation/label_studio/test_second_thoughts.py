"""Updates, faulty pages and edited sheets, through `push` and `pull` against the stand-in."""

import json

import pytest

import earmark
from earmark.annotation.queues.markup import LEAVE
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api.reviewing import pull_review, push_review, review_status, watch_review
from earmark.core.storage.jsonl import write_records
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet
from tests.support.corpora import build, label_manifest
from tests.support.review import (
    collected_row,
    correction,
    offered_to,
    pulled,
    question,
    result,
    set_policy,
    take,
    write_benchmark,
)


@pytest.fixture
def bench(tmp_path):
    return write_benchmark(tmp_path / "bench", [question()], "mmar")


@pytest.mark.parametrize(
    ("update", "state", "fields"),
    [
        ({"question": "What tolls?"}, "pending", {"question": "What tolls?"}),
        ({"thinking": "Long."}, "pending", {"thinking": "Long."}),
        ({}, "pending", {}),
        ({"decision": "Beyond repair"}, "rejected", {}),
    ],
)
def test_an_update_replaces_ones_own_correction(fake, bench, update, state, fields):
    a, _ = fake.team(2)
    given = take(a, bench, correction(question="What tols?"))["annotation"]
    push_review(bench)
    before = ReviewFolder(bench).corrections.path.read_bytes()
    a.update(given, correction(**update))
    for _ in range(2):
        found, item = pulled(bench)
        assert (found, item.replace(corrections=None)) == (state, question(**fields))
    assert ReviewFolder(bench).corrections.path.read_bytes().startswith(before)
    assert review_status(bench).notes == ()


def test_an_update_and_a_revision_in_one_pull_are_both_applied(fake, bench):
    a, b = fake.team(2)
    given = take(a, bench, correction(question="What tols?"))["annotation"]
    take(b, bench, result(decision="Reject", reasons=["Other"]))
    take(a, bench, correction(question="What tols?", answer="A gong"))
    a.update(given, correction(question="What tolls?"))
    item = pulled(bench)[1]
    assert (item.question, item.answer) == ("What tolls?", "A gong")


def test_an_update_keeps_a_colleagues_later_correction(fake, bench):
    a, b = fake.team(2)
    set_policy(bench, independent=False)
    given = take(a, bench, correction(question="What tols?"))["annotation"]
    take(b, bench, result(decision="Reject", reasons=["Other"]))
    take(b, bench, correction(question="What tols?", answer="A gong"))
    pull_review(bench)
    a.update(given, correction(question="What tolls?", answer="A chime"))
    assert "was not applied" in pull_review(bench).notes[0]
    item = pulled(bench)[1]
    assert (item.question, item.answer) == ("What tolls?", "A gong")


def test_a_faulty_update_goes_back_to_its_author(fake, bench):
    a, b = fake.team(2)
    given = take(a, bench, correction(question="What tols?"))["annotation"]
    push_review(bench)
    a.update(given, correction(question="What tolls?", wrong="A gong\nA gong"))
    returned = take(a, bench, correction(question="What tolls?", wrong="A gong"))
    assert "'A gong' is there twice" in returned["data"]["context"][0]["text"]
    item = pulled(bench)[1]
    assert (item.question, item.choices) == ("What tolls?", ("A gong", "A bell"))
    assert offered_to([a, b], bench) == [b]


@pytest.mark.parametrize("is_pulled_first", [False, True])
def test_the_skip_button_of_an_older_project_cancels_nothing(fake, bench, is_pulled_first):
    (a,) = fake.team(1)
    given = take(a, bench, page := correction(question="What tolls?"))["annotation"]
    if is_pulled_first:
        pull_review(bench)
    a.update(given, page, was_cancelled=True)
    assert pulled(bench)[1].question == "What tolls?"
    assert [group.stage for group in push_review(bench).waiting] == ["inspection"]


def test_the_maintainers_edits_of_a_collected_sheet_survive(fake, tmp_path):
    (a,), bench = fake.team(1), tmp_path / "new"
    push_review(bench, queue="collect-mmar", count=4)
    given = [take(a, bench, collected_row(question=f"={n}?"))["annotation"] for n in range(3)]
    (sheet,) = pull_review(bench).sheets
    edited, _deleted, kept = ({c: row[c] for c in row.raw} for row in read_table(sheet, []).rows)
    write_sheet(sheet, [edited | {"rationale": "Mine.", "remark": "Checked."}, kept])

    a.update(given[0], collected_row(question="Updated?", rationale="Theirs."))
    a.update(given[1], collected_row(question="Deleted?"))
    take(a, bench, collected_row(question="New?"))
    pull_review(bench)
    assert [(r["question"], r["rationale"], r["remark"]) for r in read_table(sheet, []).rows] == [
        ("Updated?", "Mine.", "Checked."),
        ("=2?", "Low.", ""),
        ("New?", "Low.", ""),
    ]


def test_a_damaged_sheet_is_left_alone_until_it_is_corrected(fake, tmp_path):
    (a,), bench = fake.team(1), tmp_path / "new"
    push_review(bench, queue="collect-mmar", count=2)
    take(a, bench, collected_row())
    (sheet,) = pull_review(bench).sheets
    whole = sheet.read_bytes()
    sheet.write_text("no header")
    take(a, bench, collected_row())
    assert "new rows wait" in pull_review(bench).notes[0]
    assert sheet.read_text() == "no header"
    sheet.write_bytes(whole)
    assert len(read_table(pull_review(bench).sheets[0], []).rows) == 2


def test_a_watch_pushes_after_each_change_and_outlives_a_mistake(fake, bench):
    (a,) = fake.team(1)
    watch = watch_review(bench, interval_s=0)

    def settled():
        """The pushes and errors until nothing changes any more."""
        return list(iter(watch.__next__, None))

    (queue,) = settled()[0].queues
    a.annotate(a.next_task(queue)["id"], correction(question="What tolls?"))
    assert settled()[0].pulled.corrected_items == 1
    set_policy(bench, taem=1)
    assert isinstance(next(watch), earmark.InputError)
    set_policy(bench, team=1)
    assert settled()[0].waiting[0].people == (a.email,)


def test_a_blind_answer_whose_first_version_is_lost_does_not_count(fake, tmp_path):
    (a, b), bench = fake.team(2), write_benchmark(tmp_path / "bench", [question()])
    given = take(a, bench, result(decision="A"))["annotation"]
    for _ in range(2):
        a.update(given, result(decision="B"))
        assert "changed before the first was pulled" in pull_review(bench).new[0].problem
    assert offered_to([a, b], bench) == [b]
    take(b, bench, result(decision=LEAVE))
    take(a, bench, result(decision="B"))
    assert pulled(bench)[0] == "approved"
    assert review_status(bench).baseline is None


def test_an_overwritten_page_of_an_earlier_release_is_not_sent_back(fake, bench):
    a, _ = fake.team(2)
    a.update(take(a, bench, correction())["annotation"], correction(), updated_by=3)
    (verdict,) = pull_review(bench).new
    write_records(ReviewFolder(bench).verdicts.path, [verdict.replace(mishap=None)])
    header = json.loads((bench / "benchmark.json").read_text())
    (bench / "benchmark.json").write_text(json.dumps(header | {"format_version": 3}))
    (bench / "definition.jsonl").unlink()
    push_review(bench)
    assert ReviewFolder(bench).verdicts.read() == [verdict]
    assert "predictions" not in fake.stored[max(fake.stored)]


def test_a_withdrawn_recording_leaves_the_servers_folder(fake, tmp_path):
    built = build(label_manifest(tmp_path))
    push_review(built.root)
    before = set(fake.audio_root.glob("*/*"))
    clip = built.items[0].audio[0]
    (link,) = (path for path in before if path.samefile(built.audio_path(clip)))
    earmark.withdraw_recording(built.root, clip.sources[0])
    push_review(built.root)
    assert link not in list(link.parent.iterdir())
    assert len(list(link.parent.iterdir())) == len(earmark.open_benchmark(built.root))
