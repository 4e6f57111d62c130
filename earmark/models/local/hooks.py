"""Pruning and eviction as hooks on a decoder's layers, for one prompt."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch

from earmark.core.errors import InputError
from earmark.models.local import eviction, pruning
from earmark.models.local.attention import Attention, observing
from earmark.models.model import ModelSettings


def check_supported(config: Any, audio_token_id: int | None, settings: ModelSettings) -> None:
    """Check everything that can be checked before the weights are loaded."""
    text = config.get_text_config()
    layer, last = settings.prune_layer, text.num_hidden_layers - 1
    first = int(settings.prune in pruning.NEED_THE_LAYER_BEFORE)
    if settings.prune and not first <= layer <= last:
        raise InputError(
            f"{settings.prune} needs a prune_layer from {first} to {last}, not {layer}."
        )
    if settings.prune and audio_token_id is None:
        raise _unsupported(config, "its audio tokens are not marked in the prompt")
    is_sliding = getattr(text, "sliding_window", None) is not None
    kinds = getattr(text, "layer_types", None) or ["sliding_attention"] * is_sliding
    if others := set(kinds) - {"full_attention"}:
        raise _unsupported(config, f"it has layers with {min(others).replace('_', ' ')}")


class Reduction:
    """Prunes tokens, or evicts cache entries after each layer. It acts only during prefill."""

    def __init__(self, network: Any, is_audio: Any, settings: ModelSettings) -> None:
        self._config, self._decoder = network.config, network.get_decoder()
        self._is_audio = is_audio
        self._settings = settings
        self._generator = torch.Generator().manual_seed(settings.seed)
        self._is_prefill = True
        self._attention: Attention | None = None
        #: The positions that the pruning layer kept. It is None until that layer has run.
        self.survivors: Any = None

    @contextmanager
    def applied(self) -> Iterator[None]:
        layers = getattr(self._decoder, "layers", None)
        if layers is None or not hasattr(self._decoder, "norm"):
            raise _unsupported(self._config, "its decoder is not laid out like Llama's")
        with ExitStack() as hooks:
            hooks.enter_context(observing(self._decoder, self._observe))
            for number, layer in enumerate(layers):
                before, after = partial(self._before, number), partial(self._after, number)
                hooks.enter_context(layer.register_forward_pre_hook(before, with_kwargs=True))
                hooks.enter_context(layer.register_forward_hook(after, with_kwargs=True))
            yield

    def _observe(self, layer: int, attention: Attention) -> None:
        self._attention = attention if self._is_prefill else None

    def _before(self, number: int, _: Any, arguments: Any, options: dict[str, Any]) -> Any:
        # One prompt has no padding, so attention is simply causal, at any length.
        options = options | {"attention_mask": None}
        is_pruned = self._settings.prune and number >= self._settings.prune_layer
        if self._is_prefill and is_pruned and self._is_audio.any():
            hidden, *rest = arguments
            if self.survivors is None:
                self.survivors = self._choose_survivors(hidden[0])
                arguments = (hidden[:, self.survivors], *rest)
            # The tokens that are kept also keep their original positions.
            embeddings = options["position_embeddings"]
            options["position_embeddings"] = tuple(e[..., self.survivors, :] for e in embeddings)
            if options.get("position_ids") is not None:
                options["position_ids"] = options["position_ids"][..., self.survivors]
        self._attention = None
        return arguments, options

    def _after(self, number: int, _: Any, __: Any, options: dict[str, Any], ___: Any) -> None:
        if not self._is_prefill:
            return
        if self._attention is None or not {"cache", "position_embeddings"} <= options.keys():
            raise _unsupported(self._config, "its layers do not use transformers' common interface")
        if self._settings.evict:
            scores = eviction.RULES[self._settings.evict](self._attention, self._generator)
            kept = eviction.kept_positions(scores, self._settings.ratio)[None, ..., None]
            stored = options["cache"].layers[number]
            stored.keys = stored.keys.take_along_dim(kept, dim=2)
            stored.values = stored.values.take_along_dim(kept, dim=2)
        self._is_prefill = number + 1 < len(self._decoder.layers)

    def _choose_survivors(self, hidden: Any) -> Any:
        audio = self._is_audio.nonzero()[:, 0]
        evidence = pruning.Evidence(
            audio, self._attention, lambda: self._decoder.norm(hidden), self._generator
        )
        survives = ~self._is_audio
        survives[pruning.RULES[self._settings.prune or ""](evidence, self._settings.ratio)] = True
        return survives.nonzero()[:, 0]


def _unsupported(config: Any, reason: str) -> InputError:
    return InputError(
        f"Pruning and eviction do not work on {config.model_type} models: {reason}. "
        "Run it without them."
    )
