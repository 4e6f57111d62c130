"""A local model is pinned by its Hub commit or by the digest of its files."""

import json
import shutil

import pytest

import earmark
from earmark.models.local.pretrained import loading
from earmark.models.model import load_model
from earmark.models.prompt import Prompt
from tests.support import tiny_models
from tests.support.listeners import beeps_and_hisses
from tests.support.needs import hub_model

pytestmark = pytest.mark.slow

SETTINGS = earmark.ModelSettings(max_tokens=4)


@pytest.fixture
def run(tmp_path):
    """`run(spec, folder)` gives the replies, and whether they were reused."""
    benchmark = beeps_and_hisses(tmp_path, files=1)

    def run(spec, folder):
        finished = earmark.evaluate_model(
            benchmark, spec, tmp_path / folder, settings=SETTINGS, embed_minutes=0
        )
        assert finished.is_complete
        is_reused = any("2 of 2 replies were reused" in note for note in finished.header.notes)
        return [line.reply.text for line in finished.replies()], is_reused

    return run


def test_a_new_commit_is_another_model(qwen2_audio, hub, run, tmp_path):
    hub.host("lab/model", qwen2_audio)
    old, _ = run("hf:lab/model", "first")
    assert run("hf:lab/model", "second") == (old, True)
    hub.host("lab/model", tiny_models.write_qwen2_audio(tmp_path / "new", seed=1))
    new, is_reused = run("hf:lab/model", "third")
    assert (new != old, is_reused) == (True, False)
    assert run("hf:lab/model", "first")[0] == new
    pins = json.loads((tmp_path / "first/pins.json").read_text())
    assert pins["model"] == f"commit {hub.repos['lab/model'].refs['main']}"
    assert [
        line.reply.text for line in earmark.open_run(tmp_path / "first/set-aside/1").replies()
    ] == old


@pytest.fixture(scope="module")
def whisper_tiny():
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    return hub_model("openai/whisper-tiny")


def test_whisper_is_pinned_by_its_commit(whisper_tiny, hub, run):
    hub.host("lab/whisper", whisper_tiny)
    assert [run("whisper:lab/whisper", folder)[1] for folder in "ab"] == [False, True]
    hub.host("lab/whisper", whisper_tiny)
    assert not run("whisper:lab/whisper", "c")[1]


def test_a_folder_is_known_by_its_content(qwen2_audio, run, tmp_path):
    folder = shutil.copytree(qwen2_audio, tmp_path / "weights")
    old, _ = run(f"hf:{folder}", "first")
    (folder / "model.safetensors").touch()
    (folder / "training.log").write_text("step 2")
    assert run(f"hf:{folder}", "second") == (old, True)
    tiny_models.write_qwen2_audio(folder, seed=1)
    assert run(f"hf:{folder}", "third")[0] != old


def test_greedy_decoding_ignores_the_checkpoints_penalties(qwen2_audio, tmp_path, clip):
    penalised, prompt = shutil.copytree(qwen2_audio, tmp_path / "penalised"), Prompt((clip(), "Q"))
    penalties = {"repetition_penalty": 50.0, "no_repeat_ngram_size": 1}
    (penalised / "generation_config.json").write_text(json.dumps(penalties))
    settings = earmark.ModelSettings(max_tokens=40)
    plain, other = (
        load_model(f"hf:{f}", settings).compute(prompt) for f in (qwen2_audio, penalised)
    )
    assert plain.text == other.text


@pytest.mark.parametrize("model_type", ["phi4mm", "ultravox"])
def test_families_with_their_own_code_are_sent_to_vllm(qwen2_audio, tmp_path, model_type):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type}))
    with pytest.raises(earmark.InputError, match="vllm serve"):
        load_model(f"hf:{tmp_path}")


def test_a_package_that_transformers_misses_is_named():
    from transformers.utils.import_utils import TIMM_IMPORT_ERROR

    with pytest.raises(earmark.InputError, match=r"pip install timm$"), loading("lab/model"):
        raise ImportError(TIMM_IMPORT_ERROR.format("A model"))
