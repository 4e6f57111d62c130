"""Findings from runs of scripted models, made by the ordinary evaluation."""

import pytest

import earmark
from tests.support.qa import benchmark, found, item, melody, save

pytestmark = pytest.mark.slow

QUESTIONS = ("mislabelled", "disputed", "obvious", "steady", "sound")
CHOICES = ("Rain", "Wind", "Traffic", "Birds")


def _reply(prompt, dissent):
    question = prompt.text.split("\n")[0]
    heard_s = sum(part.shape.duration_s for part in prompt.audio)
    needed_s = {"obvious": 0, "steady": 0.1}.get(question, 0.9)
    if heard_s < needed_s:
        return "Birds"
    return {"mislabelled": "Wind", "disputed": dissent}.get(question, "Rain")


def one(prompt):
    return _reply(prompt, "Wind")


def two(prompt):
    return _reply(prompt, "Traffic")


def three(prompt):
    return _reply(prompt, "Rain")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    items = [item(name, question=name, choices=CHOICES) for name in QUESTIONS]
    for number, name in enumerate(QUESTIONS):
        save(root / f"{name}.wav", melody(number, 1))
    specs = [f"python:{__name__}:{name}" for name in ("one", "two", "three")]
    keywords = {"controls": ["no_audio", "fragment"], "embed_minutes": 0}
    runs = [
        earmark.evaluate_model(benchmark(root, items), spec, root / f"run{n}", **keywords).path
        for n, spec in enumerate([*specs, "first"])
    ]
    return root, items, runs


@pytest.mark.parametrize(
    ("check", "ids"),
    [
        ("audio-not-needed", ["obvious"]),
        ("fragment-suffices", ["obvious", "steady"]),
        ("suspect-key", ["mislabelled"]),
    ],
)
def test_three_models_single_out_items(scene, check, ids):
    root, items, runs = scene
    findings = found(check, root, items, runs=runs)
    assert [(f.items, f.severity) for f in findings] == [((id_,), "warning") for id_ in ids]


def test_one_model_may_have_been_lucky(scene):
    root, items, runs = scene
    assert [f.severity for f in found("audio-not-needed", root, items, runs=runs[:1])] == ["note"]


@pytest.mark.parametrize("change", [{"answer": "Wind"}, {"question": "Reworded?"}])
def test_a_corrected_or_reworded_item_is_no_longer_suspect(scene, change):
    root, (first, *others), runs = scene
    assert not found("suspect-key", root, [first.replace(**change), *others], runs=runs)


def test_three_votes_outrank_two(scene, tmp_path):
    root, items, runs = scene
    replies = tmp_path / "replies.csv"
    replies.write_text("id,prediction\nmislabelled,Wind\ndisputed,Wind\nsound,Rain\nsteady,Rain")
    fourth = earmark.score_predictions(benchmark(root, items), replies, tmp_path / "run")
    settings = tmp_path / "lenient.yaml"
    settings.write_text("thresholds: {suspect-key: {least_share: 0.6}}")
    findings = found("suspect-key", root, items[::-1], runs=[*runs[:2], fourth], settings=settings)
    assert [finding.items for finding in findings] == [("mislabelled",), ("disputed",)]


def test_a_run_of_another_benchmark_is_refused(scene):
    root, _, runs = scene
    with pytest.raises(earmark.InputError, match="has no item of"):
        found("suspect-key", root, [item("elsewhere")], runs=runs)
