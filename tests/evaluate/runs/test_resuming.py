"""Which stored replies a run uses, and that it never loses one."""

import json
import shutil
import sys
import types
from functools import partial

import pytest

import earmark
from earmark.models.function import PythonFunction
from tests.support.endpoint import failure
from tests.support.listeners import beeps_and_hisses, evaluate, listener


def deaf(_):
    return "I cannot say."


def accuracy(run):
    return run.scores.metric("accuracy").value


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def endpoint(serve):
    return serve(listener)


@pytest.fixture
def run(sounds, endpoint, tmp_path):
    """`run(folder)` evaluates the endpoint, and gives the run and the number of new requests."""

    def run(name, settings=None, **keywords):
        before = len(endpoint.requests)
        finished = evaluate(sounds, endpoint, tmp_path / name, settings, **keywords)
        return finished, len(endpoint.requests) - before

    return run


@pytest.mark.slow
def test_new_weights_on_the_same_port_get_their_own_score(run, endpoint, tmp_path):
    assert accuracy(run("old")[0]) == 1
    endpoint.respond = deaf
    new, requests = run("new")
    assert (accuracy(new), requests) == (0, 12)
    assert f"--reuse {tmp_path / 'old'}" in " ".join(new.header.notes)


@pytest.mark.slow
def test_reuse_takes_a_runs_replies_from_any_address(sounds, serve, run, tmp_path, cache_folder):
    run("first")
    shutil.rmtree(cache_folder)
    moved = serve(deaf)
    second = evaluate(sounds, moved, tmp_path / "second", reuse=tmp_path / "first")
    shutil.rmtree(tmp_path / "first")
    again = evaluate(sounds, moved, tmp_path / "second", reuse=tmp_path / "second")
    assert (accuracy(second), accuracy(again), moved.requests) == (1, 1, [])


@pytest.mark.slow
@pytest.mark.parametrize("changed", [{"temperature": 1}, {"seed": 0}, {"revision": "2"}])
def test_reuse_never_crosses_a_setting(run, tmp_path, changed):
    run("first")
    second, requests = run("second", changed, reuse=[tmp_path / "first"])
    assert requests == 12
    assert "gave no reply" in " ".join(second.header.notes)


def test_slips_with_the_flags_are_refused(sounds, run, tmp_path, cli):
    run("first")
    command = ["eval", sounds.root, "--model", "first", "-o", tmp_path / "new", "--reuse"]
    assert "is not a run" in cli(*command, tmp_path / "frist").err
    assert "cannot be given with" in cli(*command, tmp_path / "first", "--fresh").err
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_a_revision_pins_a_model(run, tmp_path):
    requests = [run(name, {"revision": name[0]})[1] for name in ("a", "a again", "b")]
    assert requests == [12, 0, 12]
    assert json.loads((tmp_path / "b/pins.json").read_text())["model"] == "revision b"


@pytest.mark.slow
def test_pinned_replies_pass_between_folders_while_one_of_them_is_left(run, tmp_path):
    pinned = {"revision": "1"}
    assert [run(name, pinned)[1] for name in "abc"] == [12, 0, 0]
    shutil.rmtree(tmp_path / "a")
    (tmp_path / "c/reply-log.jsonl").write_text("damaged\n")
    assert run("d", pinned)[1] == 0


