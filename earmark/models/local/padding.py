"""Putting the inputs of several prompts into one batch."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.functional import pad

#: These have a value for each token. A reply follows its prompt, so they are padded on the left.
_PER_TOKEN = ("input_ids", "attention_mask", "token_type_ids", "mm_token_type_ids")


def padded_batch(inputs: Sequence[Mapping[str, Any]], pad_token_id: int) -> dict[str, Any]:
    """Every tensor has its prompts or its clips along the first axis."""
    if len(inputs) == 1:
        return dict(inputs[0])
    return {
        name: stacked(
            [torch.as_tensor(each[name]) for each in inputs],
            on_the_left=name in _PER_TOKEN,
            value=pad_token_id if name == "input_ids" else 0,
        )
        for name in inputs[0]
    }


@contextmanager
def encoding_each_alone(network: Any, inputs: Sequence[Mapping[str, Any]]) -> Iterator[None]:
    """Let the audio encoder see each prompt's clips without the padding of their batch."""
    encode = network.model.get_audio_features

    def encode_each(*padded: Any, **options: Any) -> Any:
        outputs, first = [], 0
        for clips, frames, _ in (each["input_features"].shape for each in inputs):
            outputs.append(encode(*(t[first : first + clips, :frames] for t in padded), **options))
            first += clips
        joined = outputs[0]
        # Gemma's mask is true where there is no audio.
        for name, filler in (("pooler_output", 0), ("audio_mel_mask", 1)):
            if getattr(joined, name, None) is not None:
                setattr(joined, name, stacked([getattr(o, name) for o in outputs], value=filler))
        return joined

    network.model.get_audio_features = encode_each
    try:
        yield
    finally:
        del network.model.get_audio_features


def stacked(tensors: Sequence[Any], on_the_left: bool = False, value: int = 0) -> Any:
    """Join tensors along their first axis, after padding them to one size along the others."""
    sizes = [max(along) for along in zip(*(tensor.shape for tensor in tensors), strict=True)]

    def padded(tensor: Any) -> Any:
        gaps = [size - own for size, own in zip(sizes[:0:-1], tensor.shape[:0:-1], strict=True)]
        edges = [edge for gap in gaps for edge in ((gap, 0) if on_the_left else (0, gap))]
        return pad(tensor, edges, value=value)

    return torch.cat(list(map(padded, tensors)))
