"""Each rule on an example small enough to work out on paper."""

import math

import pytest

torch = pytest.importorskip("torch", reason="needs torch: make test installs it")

from earmark.models.local import eviction, pruning  # noqa: E402
from earmark.models.local.attention import Attention  # noqa: E402

pytestmark = pytest.mark.slow


def attention_with(*weights_by_head):
    """One feature a head, such that every query attends in proportion to the given weights."""
    keys = torch.tensor(weights_by_head, dtype=torch.float).log()[..., None]
    return Attention(torch.ones_like(keys), keys, scaling=1)


def kept(rule, ratio, audio, attention=None, output=None, seed=0):
    generator = torch.Generator().manual_seed(seed)
    evidence = pruning.Evidence(torch.tensor(audio), attention, lambda: output, generator)
    return sorted(pruning.RULES[rule](evidence, ratio).tolist())


def staying(rule, ratio, attention, seed=0):
    scores = eviction.RULES[rule](attention, torch.Generator().manual_seed(seed))
    return eviction.kept_positions(scores, ratio).tolist()


def test_frame():
    assert kept("frame", 0.6, range(100, 110)) == [100, 102, 105, 107]
    assert kept("frame", 0.9, range(100, 110)) == [100]  # 10 * (1 - 0.9) truncates to 0


def test_random_pruning():
    first, again, other = (kept("random", 0.7, range(5, 55), seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert len(set(first) & set(range(5, 55))) == 15


def test_fastv_averages_the_heads_and_ignores_text():
    # Positions 1 to 4 are audio. Their mean weights, in twentieths, are 3, 1, 3.5 and 2.5.
    attention = attention_with([9, 5, 1, 1, 3, 1], [9, 1, 1, 6, 2, 1])
    assert kept("fastv", 0.5, [1, 2, 3, 4], attention) == [1, 3]


def test_dart():
    # 24 audio tokens, then 5 of text. The largest keys make 0-3 and 25-28 the pivots.
    key_sizes = [9] * 4 + [1] * 20 + [2] + [5] * 4
    attention = Attention(None, torch.tensor(key_sizes, dtype=torch.float)[None, :, None], 1)
    # Outputs are directions: audio pivots at 0 degrees, text pivots at 180, token n at 7n.
    degrees = [0] * 4 + [7 * n for n in range(4, 24)] + [90] + [180] * 4
    output = torch.tensor([[math.cos(d), math.sin(d)] for d in map(math.radians, degrees)])
    # T = int(24 * 0.4 / 8) = 1. Audio pivots take 23 to 20, text pivots 4 to 7.
    assert kept("dart", 0.6, range(24), attention, output) == [*range(8), 20, 21, 22, 23]


def test_knorm_keeps_each_heads_smallest_keys():
    keys = torch.tensor([[[3, 4], [0, 1], [-6, 0], [2, 2]], [[1, 0], [9, 9], [0, 2], [4, 0]]])
    assert staying("knorm", 0.5, Attention(None, keys, 1)) == [[1, 3], [0, 2]]


def test_tova_keeps_the_same_positions_in_every_head_and_always_the_last():
    attention = attention_with([8, 1, 1, 3, 6, 1], [1, 2, 7, 3, 6, 1])
    assert staying("tova", 0.5, attention) == [[0, 4, 5]] * 2


def test_snapkv_keeps_the_window_and_the_neighbours_of_each_heads_peak():
    first, second = ([50 if n == peak else 1 for n in range(100)] for peak in (10, 30))
    window = list(range(36, 100))
    assert staying("snapkv", 0.305, attention_with(first, second)) == [
        [8, 9, 10, 11, 12, *window],
        [28, 29, 30, 31, 32, *window],
    ]


def test_random_eviction_differs_by_head_and_repeats():
    attention = attention_with([1] * 40, [1] * 40)
    first, second = staying("random", 0.75, attention)
    assert len(first) == 10
    assert first != second
    assert staying("random", 0.75, attention) == [first, second]
