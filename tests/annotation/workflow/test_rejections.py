"""A rejection is a decision in the log, and stays until somebody takes it back."""

import pytest

import earmark
from earmark.api.opening import open_counted
from tests.support.releases import released, rewritten
from tests.support.review import correction, question, set_policy, take, write_benchmark


@pytest.fixture
def bench(fake, tmp_path):
    """Review has rejected q1."""
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    set_policy(bench, stages=[{"name": "correction", "queue": "correct"}])
    earmark.push_review(bench, filters={"id": "q1"})
    fake.team(1)[0].annotate(min(fake.stored), correction(decision="Beyond repair"))
    earmark.pull_review(bench)
    return bench


def counted(benchmark):
    return [item.id for item in open_counted(benchmark)]


def test_the_log_alone_says_which_items_count(bench):
    (listed,) = earmark.list_corrections(bench)
    assert (listed.item, listed.change, listed.state) == ("q1", "rejection", "applied")
    (bench / "review/verdicts.jsonl").unlink()
    assert counted(bench) == ["q2"]


def test_a_fix_does_not_bring_the_item_back_but_undoing_the_rejection_does(bench, tmp_path):
    (rejection,) = earmark.list_corrections(bench)
    with pytest.raises(earmark.InputError, match="Correct it first"):
        earmark.undo_correction(bench, rejection.id)
    summary = earmark.fix_item(bench, "q1", {"question": "What tolls?"})
    assert "stays rejected" in summary.notes[-1]
    earmark.push_review(bench)
    earmark.export_benchmark(bench, "table", tmp_path / "export")
    assert counted(bench) == counted(tmp_path / "export/questions.json") == ["q2"]
    assert earmark.review_status(bench).states["q1"] == "rejected"

    earmark.undo_correction(bench, rejection.id)
    assert (counted(bench), earmark.review_status(bench).states["q1"]) == (["q1", "q2"], "pending")
    earmark.undo_correction(bench, summary.corrections[0].id)
    assert counted(bench) == ["q2"]


def test_it_outlives_a_new_id_a_new_wording_and_a_new_policy(bench, tmp_path):
    rewritten(bench, lambda items: [items[0].replace(id="renamed"), items[1]])
    rewritten(bench, lambda items: [item.replace(question="And this?") for item in items])
    (bench / "review.yaml").write_text("review: none\n")
    earmark.fix_item(bench, "q2", {"answer": "A phone"})
    assert counted(bench) == counted(released(bench, tmp_path / "v1")) == ["q2"]


def test_a_reworded_item_keeps_its_correction_and_is_reviewed_again(fake, bench):
    take(fake.team(1)[0], bench, correction(answer="A phone", wrong="A bell\nA glass"))
    earmark.pull_review(bench)
    assert earmark.review_status(bench).states["q2"] == "approved"
    sources = earmark.open_benchmark(bench).decisions.sources
    after = rewritten(bench, lambda _: [item.replace(question="And this?") for item in sources])
    assert (after[1].question, after[1].answer) == ("And this?", "A phone")
    assert earmark.review_status(bench).states["q2"] == "pending"


@pytest.mark.parametrize("queue", ["answer", "verify", "correct", "adjudicate"])
def test_only_an_extra_adjudication_reaches_a_rejected_item(bench, tasks_of, queue):
    earmark.push_review(bench, queue=queue)
    sent = {step.item for task, step in tasks_of(bench) if task.is_open}
    assert sent == ({"q1", "q2"} if queue == "adjudicate" else {"q2"})


def test_extra_work_ends_when_its_item_is_rejected(fake, bench, tasks_of):
    earmark.push_review(bench, queue="verify")
    earmark.push_review(bench)
    (task,) = (task for task, step in tasks_of(bench) if task.is_open and not step.is_extra)
    fake.team(1)[0].annotate(task.id, correction(decision="Beyond repair"))
    assert earmark.push_review(bench).withdrawn == 1
    assert [step for task, step in tasks_of(bench) if task.is_open] == []
