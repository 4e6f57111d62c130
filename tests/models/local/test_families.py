"""Each family in the manual's table, as a tiny checkpoint with random weights.

Some need packages that do not work beside the CPU build of torch from PyTorch's own index, so
`.ci/run` runs this file in an environment from conda-forge.
"""

import re
from pathlib import Path

import pytest

import earmark
from earmark.core.storage.cache import Cache
from earmark.models.model import RequestError, load_model
from earmark.models.prompt import AudioPart, Prompt
from earmark.models.runner import Runner
from tests.support import tiny_models
from tests.support.listeners import beeps_and_hisses

pytestmark = pytest.mark.slow

FAMILIES = {
    "Qwen2-Audio": (tiny_models.write_qwen2_audio, []),
    "Qwen2.5-Omni": (tiny_models.write_qwen_omni, []),
    "Qwen3-Omni": (tiny_models.write_qwen3_omni, []),
    "Audio Flamingo 3": (tiny_models.write_audio_flamingo3, []),
    "Music Flamingo": (tiny_models.write_music_flamingo, []),
    "Voxtral": (tiny_models.write_voxtral, ["mistral_common"]),
    "Granite Speech": (tiny_models.write_granite_speech, ["torchaudio", "peft"]),
    "Gemma 3n": (tiny_models.write_gemma3n, ["timm", "torchvision"]),
}


@pytest.fixture(scope="module", params=FAMILIES)
def family(request):
    return request.param


@pytest.fixture(scope="module")
def checkpoint(family, tmp_path_factory):
    write, modules = FAMILIES[family]
    for module in ("torch", *modules):
        pytest.importorskip(module, reason=f"needs {module}: see .ci/run")
    return write(tmp_path_factory.mktemp("checkpoint"))


def model_in(folder, max_tokens=2, **settings):
    return load_model(f"hf:{folder}", earmark.ModelSettings(max_tokens=max_tokens, **settings))


def first_logits(model, *parts, **fields):
    """The logits of the first token of the model's reply."""
    seen, head = [], model._checkpoint.network.get_output_embeddings()
    with head.register_forward_hook(lambda *call: seen.append(call[2][0, -1].clone())):
        reply = model.compute(Prompt(parts, **fields))
    return seen[-reply.output_tokens]


def differ(first, second):
    return (first - second).abs().max() > 1e-4


def test_the_audio_changes_the_logits(checkpoint, tmp_path):
    benchmark = beeps_and_hisses(tmp_path, files=1, duration_s=1)
    one, other = (AudioPart(benchmark.audio_path(i.audio[0]), i.id) for i in benchmark.items)
    model = model_in(checkpoint)
    logits = first_logits(model, one, "What is it?")
    assert not differ(logits, first_logits(model, one, "What is it?"))
    assert differ(logits, first_logits(model, other, "What is it?"))
    assert differ(logits, first_logits(model, one, "What is it?", system="Be brief."))


def test_max_tokens_holds_with_and_without_audio(checkpoint, clip):
    for parts in ((clip(1), "What is it?"), ("What is it?",)):
        replies = [model_in(checkpoint, count).compute(Prompt(parts)) for count in (1, 4)]
        assert [(reply.output_tokens, reply.cut_short) for reply in replies] == [
            (1, True),
            (4, True),
        ]
        assert (replies[0].cost.audio_tokens > 0) == (len(parts) == 2)


def test_a_second_clip_is_heard_or_refused(checkpoint, family, clip):
    first, second, third, model = clip(1), clip(2), clip(2), model_in(checkpoint)
    if "Flamingo" in family:
        with pytest.raises(RequestError, match="--adapt join"):
            model.compute(Prompt((first, second, "Which?")))
        model = model_in(checkpoint, adapt="join")
    assert differ(*(first_logits(model, first, "or", each, "Which?") for each in (second, third)))


