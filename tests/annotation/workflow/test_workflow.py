"""The policies, replayed over scripted verdicts without a server."""

import json
from pathlib import Path

import pytest

import earmark
from earmark.annotation.label_studio.task_selection import PushSelection, TaskSelector
from earmark.annotation.verdicts.agreement import krippendorff_alpha
from earmark.annotation.verdicts.verdict import Step, Verdict
from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.annotation.workflow.policies import policy_of
from earmark.annotation.workflow.standings import item_states
from earmark.api.reviewing import review_baseline, review_status
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.selection import sampled
from earmark.benchmark.stored.header import Header
from earmark.builders.manifest import read_manifest
from tests.support.corpora import build, write_manifest
from tests.support.review import editing_request, question, write_benchmark


class Script:
    """One item's review. Each verdict goes to the step that the item needs next."""

    def __init__(self, builder, item=None, **review):
        self.item, self.log = item or question(), []
        self.header = Header(name="trial", manifest={"builder": builder, "review": review})
        self.policy = policy_of(Benchmark(Path("nowhere"), self.header, ()))

    @property
    def item_state(self):
        benchmark = Benchmark(Path("nowhere"), self.header, (self.item,))
        return item_states(benchmark, self.policy, VerdictLog(self.log))[self.item.id]

    @property
    def place(self):
        item_state = self.item_state
        return (
            (item_state.stage, item_state.need.step.queue) if item_state.need else item_state.state
        )

    def extra(self, queue):
        return Step(stage=f"extra-{queue}", queue=queue, item=self.item.id, digest=self.item.digest)

    def say(self, annotator, decision, step=None, **fields):
        step = step or self.item_state.need.step
        self.log.append(verdict := scripted(len(self.log), step, annotator, decision, **fields))
        if verdict.edit:
            made = Decisions([self.item]).about(self.item, id=verdict.id, edit=verdict.edit)
            (self.item,) = Decisions([self.item], [made]).corrected
        return self.place


def scripted(number, step, annotator, decision, **fields):
    names = {"id": f"v{number}", "annotation": f"a{number}", "created_at": f"{number:04}"}
    return Verdict(
        **names | fields,
        step=step,
        annotator=annotator,
        decision=decision,
        server="",
        scripted=True,
    )


def test_mmar_loops_until_another_person_approves():
    script = Script("mmar")
    assert script.place == ("correction", "correct")
    assert script.say("a", "edited", edit=Edit(question="What tolls?")) == ("inspection", "verify")
    assert script.say("a", "approved") == ("inspection", "verify")
    assert len(script.item_state.ineligible) == 1
    assert script.say("b", "rejected") == ("revision", "correct")
    assert script.say("a", "approved") == ("inspection", "verify")
    assert script.say("b", "rejected") == ("revision", "correct")
    assert script.say("a", "edited", edit=Edit(question="What sounds?")) == ("inspection", "verify")
    assert script.say("b", "approved") == "approved"
    script.item = script.item.replace(answer="A glass", corrections=None)
    assert script.place == ("correction", "correct")


def test_a_correction_that_is_undone_does_not_loop():
    script = Script("mmar")
    script.say("a", "approved")
    for wording in ("What tolls?", question().question):
        script.say("b", "rejected")
        assert script.say("a", "edited", edit=Edit(question=wording)) == ("inspection", "verify")
    assert script.say("b", "approved") == "approved"


def test_one_person_may_do_it_all_if_the_policy_says_so():
    script = Script("mmar", independent=False)
    script.say("a", "approved")
    assert script.say("a", "approved") == "approved"


@pytest.mark.parametrize(
    ("ruling", "place"),
    [
        ("approved", "approved"),
        ("dropped", "rejected"),
        ("broken", "rejected"),
        ("revise", ("revision", "rubrics")),
    ],
)
def test_an_endless_loop_goes_to_adjudication(ruling, place):
    script = Script("mmae", editing_request(), most_revisions=1)
    assert script.place == ("rubrics", "rubrics")
    for annotator, decision in [("a", "approved"), ("b", "rejected"), ("a", "approved")]:
        script.say(annotator, decision)
    assert script.say("b", "rejected") == ("adjudication", "adjudicate")
    assert script.say("c", ruling) == place


