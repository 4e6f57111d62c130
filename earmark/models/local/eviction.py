"""Rules for KV-cache eviction. Each returns scores with the shape (KV heads, positions)."""

from typing import Any

import torch

from earmark.models.local.attention import Attention
from earmark.models.model import RequestError

_WINDOW = 64
_SMOOTHING = 5


def score_random(attention: Attention, generator: Any) -> Any:
    return torch.rand(attention.keys.shape[:2], generator=generator).to(attention.keys.device)


def score_knorm(attention: Attention, generator: Any) -> Any:
    return -attention.keys.float().norm(dim=-1)


def score_snapkv(attention: Attention, generator: Any) -> Any:
    heads, positions, _ = attention.keys.shape
    if positions <= _WINDOW:
        raise RequestError(f"SnapKV needs a prompt of more than {_WINDOW} tokens")
    weights = attention.weights_of_last(_WINDOW)[..., :-_WINDOW].mean(dim=1)
    smoothed = torch.nn.functional.avg_pool1d(weights, _SMOOTHING, 1, _SMOOTHING // 2)
    return _with_top_scores(smoothed.view(heads, -1, positions - _WINDOW).mean(dim=1), _WINDOW)


def score_tova(attention: Attention, generator: Any) -> Any:
    weights = attention.weights_of_last(1)[:, 0, :-1].mean(dim=0)
    return _with_top_scores(weights.expand(len(attention.keys), -1), 1)


def kept_positions(scores: Any, ratio: float) -> Any:
    """Return the highest-scoring positions of each head, in their original order."""
    count = max(1, int(scores.shape[1] * (1 - ratio)))
    return scores.topk(count).indices.sort().values


def _with_top_scores(weights: Any, count: int) -> Any:
    """Append scores that are above any attention weight. The latest positions score highest."""
    top = 2 + torch.arange(count, device=weights.device).expand(len(weights), -1)
    return torch.cat([weights, top], dim=1)


RULES = {"random": score_random, "knorm": score_knorm, "snapkv": score_snapkv, "tova": score_tova}
