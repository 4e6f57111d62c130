"""Team sizes, who is offered what, and blindness, through `push` against the stand-in server."""

import json
from datetime import timedelta

import pytest

import earmark
from earmark.annotation.queues.markup import LEAVE
from earmark.annotation.workflow.team_process import Process
from earmark.api.reviewing import push_review, review_status
from earmark.benchmark.decisions.counting import counted_items
from earmark.benchmark.settings.policy import Policy, Stage
from earmark.suites.starbench.review import STAGES
from tests.support.review import (
    DONE,
    correction,
    offered_to,
    question,
    result,
    set_policy,
    take,
    write_benchmark,
)


@pytest.fixture
def mmar(tmp_path):
    return write_benchmark(tmp_path / "bench", [question()], "mmar")


@pytest.fixture
def starbench(tmp_path):
    return write_benchmark(tmp_path / "bench", [question(task="spatial")], "starbench")


@pytest.mark.parametrize(
    ("team", "panel", "independence"),
    [
        (None, (3, 2), "required"),
        (20, (3, 2), "required"),
        (6, (3, 2), "required"),
        (4, (3, 2), "preferred"),
        (3, (2, 2), "preferred"),
        (2, (1, 1), "preferred"),
        (1, (1, 1), "none"),
    ],
)
def test_starbenchs_process_for_each_team(team, panel, independence):
    process = Process(Policy(stages=STAGES, team=team))
    assert (process.panel(STAGES[-1]), process.independence) == (panel, independence)
    assert bool(list(process.departures(STAGES))) == (independence != "required")


def test_stages_for_different_tasks_share_their_people():
    stages = [Stage(name=task, people=2, tasks=(task,)) for task in ("one", "other")]
    assert Process(Policy(stages=stages)).people_needed == 3


def test_the_status_says_how_the_process_departs_from_the_papers(starbench):
    set_policy(starbench, team=2)
    assert review_status(starbench).departures[:2] == (
        "The team has 2 people, but the full process needs 6.",
        "In the stage 'experts', 1 of 1 must pass an item, instead of 2 of 3.",
    )


@pytest.mark.parametrize("idle_accounts", [0, 1])
def test_the_inspector_is_not_offered_the_revision(fake, mmar, idle_accounts):
    a, b, *_ = fake.team(2 + idle_accounts)
    take(a, mmar, correction())
    take(b, mmar, result(decision="Reject", reasons=["Other"]))
    assert offered_to([a, b], mmar) == [a]
    take(a, mmar, correction(question="What tolls?"))
    assert offered_to([a, b], mmar) == [b]
    take(b, mmar, result(decision="Approve"))
    assert push_review(mmar).waiting == ()


@pytest.mark.parametrize("policy", [{"independent": False}, {"team": 1}])
def test_a_changed_policy_takes_effect_at_the_next_push(fake, mmar, cli, policy):
    (a,) = fake.team(1)
    take(a, mmar, correction())
    for command in ("push", "status"):
        said = cli("review", command, mmar).out
        assert "inspection: nobody can do 1 item, such as q1" in said
        assert "`team: 1` under `review:` in the manifest" in said
    set_policy(mmar, **policy)
    assert f"inspection: 1 item can be done by {a.email}." in cli("review", "push", mmar).out
    assert a.email not in cli("review", "status", mmar, "--json").out
    take(a, mmar, result(decision="Approve"))
    assert push_review(mmar).waiting == ()


def test_too_few_experts_are_told_which_setting_helps(fake, starbench):
    (a,) = fake.team(1)
    set_policy(starbench, independent=False)
    for _ in ("cross-check", "experts"):
        take(a, starbench, result(decision="B"))
    assert f"`team: 1` in {starbench}/review.yaml" in push_review(starbench).waiting[0].obstacle
    set_policy(starbench, team=1)
    take(a, starbench, result(decision="Approve"))
    assert push_review(starbench).waiting == ()


def test_a_smaller_team_keeps_what_a_full_panel_decided(fake, starbench):
    for person, decision in zip(fake.team(5), ["B", "A", "B", "B", "Approve"], strict=True):
        take(person, starbench, result(decision=decision))
    push_review(starbench)
    set_policy(starbench, team=1)
    assert review_status(starbench).states == {"q1": "approved"}


def test_a_stage_for_somebody_without_an_account_says_so(fake, mmar):
    fake.team(2)
    set_policy(mmar, stages=[{"name": "check", "by": ["absent@earmark.invalid"]}])
    assert "one of them has no account" in push_review(mmar).waiting[0].obstacle


def test_a_newcomer_is_not_offered_a_stage_that_names_others(fake, mmar):
    (a,) = fake.team(1)
    set_policy(mmar, stages=[{"name": "check", "by": [a.email]}])
    push_review(mmar)
    assert offered_to([a, *fake.team(1)], mmar) == [a]


def test_an_item_that_everybody_left_comes_back(fake, mmar):
    a, b = team = fake.team(2)
    take(a, mmar, correction(decision=LEAVE, question="Half a thou"))
    assert offered_to(team, mmar) == [b]
    assert take(b, mmar, correction(decision=LEAVE))["data"]["context"][0]["text"] == "Half a thou"
    assert offered_to(team, mmar) == [a, b]


