"""`hf:` and `sweep` as they are used, on models with random weights."""

import json
import shutil

import pytest

import earmark
from earmark.models.model import RequestError, load_model
from earmark.models.prompt import Prompt
from earmark.tables.rows import read_table
from tests.support import tiny_models
from tests.support.listeners import beeps_and_hisses

pytestmark = pytest.mark.slow


def model_in(folder, **settings):
    return load_model(f"hf:{folder}", earmark.ModelSettings(max_tokens=3, **settings))


def test_several_clips_are_heard_and_the_cost_adds_up(folder, clip):
    reply = model_in(folder).compute(Prompt((clip(2), "or", clip(4, 44100), "Which?")))
    cost = reply.cost
    assert cost.audio_tokens == cost.kept_audio_tokens == 25 * 6
    assert reply.latency_s == pytest.approx(cost.prefill_s + cost.decode_s, abs=1e-4)
    assert min(cost.prefill_s, cost.decode_s, cost.peak_bytes) > 0
    # Keys and values, in 4 layers of 2 heads of 8 floats.
    assert cost.cache_bytes == (reply.input_tokens + 2) * 2 * 4 * 2 * 8 * 4
    assert (reply.cut_short, cost.memory) == (True, "process" if cost.device == "cpu" else "GPU")
    assert reply.sent[1].changes == ("resampled to 16000 Hz",)


def test_a_processor_that_would_cut_is_found_out(qwen2_audio, qwen_omni, clip):
    prompt = Prompt((clip(72), "What ends it?"))
    with pytest.raises(RequestError, match=r"longer than the 30 s.*--adapt chunk"):
        model_in(qwen2_audio).compute(prompt)
    chunked = model_in(qwen2_audio, adapt="chunk").compute(prompt)
    whole = model_in(qwen_omni).compute(prompt)
    assert [sent.duration_s for sent in (*chunked.sent, *whole.sent)] == [24, 24, 24, 72]
    assert chunked.cost.audio_tokens == whole.cost.audio_tokens == 25 * 72


def test_a_ratio_of_zero_switches_even_dart_off(qwen2_audio, clip):
    model = model_in(qwen2_audio, prune="dart", ratio=0)
    assert model.compute(Prompt((clip(2), "What?"))).cost.kept_audio_tokens == 50
    assert model.identity() == model_in(qwen2_audio).identity()


def test_unsupported_pairings_are_errors(qwen2_audio, tmp_path):
    windowed = {"use_sliding_window": True, "sliding_window": 8, "max_window_layers": 2}
    with pytest.raises(earmark.InputError, match="sliding attention"):
        model_in(tiny_models.write_qwen2_audio(tmp_path, **windowed), evict="knorm", ratio=0.5)
    with pytest.raises(earmark.InputError, match="prune_layer from 1 to 3, not 0"):
        model_in(qwen2_audio, prune="fastv", prune_layer=0, ratio=0.5)
    with pytest.raises(earmark.InputError, match="need a model in this process"):
        load_model("random", earmark.ModelSettings(prune="frame", ratio=0.5))


def test_remote_code_runs_only_on_request(qwen2_audio, tmp_path, monkeypatch):
    modules = str(tmp_path / "modules")
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", modules)
    folder, proof = shutil.copytree(qwen2_audio, tmp_path / "custom"), tmp_path / "it ran"
    (folder / "own.py").write_text(
        f"import transformers\nopen({str(proof)!r}, 'w').close()\n"
        "class Config(transformers.Qwen2AudioConfig): pass\n"
    )
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(earmark.InputError, match="trust_remote_code=true"):
        model_in(folder)
    assert not proof.exists()
    model_in(folder, trust_remote_code=True)
    assert proof.exists()


def test_a_sweep_resumes_and_plots(qwen2_audio, tmp_path, cli, page):
    benchmark, folder = beeps_and_hisses(tmp_path, files=1, duration_s=2), tmp_path / "sweep"
    command = ["sweep", benchmark.root, "--model", f"hf:{qwen2_audio}", "-o", folder]
    command += ["--max-tokens", 2, "--prune", "frame", "--evict", "tova"]
    assert cli(*command, "--ratio", "0.5").status == 0
    first = read_table(folder / "sweep.csv", ["method"]).rows
    assert cli(*command, "--ratio", "0.5", "--ratio", "0.7").status == 0
    rows = read_table(folder / "sweep.csv", ["method"]).rows
    assert [(row["method"], float(row["audio_tokens"])) for row in rows] == [
        ("baseline", 50),
        ("prune frame", 25),
        ("prune frame", 15),
        *[("evict tova", 50)] * 2,
    ]
    assert [row["prefill_s"] for row in first] == [rows[n]["prefill_s"] for n in (0, 1, 3)]
    assert float(rows[4]["cache_mb"]) < 0.31 * float(rows[0]["cache_mb"])
    page.goto((folder / "report.html").as_uri())
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True] * 4
    assert cli(*command, "--prune", "frames").status == 2
