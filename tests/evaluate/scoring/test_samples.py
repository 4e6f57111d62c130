from statistics import stdev

import pytest

import earmark
from tests.support.cli import read_jsonl
from tests.support.listeners import evaluate
from tests.support.question_tables import hear_pitch
from tests.support.starbench import spatial_row, write_release


def test_the_mean_the_spread_and_the_vote(ask, tones, tmp_path):
    calls = []

    def model(prompt):
        """Right, then always low, then mute, then right."""
        calls.append(prompt.sample)
        return {1: "Low", 2: "Who knows?"}.get(prompt.sample) or hear_pitch(prompt)

    settings = {"revision": "1"}
    ask(model, settings=settings)
    run = ask(model, samples=4, settings=settings)
    accuracy = run.scores.metric("accuracy")
    assert (accuracy.samples, accuracy.value, accuracy.n) == ((1, 0.5, 0, 1), 0.625, 8)
    assert accuracy.spread == pytest.approx(stdev([1, 0.5, 0, 1]))
    assert run.scores.metric("accuracy", "majority").value == 1
    assert len(calls) == 32, "the first sample is not asked again"
    assert len(read_jsonl(run.path / "prompts.jsonl")) == 32
    assert "spread 47.9" in run.report_path.read_text()
    again = earmark.score_predictions(tones, run, tmp_path / "again", embed_minutes=0)
    assert again.scores.metrics == run.scores.metrics
    other = ask("first", name="first", samples=2)
    assert any("All samples gave the same replies" in note for note in other.header.notes)
    voted = earmark.compare_runs([run, other], scorer="majority")
    assert [each.score.value for each in voted.standings] == [1, 0.5]


@pytest.mark.parametrize(
    ("kind", "answer", "replies", "metric"),
    [
        ("open", "a dog", ["Cat", "Dog.", "the dog"], "exact_match"),
        ("number", "3", ["4", "three", "It is 3."], "within_tolerance"),
        ("span", "1-2", ["4-5", "1-2", "0:01-0:02"], "iou"),
        ("set", "dog|rain", ["dog", "rain, dog", "Dog and rain"], "set_f1"),
        ("transcript", "one two", ["won too", "One two.", "one two"], "word_accuracy"),
    ],
)
def test_a_vote_counts_answers_and_not_wordings(ask, tmp_path, kind, answer, replies, metric):
    (table := tmp_path / "one.csv").write_text(
        f"id,question,answer,kind\na,What?,{answer},{kind}\n"
    )
    scores = ask(lambda prompt: replies[prompt.sample or 0], table, samples=3).scores
    assert scores.metric(metric, "majority").value == 1 > scores.metric(metric).value


def test_all_correct_means_within_one_sample(tmp_path):
    release = write_release(tmp_path / "release", [spatial_row("s")], with_audio=True)
    run = earmark.evaluate_model(
        release,
        lambda prompt: "From right to left" if prompt.sample else "From left to right",
        tmp_path / "run",
        samples=2,
        embed_minutes=0,
    )
    assert run.scores.metric("acr").samples == (1, 0)


@pytest.mark.slow
def test_a_server_gets_another_seed_for_each_sample(sounds, serve, tmp_path):
    endpoint = serve(lambda _: "A")
    evaluate(sounds, endpoint, tmp_path, {"seed": 5, "temperature": 1}, samples=3, limit=1)
    seeds = {request.body["seed"] for request in endpoint.requests}
    assert (len(seeds), min(seeds)) == (3, 5)


def test_a_run_gets_more_samples_without_repeating_the_first(sounds, tmp_path):
    asked = []

    def model(prompt):
        asked.append(prompt.sample)
        return "A"

    settings = {"revision": "1"}
    for samples in (1, 3):
        run = earmark.evaluate_model(
            sounds, model, tmp_path / "run", settings=settings, samples=samples, embed_minutes=0
        )
    items = run.scores.metric("accuracy").n
    assert [asked.count(sample) for sample in (None, 1, 2)] == [items] * 3