@pytest.mark.parametrize("page", [correction(decision=LEAVE), correction(wrong="A bell")])
def test_nobody_can_hold_up_an_item_for_more_than_a_day(fake, mmar, page):
    team = fake.team(2)
    fake.now -= timedelta(hours=25)
    take(team[0], mmar, page)
    assert offered_to(team, mmar) == team


def test_a_blind_stage_has_no_answer_beside_it(fake, starbench, tasks_of):
    a, b, c, d, *_ = team = fake.team(6)
    take(a, starbench, result(decision="A"))
    take(b, starbench, result(decision="Keep"))
    summary = push_review(starbench)
    assert [step.stage for _, step in tasks_of(starbench)] == ["experts"]
    assert "✔" not in json.dumps(
        [task["data"] for task in fake.stored.values()], ensure_ascii=False
    )
    assert offered_to(team, starbench) == team[2:]
    assert push_review(starbench).pulled.notes == summary.pulled.notes == ()
    for expert in (c, d):
        take(expert, starbench, result(decision="B"))
    push_review(starbench)
    assert [step.stage for _, step in tasks_of(starbench)] == ["spot-check"]


def test_leaving_a_page_that_shows_the_answer_ends_ones_blindness(fake, starbench):
    a, b, c, *others = team = fake.team(8)
    take(a, starbench, result(decision="A"))
    take(b, starbench, result(decision=LEAVE))
    take(c, starbench, result(decision="Keep"))
    assert offered_to(team, starbench) == others


def test_a_baseline_goes_first_and_the_policy_comes_back(fake, mmar, tasks_of):
    a, b = fake.team(2)
    push_review(mmar)
    push_review(mmar, queue="answer")
    assert "never on the server together" in push_review(mmar).notes[0]
    assert [step.queue for _, step in tasks_of(mmar)] == ["answer"]
    take(b, mmar, result(decision="B"))
    take(a, mmar, correction())
    take(b, mmar, result(decision="Approve"))
    push_review(mmar)
    assert (review_status(mmar).is_met, review_status(mmar).baseline.accuracy) == (True, 1)


def test_a_baseline_that_nobody_can_give_holds_up_nothing(fake, mmar):
    a, b = fake.team(2)
    take(a, mmar, correction())
    take(b, mmar, result(decision="Reject", reasons=["Other"]))
    push_review(mmar, queue="answer")
    assert offered_to([a, b], mmar) == [a]


def test_a_rejected_item_is_not_in_the_human_baseline(fake, tmp_path):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    (a,) = fake.team(1)
    for decision in ("B", "A", "Drop"):
        take(a, bench, result(decision=decision))
    push_review(bench)
    assert review_status(bench).baseline.items == 1
    assert len(earmark.review_baseline(bench, tmp_path / "run").replies()) == 1


def test_work_that_arrives_during_a_push_is_not_withdrawn(fake, mmar, monkeypatch):
    (a,) = fake.team(1)
    task, delete = a.next_task(push_review(mmar).queues[0]), fake.delete_tasks

    def submit_just_before(project, tasks):
        monkeypatch.setattr(fake, "delete_tasks", delete)
        a.annotate(task["id"], correction(decision=DONE, question="What tolls?"))
        return delete(project, tasks)

    monkeypatch.setattr(fake, "delete_tasks", submit_just_before)
    assert push_review(mmar, queue="answer").pulled.corrected_items == 1
    assert earmark.open_benchmark(mmar).items[0].question == "What tolls?"


def test_only_rejected_items_do_not_count(fake, tmp_path):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")], "mmar")
    whole = earmark.open_benchmark(bench)
    assert counted_items(whole) == (whole, [])
    push_review(bench, filters={"id": "q2"})
    fake.team(1)[0].annotate(min(fake.stored), correction(decision="Beyond repair"))
    push_review(bench)
    kept, notes = counted_items(earmark.open_benchmark(bench))
    assert (kept.items, notes) == (whole.items[:1], ["Left out 1 item that review rejected (q2)."])

    for run in (
        earmark.evaluate_model(bench, "first", tmp_path / "asked"),
        earmark.score_predictions(bench, {"q1": "A bell", "q2": "A bell"}, tmp_path / "scored"),
    ):
        assert (run.scores.metric("accuracy").n, notes[0] in run.header.notes) == (1, True)
    assert notes[0] in earmark.export_benchmark(bench, "mmar", tmp_path / "export").notes
    earmark.select_items(bench, tmp_path / "selection", ids=["q1", "q2"])
    earmark.release_benchmark(bench, "1", tmp_path / "release", force=True, jobs=1)
    for name in ("export", "selection", "release"):
        assert [item.id for item in earmark.open_benchmark(tmp_path / name).items] == ["q1"]
    assert not earmark.diff_benchmarks(tmp_path / "release", bench).added


def test_control_trials_are_not_a_models_errors(fake, tmp_path):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    (replies := tmp_path / "replies.csv").write_text("id,prediction\nq1,A phone\nq2,A bell\n")
    earmark.score_predictions(bench, replies, run := tmp_path / "run")
    wrong, right = map(json.loads, (run / "replies.jsonl").read_text().splitlines())
    in_silence = right | {"control": "silence", "outcome": wrong["outcome"], "score": 0}
    with (run / "replies.jsonl").open("a") as log:
        log.write(json.dumps(in_silence) + "\n")
    assert push_review(bench, queue="errors", run=run).created == 1
