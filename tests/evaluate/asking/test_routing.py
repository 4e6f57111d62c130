"""Each item reaches its own protocol, and a judge only the protocols that have work for it."""

import pytest

import earmark
from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import PARENT_TAG, Header, Parent


def item(id_, parent, **fields):
    common = {"task": "t", "question": "What is it?", "answer": "rain", "group": id_}
    return Item(id=id_, tags={PARENT_TAG: parent}, **common | fields)


def merged(folder, *items):
    parents = [
        Parent(name=name, protocol=protocol, items=1, digest="0")
        for name, protocol in (("ours", "standard"), ("theirs", "mmar"))
    ]
    return earmark.Benchmark(folder, Header(name="both", protocol="merged", parents=parents), items)


CHOICES = [item(name, name, choices=["rain", "wind"]) for name in ("ours", "theirs")]


def test_a_merged_benchmarks_open_questions_are_judged_although_no_parent_is(tmp_path):
    benchmark = merged(tmp_path, item("open", "ours", answer_kind="open"), *CHOICES)
    run = earmark.evaluate_model(
        benchmark,
        lambda prompt: "rain" if prompt.choices else "drizzle",
        tmp_path / "run",
        judge=lambda _: "correct",
    )
    overall = {metric.name: (metric.value, metric.n) for metric in run.scores.overall}
    assert (overall["accuracy"], overall["judged"]) == ((1, 2), (1, 1))
    assert {metric.slice.get(PARENT_TAG) for metric in run.scores.metrics} >= {"ours", "theirs"}


@pytest.mark.parametrize(
    ("is_merged", "reason"), [(True, "nothing to judge"), (False, "no rubrics")]
)
def test_a_judge_without_work_is_refused_before_the_model_is_asked(tmp_path, is_merged, reason):
    alone = earmark.Benchmark(tmp_path, Header(name="mmar", protocol="mmar"), tuple(CHOICES))
    benchmark = merged(tmp_path, *CHOICES) if is_merged else alone
    with pytest.raises(earmark.InputError, match=reason):
        earmark.estimate_evaluation(benchmark, "first", tmp_path / "run", judge="first")