@pytest.mark.parametrize(
    ("marks", "place"),
    [
        ([True, True], ("spot-check", "verify")),
        ([True, False], ("experts", "answer")),
        ([True, False, True], ("spot-check", "verify")),
        ([False, True, False, True], "rejected"),
    ],
)
def test_starbench_keeps_what_two_of_three_experts_get_right(marks, place):
    script = Script("starbench", question(task="spatial"))
    assert script.say("a", "answered", is_right=True) == ("experts", "answer")
    need = script.item_state.need
    assert (need.people, need.barred) == (3, {"a"})
    for number, mark in enumerate(marks):
        script.say(f"expert{number}", "answered", need.step, is_right=mark)
    assert script.place == place


def test_broken_audio_is_adjudicated_since_no_edit_fixes_it():
    assert Script("mmar").say("a", "broken") == ("adjudication", "adjudicate")
    assert Script("mmar").say("a", "dropped") == "rejected"


def test_a_transcript_is_verified_and_not_typed_out():
    script = Script("audiomarathon", question(choices=(), answer="HELLO"))
    assert script.place == ("verification", "verify")


def test_work_beside_the_policy_can_reopen_and_overrule():
    script = Script("audiomarathon")
    assert script.say("a", "answered", is_right=True) == "approved"
    assert script.say("b", "answered", script.extra("answer"), is_right=False) == "approved"
    assert script.say("c", "rejected", script.extra("verify")) == ("adjudication", "adjudicate")
    assert script.say("d", "dropped") == "rejected"
    assert script.say("e", "approved", script.extra("adjudicate")) == "approved"


def test_a_sample_covers_every_task_and_grows_without_reshuffling():
    items = [question(f"q{n}", task="rare" if n < 2 else "common") for n in range(32)]
    small, large = (sampled(items, share, "review") for share in (0.1, 0.5))
    assert sorted(item.task for item in small) == ["common"] * 3 + ["rare"]
    assert {item.id for item in small} < {item.id for item in large}


def test_alpha_is_that_of_krippendorffs_worked_example():
    # "Computing Krippendorff's Alpha-Reliability" (2011): four coders, with values missing.
    coders = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[value for value in unit if value != "."] for unit in zip(*coders, strict=True)]
    assert krippendorff_alpha(units) == pytest.approx(0.743, abs=0.0005)
    assert krippendorff_alpha([["a", "a"], ["b"]]) is None


def log_answers(bench, answers):
    """`answers` holds (item, annotator, the option chosen)."""
    folder = ReviewFolder(bench)
    folder.start()
    for number, (item, annotator, answer) in enumerate(answers):
        step = Step(stage="verification", queue="answer", item=item.id, digest=item.digest)
        fields = {"answer": answer, "position": item.choices.index(answer), "seconds": number + 1}
        fields["is_right"] = answer == item.answer
        folder.verdicts.append(scripted(number, step, annotator, "answered", **fields))


def test_status_and_the_baseline_run(tmp_path, cli):
    first, second, *_ = items = [question(f"q{n}") for n in range(3)]
    policy = {"stages": [{"name": "verification", "people": 2}]}
    bench = write_benchmark(tmp_path / "bench", items, "audiomarathon", policy)
    answers = [(first, "ann", "A bell"), (first, "bo", "A bell")]
    log_answers(bench, [*answers, (second, "ann", "A glass"), (second, "bo", "A phone")])

    printed = cli("review", "status", bench, "--baseline", tmp_path / "run").out
    assert "1 approved, 2 pending. The policy is not met yet." in printed
    assert "alpha 0.40 on 2" in printed
    assert "Scripted baseline: 50.0 % right" in printed
    assert "human" not in printed.lower()
    run = earmark.open_run(tmp_path / "run")
    assert (run.header.model, run.is_complete) == ("scripted", True)
    assert (run.scores.metric("accuracy").value, run.scores.metric("accuracy").n) == (0.5, 2)

    dumped = cli("review", "status", bench, "--json").out
    assert '"ann"' not in dumped
    assert [(a["accuracy"], a["median_s"]) for a in json.loads(dumped)["annotators"]] == [
        (0.5, 2),
        (0.5, 3),
    ]
    assert review_status(bench).pseudonyms == {"ann": "annotator-01", "bo": "annotator-02"}