@pytest.mark.slow
def test_only_a_dated_name_at_the_vendors_hosts_pins(sounds, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "made-up")
    (proxy := tmp_path / "proxy.yaml").write_text("{extends: gemini, hosts: [127.0.0.1]}")

    def requests_of_a_second_folder(name, profile):
        settings = {"base_urls": [endpoint.url], "profile": profile}
        for folder in "ab":
            endpoint.requests.clear()
            output = tmp_path / f"{name}{len(profile)}{folder}"
            earmark.evaluate_model(sounds, f"openai:{name}", output, settings=settings, limit=2)
        return len(endpoint.requests)

    assert requests_of_a_second_folder("flash-2025-08-28", str(proxy)) == 0
    assert requests_of_a_second_folder("gemini-flash-latest", str(proxy)) == 2
    assert requests_of_a_second_folder("other-2025-08-28", "gemini") == 2


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"revision": "1"}])
def test_an_interrupted_fresh_run_resumes_with_no_old_reply(run, endpoint, settings, tmp_path):
    run("run", settings)
    endpoint.respond = lambda _: deaf(_) if len(endpoint.requests) <= 12 + 5 else failure(401)
    assert not run("run", settings, fresh=True, pace=earmark.Pace(concurrency=1))[0].is_complete
    endpoint.respond = deaf
    resumed, requests = run("run", settings)
    assert (accuracy(resumed), requests) == (0, 7 if settings else 7 + 5)
    assert accuracy(earmark.open_run(tmp_path / "run/set-aside/1")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--fresh"]])
def test_a_run_that_only_fails_changes_nothing(
    sounds, serve, run, tmp_path, cli, cache_folder, flags
):
    run("run")
    shutil.rmtree(cache_folder)
    before, wrong = files_in(tmp_path / "run"), serve(lambda _: failure(404))
    command = ["eval", sounds.root, "--model", "openai:m", "-o", tmp_path / "run", *flags]
    finished = cli(*command, "--base-url", wrong.url)
    assert (finished.status, "left as it was" in finished.out) == (1, True)
    assert files_in(tmp_path / "run") == before
    assert run("run", reuse=tmp_path / "run")[1] == 0


@pytest.mark.slow
def test_replies_of_other_settings_are_set_aside_and_come_back(sounds, run, endpoint, tmp_path):
    first, second = {"revision": "1"}, {"revision": "2"}
    run("run", first)
    endpoint.respond, log = deaf, b""
    for settings, expected in [(second, (0, 12)), (first, (1, 0)), (second, (0, 0))]:
        finished, requests = run("run", settings)
        assert (accuracy(finished), requests, len(finished.replies())) == (*expected, 12)
        earlier, log = log, (tmp_path / "run/reply-log.jsonl").read_bytes()
        assert log.startswith(earlier)
    assert "run/set-aside/3" in " ".join(finished.header.notes)
    scored = earmark.score_predictions(sounds, tmp_path / "run/set-aside/2", tmp_path / "scored")
    assert accuracy(scored) == 0
    with pytest.raises(earmark.InputError, match="Choose from: 1, 2, 3"):
        earmark.open_run(tmp_path / "run/set-aside/4")


@pytest.mark.slow
def test_a_run_from_before_fresh_can_be_opened_compared_and_reused(run, endpoint, tmp_path):
    old, _ = run("run")
    replies = old.replies()
    endpoint.respond = deaf
    new, _ = run("run", fresh=True)
    kept = earmark.open_run(tmp_path / "run/set-aside/1")
    assert (kept.scores, kept.header, kept.replies()) == (old.scores, old.header, replies)
    assert len(earmark.compare_runs([kept.path, new]).to_pandas()) == 2
    again, requests = run("again", reuse=kept.path)
    assert (accuracy(again), requests) == (1, 0)


@pytest.mark.slow
def test_the_log_alone_gives_the_replies_again(run, tmp_path, cache_folder):
    replies = run("run", {"revision": "1"})[0].replies()
    shutil.rmtree(cache_folder)
    (tmp_path / "run/replies.jsonl").unlink()
    finished, requests = run("run", {"revision": "1"})
    assert (finished.replies(), requests) == (replies, 0)


@pytest.mark.slow
def test_the_replies_of_a_dropped_control_are_kept(run):
    pinned = {"revision": "1"}
    requests = [run("run", pinned, controls=names)[1] for names in (["noise"], [], ["noise"])]
    assert requests[0] > 12
    assert requests[1:] == [0, 0]


def test_a_moved_server_resumes_on_request(sounds, serve, run, tmp_path):
    run("run")
    moved, folder = serve(deaf), tmp_path / "run"
    settings = earmark.ModelSettings(base_urls=[moved.url])
    estimate = earmark.estimate_evaluation(sounds, "openai:m", folder, settings=settings)
    assert (estimate.to_send, f"--reuse {folder}" in estimate.hints[0]) == (12, True)
    assert (accuracy(evaluate(sounds, moved, folder, reuse=folder)), moved.requests) == (1, [])


def test_a_function_that_reads_its_checkpoint_from_elsewhere(sounds, tmp_path, monkeypatch):
    (tmp_path / "from_env.py").write_text("import os\ndef answer(_): return os.environ['REPLY']")
    monkeypatch.syspath_prepend(tmp_path)

    def replies(reply, folder, **keywords):
        monkeypatch.setenv("REPLY", reply)
        run = earmark.evaluate_model(
            sounds, "python:from_env:answer", tmp_path / folder, embed_minutes=0, **keywords
        )
        return {line.reply.text for line in run.replies()}, " ".join(run.header.notes)

    assert replies("A", "first")[0] == {"A"}
    assert replies("B", "second")[0] == {"B"}
    with pytest.raises(earmark.InputError, match="seems to have changed"):
        replies("B", "first")
    assert replies("B", "first", fresh=True)[0] == {"B"}


def test_a_function_defined_again_in_a_notebook_is_another_model(sounds, tmp_path, monkeypatch):
    notebook = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", notebook)
    for reply in "AB":
        exec(f"def answer(prompt): return {reply!r}", vars(notebook))
        run = earmark.evaluate_model(sounds, "python:notebook:answer", tmp_path, embed_minutes=0)
        assert {line.reply.text for line in run.replies()} == {reply}


def test_a_function_object_is_pinned_only_by_a_revision():
    def answer(prompt, checkpoint):
        return checkpoint

    def model(checkpoint, **settings):
        function = partial(answer, checkpoint=checkpoint)
        return PythonFunction("python:answer", earmark.ModelSettings(**settings), function)

    assert model("a").identity() == model("a").identity() != model("b").identity()
    assert (model("a").pin(), model("a", revision="7").pin()) == (None, "revision 7")


def test_a_cascades_descriptions_follow_the_rule(sounds, serve, tmp_path, cache_folder):
    ear, reader = serve(lambda _: "A sound."), serve(lambda _: failure(400))
    settings = earmark.ModelSettings(base_urls=[reader.url], listener_base_urls=[ear.url])
    described = []
    for folder in ("first", "first", "second"):
        spec = "cascade:openai:ear+openai:reader"
        earmark.evaluate_model(sounds, spec, tmp_path / folder, settings=settings, embed_minutes=0)
        described.append(len(ear.requests))
    assert described == [12, 24, 36]  # the second time, as a check


@pytest.mark.slow
def test_a_cascade_whose_listener_changed_is_noticed(sounds, serve, tmp_path):
    ear, reader = serve(lambda _: "A beep."), serve(lambda _: "A")
    settings = earmark.ModelSettings(base_urls=[reader.url], listener_base_urls=[ear.url])
    spec = "cascade:openai:ear+openai:reader"
    ask = partial(earmark.evaluate_model, sounds, spec, tmp_path, settings=settings, limit=4)
    ask()
    ear.respond = lambda _: "A hiss."
    with pytest.raises(earmark.InputError, match="openai:ear seems to have changed"):
        ask()


def test_a_replaced_clip_stops_the_run(tmp_path, endpoint):
    benchmark = beeps_and_hisses(tmp_path, files=1)
    first, second = (benchmark.audio_path(item.audio[0]) for item in benchmark.items)
    first.unlink()
    shutil.copyfile(second, first)
    with pytest.raises(earmark.InputError, match=f"(?s)1 clip .* changed.*{first.name}"):
        evaluate(benchmark, endpoint, tmp_path / "run")
    assert not endpoint.requests


@pytest.mark.slow
def test_the_manuals_commands(sounds, follow):
    printed = follow("docs/researcher/resuming.md", {"BENCH": sounds.root})
    assert "12 of 24 replies were reused from runs/first" in printed.of("--reuse")
    assert "set aside" in printed.of("--fresh")
