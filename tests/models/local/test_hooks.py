"""Pruning and eviction inside the real architectures, with random weights."""

import numpy as np
import pytest

from earmark import ModelSettings
from earmark.models.local.weights import find_weights

pytestmark = pytest.mark.slow

PRUNINGS, EVICTIONS = ("random", "frame", "fastv", "dart"), ("random", "knorm", "snapkv", "tova")
STEPS = 4


class Bench:
    def __init__(self, folder):
        from earmark.models.local.checkpoint import Checkpoint
        from earmark.models.local.placement import Placement

        on_cpu = Placement("cpu", device_map=None, dtype="float32")
        checkpoint = Checkpoint(find_weights(str(folder)), on_cpu, trust_remote_code=False)
        first, second = np.random.default_rng(0).normal(0, 0.1, (2, 32000)).astype(np.float32)
        self.network = checkpoint.network
        self.inputs = checkpoint.inputs([first, "and", second, "Which is louder?"])
        self.is_audio = self.inputs["input_ids"][0] == checkpoint.audio_token_id

    def plain(self, **options):
        lengths = {"max_new_tokens": STEPS, "min_new_tokens": STEPS}
        return self.network.generate(
            **self.inputs, **lengths, **options, output_logits=True, return_dict_in_generate=True
        )

    def reduced(self, **settings):
        from earmark.models.local.hooks import Reduction

        reduction = Reduction(self.network, self.is_audio, ModelSettings(**settings))
        with reduction.applied():
            return self.plain(), reduction.survivors


@pytest.fixture
def bench(folder):
    return Bench(folder)


def logits(output):
    return np.stack(output.logits)


def cache_lengths(output):
    return [layer.keys.shape[2] - (STEPS - 1) for layer in output.cache.layers]


def test_hooks_that_keep_everything_change_no_logit(bench):
    expected = logits(bench.plain())
    methods = [{"prune": name} for name in PRUNINGS[:3]] + [{"evict": name} for name in EVICTIONS]
    for method in methods:
        output, _ = bench.reduced(**method, ratio=0)
        np.testing.assert_allclose(logits(output), expected, atol=1e-5, err_msg=str(method))


def test_pruning_drops_only_audio_and_only_from_its_layer_on(bench):
    whole, audio = len(bench.is_audio), int(bench.is_audio.sum())
    assert audio == 100
    for method, kept in zip(PRUNINGS, (40, 40, 40, 4 + 8 * 5), strict=True):
        output, survivors = bench.reduced(prune=method, ratio=0.6)
        assert int((~bench.is_audio[survivors]).sum()) == whole - audio
        assert cache_lengths(output) == [whole] * 2 + [whole - audio + kept] * 2


def test_pruning_equals_hiding_the_tokens_with_a_mask(bench):
    """So the survivors keep their positions, and so do the tokens that are generated."""
    import torch

    pruned, survivors = bench.reduced(prune="frame", ratio=0.6)
    dropped = sorted(set(range(len(bench.is_audio))) - set(survivors.tolist()))

    def hide(layer, arguments, options):
        new = arguments[0].shape[1]
        old = options["cache"].get_seq_length(layer.self_attn.layer_idx)
        may_see = torch.ones(new, old + new, dtype=torch.bool).tril(old)
        may_see[:, dropped] = False
        return arguments, options | {"attention_mask": may_see[None, None]}

    unpruned = bench.plain()
    for layer in bench.network.get_decoder().layers[2:]:
        layer.register_forward_pre_hook(hide, with_kwargs=True)
    np.testing.assert_allclose(logits(pruned), logits(bench.plain()), atol=1e-3)
    assert not np.allclose(logits(pruned), logits(unpruned), atol=0.01)


def test_fastv_follows_the_models_own_attention_map(bench):
    _, survivors = bench.reduced(prune="fastv", ratio=0.8)
    decoder, maps = bench.network.get_decoder(), []
    decoder.config._attn_implementation = "eager"
    decoder.layers[1].self_attn.register_forward_hook(lambda *call: maps.append(call[2][1]))
    bench.plain()
    weights = maps[0][0, :, -1].mean(dim=0)
    kept = survivors[bench.is_audio[survivors]]
    assert set(kept.tolist()) == set((weights * bench.is_audio).topk(len(kept)).indices.tolist())


def test_eviction_shrinks_every_layers_cache_after_the_first_token(bench):
    plain, positions = bench.plain(), []
    bench.network.get_decoder().register_forward_pre_hook(
        lambda _, __, options: positions.append(int(options["position_ids"].max())),
        with_kwargs=True,
    )
    whole = len(bench.is_audio)
    for method in EVICTIONS:
        output, _ = bench.reduced(evict=method, ratio=0.4)
        assert cache_lengths(output) == [int(whole * 0.6)] * 4
        np.testing.assert_allclose(output.logits[0], plain.logits[0], atol=1e-5)
        assert not np.allclose(output.logits[1], plain.logits[1], atol=0.01)
        assert positions[-STEPS:] == list(range(whole - 1, whole - 1 + STEPS))
