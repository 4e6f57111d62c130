"""How a local model forms its batches, and what it does without enough memory."""

import threading

import pytest

import earmark
from earmark.core.storage.cache import Cache
from earmark.models.local.model import LocalModel
from earmark.models.model import load_model
from earmark.models.prompt import Prompt
from earmark.models.runner import Runner
from tests.support.listeners import beeps_and_hisses

pytestmark = pytest.mark.slow


def model_in(folder, **settings):
    return load_model(f"hf:{folder}", earmark.ModelSettings(max_tokens=3, **settings))


def ask(model, prompts):
    runner = Runner(model, Cache())
    return runner.run(runner.ask, sorted(prompts, key=runner.place_in_line), "Asking")


def before_generate(model, monkeypatch, hook):
    network = model._checkpoint.network
    generate = network.generate
    monkeypatch.setattr(network, "generate", lambda **given: hook(given) or generate(**given))


def test_a_batched_run_reports_no_timings_until_they_are_asked_for(qwen_omni, tmp_path):
    benchmark, spec = beeps_and_hisses(tmp_path, files=2), f"hf:{qwen_omni}"

    def run(**keywords):
        finished = earmark.evaluate_model(
            benchmark, spec, tmp_path / "run", settings={"max_tokens": 3}, **keywords
        )
        return [line.reply for line in finished.replies()], finished.report_path.read_text()

    batched, page = run()
    assert {(r.batch_size, r.latency_s, r.first_token_s, r.cost) for r in batched} == {
        (4, None, None, None)
    }
    assert "Latency" not in page
    alone, page = run(batch_size=1)
    assert [reply.text for reply in alone] == [reply.text for reply in batched]
    assert all(reply.cost and reply.latency_s for reply in alone)
    assert "Latency" in page
    assert run(batch_size=2)[0] == alone


def test_similar_lengths_share_a_batch(qwen_omni, clip, monkeypatch):
    model, paddings = model_in(qwen_omni, batch_size=2), []
    before_generate(model, monkeypatch, lambda g: paddings.append((g["attention_mask"] == 0).sum()))
    ask(model, [Prompt((clip(duration_s), "Q")) for duration_s in (1, 5, 3) * 2])
    assert paddings == [0, 0, 0]


def test_the_next_batch_is_prepared_while_the_device_works(qwen_omni, clip, monkeypatch):
    prepared, prepare = threading.Semaphore(0), LocalModel.prepare
    monkeypatch.setattr(LocalModel, "prepare", lambda *a: (prepare(*a), prepared.release())[0])
    model, waits = model_in(qwen_omni, batch_size=2), iter([4, 0])

    def wait_for_the_next_batch(_):
        assert all(prepared.acquire(timeout=60) for _ in range(next(waits)))

    before_generate(model, monkeypatch, wait_for_the_next_batch)
    assert [r.batch_size for r in ask(model, [Prompt((clip(), "Q")) for _ in range(4)])] == [2] * 4


def test_a_batch_is_halved_until_it_fits(qwen_omni, clip, monkeypatch):
    import torch

    def with_little_memory(given):
        if given["input_ids"].numel() > 1000:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    model = model_in(qwen_omni, batch_size=4)
    before_generate(model, monkeypatch, with_little_memory)
    too_long, *others = ask(model, [Prompt((clip(s), "Q")) for s in [40, *[12] * 4, *[1] * 4]])
    assert "out of memory for this prompt alone" in too_long.error
    assert [reply.batch_size for reply in others] == [2] * 4 + [4] * 4


def test_a_faulty_prompt_spoils_no_other_of_its_batch(qwen2_audio, clip):
    stereo, mono = ask(model_in(qwen2_audio), [Prompt((clip(2, channels=2),)), Prompt((clip(),))])
    assert ("--adapt mono" in stereo.error, mono.error) == (True, None)


@pytest.mark.parametrize("batch_size", [1, 2])
def test_a_model_that_returns_only_its_new_tokens(qwen2_audio, clip, monkeypatch, batch_size):
    """As MiDashengLM does, whose code is in its own repository."""
    prompts = [Prompt((clip(duration_s), "Q")) for duration_s in (1, 2)]
    model = model_in(qwen2_audio, batch_size=batch_size)
    expected, generate = ask(model, prompts), model._checkpoint.network.generate

    def without_the_prompt(**given):
        output = generate(**given)
        output.sequences = output.sequences[:, given["input_ids"].shape[1] :]
        return output

    monkeypatch.setattr(model._checkpoint.network, "generate", without_the_prompt)
    assert [r.text for r in ask(model, prompts)] == [r.text for r in expected]


def test_omnis_shorter_padding_leaves_its_features_as_they_were(qwen_omni, clip, monkeypatch):
    import torch

    checkpoint, samples = model_in(qwen_omni)._checkpoint, clip(2.999).read()[0][:, 0]
    ours = checkpoint.inputs([samples])
    monkeypatch.setattr(checkpoint.family, "processor_options", lambda *_: {})
    theirs, frames = checkpoint.inputs([samples]), ours["input_features"].shape[-1]
    assert torch.equal(ours["input_ids"], theirs["input_ids"])
    assert frames < theirs["input_features"].shape[-1] / 10
    heard = [each["input_features"][..., :300] for each in (ours, theirs)]
    torch.testing.assert_close(*heard)


def test_weights_that_do_not_fit_name_the_remedies(qwen2_audio, clip, monkeypatch):
    import torch
    import transformers

    def full(*_, **options):
        assert options["device_map"] == {"": "cuda"}
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "A card")
    monkeypatch.setattr("earmark.models.local.placement.require_packages", lambda *_: None)
    monkeypatch.setattr(transformers.AutoModelForMultimodalLM, "from_pretrained", full)
    with pytest.raises(earmark.InputError, match=r"does not fit.*dtype=bfloat16.*device_map=auto"):
        ask(model_in(qwen2_audio, dtype="float32"), [Prompt((clip(),)), Prompt((clip(),))])


def test_auto_takes_apples_gpu(qwen2_audio, monkeypatch):
    import torch

    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(earmark.InputError, match="no device mps"):
        model_in(qwen2_audio, device="mps")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert model_in(qwen2_audio).placement.device == "mps"
