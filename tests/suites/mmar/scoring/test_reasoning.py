"""The judge is scripted: these tests show the arithmetic and the faults, not a judge's quality."""

import json
import shutil

import pytest

from earmark import open_run
from earmark.tables.sheet_writing import write_sheet
from tests.support.endpoint import failure
from tests.support.mmar import RUBRIC, published_row

pytestmark = pytest.mark.slow


def rating(*scores):
    return json.dumps([{"name": "n", "score": s, "justification": "Because."} for s in scores])


def points(count):
    return rating(*[1] * count, *[0] * (5 - count))


@pytest.fixture
def judge(tmp_path, cli):
    def run(endpoint, answers, *options, folder="run", **cells):
        rows = [
            published_row(id_, **cells)
            | {"answer_prediction": a, "thinking_prediction": f"<{id_}>"}
            for id_, a in answers.items()
        ]
        write_sheet(path := tmp_path / "rows.jsonl", rows)
        judging = ["--judge", "openai:j", "--judge-base-url", endpoint.url, *options]
        return cli("score", path, path, "-o", tmp_path / folder, *judging)

    return run


def reasoning(tmp_path, scorer, **slice_):
    metric = open_run(tmp_path / "run").scores.metric("reasoning", scorer, **slice_)
    return pytest.approx(metric.value), metric.n


def test_the_middle_three_of_five_ratings_count_and_a_wrong_answer_is_free(tmp_path, serve, judge):
    replies = iter([points(5), points(0), points(1), f"```json\n{points(4)}\n```", points(1)])
    endpoint = serve(lambda _: next(replies))
    for flags in ([], ["--reuse", tmp_path / "run"]):
        assert judge(endpoint, {"a": "Up", "b": "Down"}, *flags).status == 0
        assert reasoning(tmp_path, "official", modality="sound") == (0.4 / 2, 2)
        assert len(endpoint.requests) == 5
    request = endpoint.requests[0]
    assert (request.body["temperature"], request.body["seed"]) == (0, 42)
    for told in ("How does the pitch", "Each step is higher.", "Notes cue 4.", "[0, 1]", "<a>"):
        assert told in request.text


def test_a_judges_ratings_leave_their_folder_only_on_request(tmp_path, serve, judge, cache_folder):
    endpoint, moved = serve(lambda _: points(5)), serve(lambda _: points(0))
    judge(endpoint, {"a": "Up"}, folder="first")
    endpoint.respond = lambda _: points(1)
    assert "--reuse" in judge(endpoint, {"a": "Up"}).out
    assert reasoning(tmp_path, "official") == (0.2, 1)
    shutil.rmtree(cache_folder)
    shutil.rmtree(tmp_path / "run")
    judge(moved, {"a": "Up"}, "--reuse", tmp_path / "first")
    assert (reasoning(tmp_path, "official"), moved.requests) == ((1, 1), [])
    endpoint.respond = lambda _: points(2)
    for flags, requests in ((["--fresh"], 15), ([], 15 + 5)):
        judge(endpoint, {"a": "Up"}, *flags)
        assert (reasoning(tmp_path, "official"), len(endpoint.requests)) == ((0.4, 1), requests)
    endpoint.respond = lambda _: points(3)
    stopped = judge(endpoint, {"a": "Up"})
    assert (stopped.status, "seems to have changed" in stopped.err) == (2, True)
    assert reasoning(tmp_path, "official") == (0.4, 1)


def test_a_judge_that_refuses_the_seed_still_rates(tmp_path, serve, judge):
    refusal = failure(400, 'Unknown name "seed": Cannot find field.')
    finished = judge(serve(lambda r: refusal if "seed" in r.body else points(5)), {"a": "Up"})
    assert (finished.status, "does not take `seed`" in finished.out) == (0, True)


def test_an_invalid_rating_is_asked_for_again(tmp_path, serve, judge):
    invalid = iter([rating(1, 1), rating(1, 1, 1, 1, 2), "No.", "[{broken"])
    endpoint = serve(lambda _: next(invalid, points(3)))
    judge(endpoint, {"a": "Up"})
    assert (reasoning(tmp_path, "official"), len(endpoint.requests)) == ((0.6, 1), 9)


def test_a_rating_is_the_sum_over_the_sum_of_maxima(tmp_path, serve, judge):
    rubric = [RUBRIC[0] | {"choices": [0, 2, 3]}, RUBRIC[1]]
    judge(serve(lambda _: rating(2, 1)), {"a": "Up"}, rubric=rubric)
    assert reasoning(tmp_path, "official") == (3 / 4, 1)


@pytest.mark.parametrize(("fault", "requests"), [("No.", 20), (failure(400), 1)])
def test_a_failing_judge_is_not_held_against_the_model(tmp_path, serve, judge, fault, requests):
    endpoint = serve(lambda request: fault if "<b>" in request.text else points(5))
    finished = judge(endpoint, {"a": "Up", "b": "Up"})
    assert (finished.status, len(endpoint.requests)) == (1, 5 + requests)
    assert "The judge failed on 1 reply" in finished.out
    assert reasoning(tmp_path, "official") == reasoning(tmp_path, "strict") == (1, 1)


def test_each_scorer_decides_for_itself_which_answers_are_right(tmp_path, serve, judge):
    judge(serve(lambda _: points(5)), {"a": "A", "b": "Up", "c": None})
    assert reasoning(tmp_path, "official") == (1 / 2, 2)
    assert reasoning(tmp_path, "strict") == (2 / 3, 3)


def test_a_benchmark_without_rubrics_cannot_be_judged(serve, judge):
    finished = judge(serve(lambda _: points(5)), {"a": "Up"}, rubric=None)
    assert (finished.status, "has no rubrics" in finished.err) == (2, True)
