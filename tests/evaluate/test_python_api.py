import asyncio
import inspect
import os
import signal
import time
from importlib import metadata
from typing import get_args

import pandas as pd
import pytest

import earmark
from tests.support.question_tables import hear_pitch, hear_pitches


def accuracy(run):
    return run.scores.metric("accuracy").value


def test_a_function_gives_tables_of_replies_and_scores(ask):
    run = ask(settings={"revision": "1"}, pace={"tries": 1})
    replies, scores = run.to_pandas(), run.scores.to_pandas()
    assert replies[["id", "reply", "outcome", "rule", "answer"]].to_numpy()[1].tolist() == [
        *("q1", "High", "correct", "whole reply", "High")
    ]
    assert scores[["name", "slice", "value", "n"]].to_numpy()[0].tolist() == [
        "accuracy",
        "all",
        1,
        8,
    ]
    assert "8 correct" in run._repr_html_()
    assert "whole reply" in (run.path / "replies.csv").read_text()


def test_a_benchmark_is_a_sequence_and_shows_its_text_as_text(tones):
    tones.write_text(tones.read_text().replace("the tone", "the <b>tone"))
    benchmark = earmark.open_benchmark(tones)
    assert (len(benchmark), [item.id for item in benchmark][-1]) == (8, "q7")
    assert benchmark.to_pandas()["audio"][0] == [str(tones.parent / "clips/0.wav")]
    shown = benchmark._repr_html_()
    assert (shown.count("<audio "), shown.count("&lt;b&gt;tone")) == (3, 3)


def test_an_async_function_is_asked_concurrently(ask):
    everyone = asyncio.Barrier(4)

    async def answer(prompt):
        await asyncio.wait_for(everyone.wait(), 20)
        return hear_pitch(prompt)

    assert accuracy(ask(answer, pace={"concurrency": 4})) == 1


def test_a_batch_function_gets_full_batches_and_resumes(ask):
    sizes = []

    def answer(prompts):
        sizes.append(len(prompts))
        return hear_pitches(prompts)

    assert accuracy(ask(answer, batch_size=3)) == accuracy(ask(answer, batch_size=5)) == 1
    assert sizes == [3, 3, 2, 5, 3]  # the last two are the check of the stored replies


def test_a_batch_function_that_runs_out_of_memory_gets_smaller_batches(ask):
    def answer(prompts):
        if len(prompts) > 2:
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return hear_pitches(prompts)

    run = ask(answer, batch_size=8)
    assert accuracy(run) == 1
    assert {(line.reply.batch_size, line.reply.latency_s) for line in run.replies()} == {(2, None)}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda prompts: ["Low"], "returned 1 for 4"),
        (lambda prompts: "High", "not a list of texts"),
        (lambda prompts: [1] * 4, "returned int"),
        (lambda prompts: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_batch_fails_its_requests_with_a_warning(ask, caplog, answer, reason):
    assert ask(answer, batch_size=4).scores.outcomes["failed"] == 8
    assert reason in caplog.text


@pytest.mark.slow
def test_batches_from_the_command_line(cli, tones, tmp_path):
    spec, flags = f"python:{hear_pitches.__module__}:hear_pitches", ["--batch-size", 4, "-o"]
    assert "8 correct" in cli("eval", tones, "--model", spec, *flags, tmp_path / "a").out
    assert "--concurrency" in cli("eval", tones, "--model", "first", *flags, tmp_path / "b").err


@pytest.mark.slow
def test_an_interrupt_stops_a_run_inside_an_event_loop(ask, request):
    # A shell starts a background job with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    calls = []

    def answer(prompt):
        calls.append(prompt)
        if len(calls) == 3:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(1)
        return hear_pitch(prompt)

    async def cell():
        with pytest.raises(KeyboardInterrupt):
            ask(answer)
        assert len(calls) == 3
        return ask(answer)

    loop = asyncio.new_event_loop()  # Unlike asyncio.run, a kernel leaves SIGINT to the cell.
    assert accuracy(loop.run_until_complete(cell())) == 1
    loop.close()
    assert len(calls) == 9 + 2, "the interrupted request, and the two stored ones as a check"


@pytest.mark.slow
def test_all_controls_by_one_word(ask):
    assert len(ask("first", controls="all").header.controls) == 7


@pytest.mark.parametrize(
    "given",
    [
        {"q0": "Low", "q1": "Low", "q2": float("nan")},
        pd.Series({"q0": "Low", "q1": "Low", "q2": None}),
        pd.DataFrame({"id": ["q0", "q1", "q2"], "response": ["Low", "Low", None]}),
        pd.DataFrame({"prediction": ["Low", "Low"]}, index=["q0", "q1"]),
    ],
)
def test_predictions_in_memory(tones, tmp_path, given):
    outcomes = earmark.score_predictions(
        tones, given, tmp_path / "r", embed_minutes=0
    ).scores.outcomes
    assert (outcomes["correct"], outcomes["wrong"], outcomes["missing"]) == (1, 1, 6)


def test_a_misspelt_setting_is_named(ask):
    with pytest.raises(earmark.InputError, match="Did you mean 'temperature'"):
        ask(settings={"temprature": 0})


def test_public_functions_name_their_arguments_and_export_what_they_return():
    def classes_in(annotation):
        inner = [each for part in get_args(annotation) for each in classes_in(part)]
        return inner or ([annotation] if inspect.isclass(annotation) else [])

    public = [getattr(earmark, name) for name in earmark.__all__]
    for signature in map(inspect.signature, filter(inspect.isfunction, public)):
        assert all(each.kind != each.VAR_KEYWORD for each in signature.parameters.values())
        for kind in classes_in(signature.return_annotation):
            assert kind in public or not kind.__module__.startswith("earmark")
    assert earmark.__version__ == metadata.version("earmark")
