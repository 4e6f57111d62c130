"""Run folders that commit 7424da0 wrote resume without a request.

They are in `runs-of-7424da0`, and were made on the benchmark of the compatibility tests, with a
stand-in server and a tiny model on a stand-in Hub. Never write them again with a later commit.
"""

import shutil
from pathlib import Path

import pytest

import earmark
from earmark.models.chat.model import OpenAIChat
from earmark.models.local.model import LocalModel
from earmark.models.model import Model
from earmark.models.prompt import Reply
from tests.support import tiny_models

STORED = Path(__file__).with_name("runs-of-7424da0")
BENCHMARK = Path(__file__).parents[1] / "compatibility/7424da0/project/bench"


@pytest.fixture
def resume(tmp_path, monkeypatch):
    """`resume(name, **changes)` runs a stored folder again, and gives the number of requests."""
    asked, benchmark = [], shutil.copytree(BENCHMARK, tmp_path / "bench")
    shutil.copytree(STORED, tmp_path / "runs")
    (benchmark / "review/verdicts.jsonl").unlink()  # the release also scored a rejected item

    async def reply(_, prompt):
        asked.append(prompt)
        return Reply(text="A")

    for kind in (OpenAIChat, LocalModel):
        monkeypatch.setattr(kind, "reply", reply)
        monkeypatch.setattr(kind, "prepared", Model.prepared)

    def run(name, folder=None, reuse=None, **changes):
        asked.clear()
        stored = earmark.open_run(STORED / name)
        finished = earmark.evaluate_model(
            benchmark,
            stored.header.model,
            tmp_path / "runs" / (folder or name),
            settings=earmark.ModelSettings(**stored.header.settings | changes),
            embed_minutes=0,
            reuse=reuse,
        )
        assert asked or finished.scores.outcomes == stored.scores.outcomes
        return len(asked)

    return run


@pytest.mark.parametrize("name", ["openai", "openai-seed"])
def test_a_servers_run_resumes_but_not_with_another_seed(resume, name, tmp_path):
    assert [resume(name, "copy", reuse=STORED / name), resume(name, "other", seed=6)] == [0, 6]
    with pytest.raises(earmark.InputError, match="seems to have changed"):
        resume(name)  # This server always answers "A", which the one of the stored run did not.
    own = tmp_path / "runs" / name
    assert [resume(name, reuse=own), resume(name, reuse=own), resume(name, seed=6)] == [0, 0, 6]


@pytest.mark.slow
def test_a_hub_models_run_resumes_and_is_then_bound_to_the_commit(resume, hub, tmp_path):
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    hub.host("lab/model", weights := tiny_models.write_qwen2_audio(tmp_path / "weights"))
    assert [resume("hub"), resume("hub"), resume("hub", "other")] == [0, 0, 6]
    hub.host("lab/model", weights)
    assert resume("hub") == 6
