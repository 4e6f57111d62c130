"""Every function and command of evaluation takes the same options, and refuses the same."""

import inspect

import pytest

import earmark
from earmark.api.runs.keywords import RunKeywords

BAD_FLAGS = [
    ["--reader", "nonsense"],
    ["--reader", "command:no-such-program"],
    ["--reader", "first", "--reader-setting", "temprature=1"],
    ["--judge", "nonsense"],
    ["--judge", "first"],
    ["--price", "input=free"],
    ["--control", "nonsense"],
    ["--option", "nonsense=1"],
    ["--split", "nonsense"],
    ["--fresh", "--reuse", "."],
]


@pytest.mark.parametrize("flags", BAD_FLAGS, ids=" ".join)
def test_a_dry_run_refuses_what_the_run_refuses(tones, tmp_path, cli, flags):
    command = ["eval", tones, "--model", "first", "-o", tmp_path / "run", *flags]
    dry, real = cli(*command, "--dry-run"), cli(*command)
    assert (dry.status, dry.err) == (real.status, real.err)
    assert dry.status == 2


def test_a_dry_run_refuses_the_folder_of_another_run(ask, tones):
    with pytest.raises(earmark.InputError, match="holds another run"):
        earmark.estimate_evaluation(tones, "random", ask("first").path)


def test_a_dry_run_needs_no_key_but_says_so(tones, tmp_path):
    settings = {"base_urls": ["http://127.0.0.1:9/v1"], "api_key_env": "UNSET_KEY"}
    estimate = earmark.estimate_evaluation(tones, "openai:m", tmp_path / "run", settings=settings)
    assert estimate.to_send == 8
    assert "Set UNSET_KEY" in " ".join(estimate.hints)


@pytest.fixture(params=["run", "estimate", "score", "hear", "sweep"])
def call(request, tones, tmp_path):
    output = tmp_path / "run"
    return {
        "run": (earmark.evaluate_model, (tones, "first", output)),
        "estimate": (earmark.estimate_evaluation, (tones, "first", output)),
        "score": (earmark.score_predictions, (tones, {"a": "A"}, output)),
        "hear": (earmark.check_hearing, ("first",)),
        "sweep": (earmark.sweep_model, (tones, "hf:lab/model", output)),
    }[request.param]


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"reader": "nonsense"}, "nonsense"),
        ({"controls": "nonsense"}, "unknown control"),
        ({"limit": 0}, "at least 1"),
        ({"embed_minutes": -1}, "at least 0"),
    ],
)
def test_every_function_refuses_a_bad_option_before_it_writes(call, tmp_path, keywords, reason):
    function, arguments = call
    with pytest.raises(earmark.InputError, match=reason):
        function(*arguments, **keywords)
    assert not (tmp_path / "run").exists()


def test_every_function_lists_the_keywords_and_takes_no_others(call):
    function, arguments = call
    assert RunKeywords.__annotations__.keys() <= inspect.signature(function).parameters.keys()
    with pytest.raises(TypeError, match="splt"):
        function(*arguments, splt="test")


def test_a_run_is_not_scored_under_another_prompt(ask, tones, tmp_path):
    with pytest.raises(earmark.InputError, match="another prompt"):
        earmark.score_predictions(tones, ask("first"), tmp_path / "again", prompt="So: {question}")