def test_a_long_clip_is_heard_whole_or_refused(checkpoint, family, clip):
    prompt, model = Prompt((clip(40), "What ends it?")), model_in(checkpoint, 1)
    if family in ("Qwen2-Audio", "Gemma 3n"):
        with pytest.raises(RequestError, match="longer than the 30 s"):
            model.compute(prompt)
    else:
        shorter = model.compute(Prompt((clip(30), "What ends it?")))
        assert model.compute(prompt).cost.audio_tokens > shorter.cost.audio_tokens


def test_a_batch_gives_the_replies_of_single_prompts(checkpoint, family, clip):
    import torch

    clips = [clip(duration_s) for duration_s in (0.7, 3.13, 1.5, 9)]
    prompts = [Prompt((each, "What is it?" * n)) for n, each in enumerate(clips, 1)]
    prompts += [Prompt((clips[0], "and", clips[1], "Which?")), Prompt(("Hi",)), Prompt(("Hello",))]
    replies, logits = {}, {}
    for size in (1, 5):
        model = model_in(checkpoint, 8, batch_size=size, adapt="join")
        runner, seen = Runner(model, Cache()), []
        head = model._checkpoint.network.get_output_embeddings()
        with head.register_forward_hook(lambda *call, seen=seen: seen.extend(call[2][:, -1])):
            replies[size] = runner.run(runner.ask, prompts, "Asking")
        logits[size] = torch.stack(seen)
    alone, batched = ([(r.text, r.input_tokens, r.sent) for r in replies[n]] for n in (1, 5))
    assert alone == batched
    assert {reply.batch_size for reply in replies[5][1:5]} == {4 if family == "Qwen3-Omni" else 5}
    # A tiny model may give the same text although its audio was padded wrongly.
    assert torch.cdist(logits[1], logits[5], p=float("inf")).min(dim=1).values.max() < 2e-3


def test_a_device_map_gives_the_same_reply(qwen2_audio, clip):
    """There is only the CPU to spread it over."""
    pytest.importorskip("accelerate", reason="needs accelerate: see .ci/run")
    prompt = Prompt((clip(1), "What is it?"))
    plain, spread = (model_in(qwen2_audio, **each) for each in ({}, {"device_map": "auto"}))
    assert plain._checkpoint is not spread._checkpoint
    assert plain.compute(prompt).text == spread.compute(prompt).text


def test_pruning_works_or_is_refused(checkpoint, family, clip):
    if family == "Gemma 3n":
        with pytest.raises(earmark.InputError, match="sliding attention"):
            model_in(checkpoint, prune="fastv", ratio=0.5)
    else:
        cost = model_in(checkpoint, prune="fastv", ratio=0.5).compute(Prompt((clip(2), "Q"))).cost
        assert 0 < cost.kept_audio_tokens == cost.audio_tokens // 2


def test_a_missing_package_is_named(checkpoint, family, monkeypatch):
    monkeypatch.setattr("earmark.models.local.pretrained.find_spec", lambda _: None)
    monkeypatch.setattr("earmark.models.local.checkpoint._in_use", {})  # not another test's
    if modules := FAMILIES[family][1]:
        command = f"pip install {' '.join(modules).replace('_', '-')}$"
        with pytest.raises(earmark.InputError, match=command):
            model_in(checkpoint)
    else:
        assert model_in(checkpoint).pin()


def test_granites_adapter_is_applied(tmp_path, clip):
    for module in ("torch", "torchaudio", "peft"):
        pytest.importorskip(module, reason=f"needs {module}: see .ci/run")
    folder, part = tiny_models.write_granite_speech(tmp_path / "granite"), clip(1)
    adapted = first_logits(model_in(folder), part, "Q")
    for file in folder.glob("adapter_*"):
        file.unlink()
    assert differ(adapted, first_logits(model_in(folder), part, "Q"))


def test_the_manual_lists_exactly_these_families():
    page = (Path(__file__).parents[3] / "docs/researcher/local-models.md").read_text(
        encoding="utf-8"
    )
    table = re.search(r"^\| Family .*?\n\n", page, re.MULTILINE | re.DOTALL)[0]
    assert [row.split("|")[1].strip() for row in table.strip().splitlines()[2:]] == list(FAMILIES)