@pytest.mark.slow
def test_a_baseline_answer_holds_for_every_rotation(tmp_path):
    tasks = {"temporal": {"simulated": 2}, "spatial": {"simulated": 2}}
    benchmark = build(write_manifest(tmp_path, tasks, "starbench"))
    answers = [
        (item, "ann", item.answer if n % 2 else next(c for c in item.choices if c != item.answer))
        for n, item in enumerate(benchmark.items)
    ]
    log_answers(benchmark.root, answers)
    run = review_baseline(benchmark, tmp_path / "run")
    assert run.is_complete
    right = {item.id for item, _, answer in answers if answer == item.answer}
    for line in run.replies():
        assert line.outcome == ("correct" if line.id in right else "wrong")
        assert line.official_score in (None, line.score)


def test_a_finding_reopens_an_approved_item_but_a_note_does_not(tmp_path):
    items = [question("q1"), question("q2")]
    benchmark = earmark.open_benchmark(write_benchmark(tmp_path / "bench", items))
    log_answers(benchmark.root, [(item, "ann", item.answer) for item in items])
    findings = [
        {"check": "c", "severity": severity, "items": [id_], "message": "m"}
        for id_, severity in (("q1", "warning"), ("q2", "note"))
    ]
    (report := tmp_path / "qa.json").write_text(json.dumps({"findings": findings}))
    verdict_log = VerdictLog(ReviewFolder(benchmark.root).verdicts.read())
    selector = TaskSelector(benchmark, PushSelection(flagged=report))
    (order,) = selector.wanted(
        items, item_states(benchmark, policy_of(benchmark), verdict_log), verdict_log
    )
    assert (order.item.id, order.need.step.queue) == ("q1", "verify")


def test_a_stage_for_a_mistyped_task_is_refused(tmp_path, cli):
    policy = {"stages": [{"name": "check", "tasks": ["clip"]}]}
    bench = write_benchmark(tmp_path / "bench", [question()], "mmar", policy)
    assert "Did you mean 'clips'?" in cli("review", "status", bench).err


@pytest.mark.slow
def test_a_correction_outlives_another_import(tmp_path):
    tags = {"modality": "sound", "category": "Signal Layer", "sub-category": "Anomaly Detection"}
    source = write_benchmark(tmp_path / "source", [question(tags=tags)])
    published, bench = (
        earmark.export_benchmark(source, "mmar", tmp_path / "out"),
        tmp_path / "bench",
    )
    (item,) = earmark.import_benchmark(published.path, bench).items
    (folder := ReviewFolder(bench)).start()
    edit = Edit(answer="A glass")
    folder.corrections.append(Decisions([item]).about(item, id="v", edit=edit))
    assert earmark.import_benchmark(published.path, bench).items[0].answer == "A glass"
    earmark.export_benchmark(bench, "mmar", tmp_path / "again")
    assert earmark.open_benchmark(tmp_path / "again").items[0].answer == "A glass"


def test_a_faulty_policy_is_pointed_at(tmp_path):
    stages = [{"name": "a"}, {"name": "b", "people": 2, "passes": 3}, {"name": "c", "queu": "x"}]
    manifest = write_manifest(tmp_path, {"perception": {}}, "starbench", review={"stages": stages})
    with pytest.raises(earmark.InputError) as raised:
        read_manifest(manifest)
    assert "line 7: review.stages.1: passes is 3, but people is only 2" in str(raised.value)
    assert "line 11: review.stages.2.queu: unknown setting 'queu'. Did you mean" in str(
        raised.value
    )
