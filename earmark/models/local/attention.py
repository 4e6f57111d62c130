"""Observe each layer's attention queries and keys through transformers' attention interface.

Asking the model for its attention maps would force the eager kernel, and would store a matrix that
grows with the square of the audio's length. That would distort the costs that we measure.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface

_NAME = "sdpa_observed"


@dataclass(frozen=True)
class Attention:
    """One layer's states after the rotary embedding, as (heads, positions, features)."""

    queries: Any
    keys: Any
    scaling: float

    def weights_of_last(self, count: int) -> Any:
        """Return the weights of the last `count` queries, as (heads, count, positions)."""
        keys = self.keys.repeat_interleave(len(self.queries) // len(self.keys), dim=0)
        logits = (self.queries[:, -count:] @ keys.mT).float() * self.scaling
        positions = torch.arange(keys.shape[1], device=keys.device)
        is_future = positions > positions[-count:, None]
        return logits.masked_fill(is_future, -torch.inf).softmax(dim=-1)


@contextmanager
def observing(decoder: Any, observe: Callable[[int, Attention], None]) -> Iterator[None]:
    """Calls `observe` with each layer's number and states, and changes no result."""
    attend = AttentionInterface()["sdpa"]

    def observed(module: Any, query: Any, key: Any, *rest: Any, **options: Any) -> Any:
        scaling = options.get("scaling") or query.shape[-1] ** -0.5
        observe(module.layer_idx, Attention(query[0], key[0], scaling))
        return attend(module, query, key, *rest, **options)

    AttentionInterface.register(_NAME, observed)
    AttentionMaskInterface.register(_NAME, AttentionMaskInterface()["sdpa"])
    before, decoder.config._attn_implementation = decoder.config._attn_implementation, _NAME
    try:
        yield
    finally:
        decoder.config._attn_implementation = before
        AttentionInterface.register(_NAME, attend)  # This releases the observer's tensors.
