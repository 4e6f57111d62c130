"""Generate replies with a loaded network. For a single prompt, its cost can be measured."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import torch
from transformers import BatchFeature

from earmark.models.local.checkpoint import Checkpoint
from earmark.models.local.hooks import Reduction
from earmark.models.local.meter import Meter
from earmark.models.local.padding import encoding_each_alone, padded_batch
from earmark.models.model import ModelSettings
from earmark.models.prompt import Cost, Reply

# A checkpoint's own penalties would apply even without sampling, and change the chosen token.
_GREEDY = {"do_sample": False, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}


class Decoding(NamedTuple):
    max_tokens: int
    temperature: float = 0
    seed: int = 0


def generate(checkpoint: Checkpoint, inputs: Sequence[Any], decoding: Decoding) -> list[Reply]:
    batch = _on_device(checkpoint, inputs)
    hears_padding = checkpoint.family.HEARS_PADDING
    with encoding_each_alone(checkpoint.network, inputs) if hears_padding else nullcontext():
        return _replies(checkpoint, batch, _run(checkpoint, batch, decoding))


def generate_measured(
    checkpoint: Checkpoint, inputs: Any, decoding: Decoding, settings: ModelSettings
) -> Reply:
    network, batch = checkpoint.network, _on_device(checkpoint, [inputs])
    token_id = checkpoint.audio_token_id
    is_audio = batch["input_ids"][0] == (-1 if token_id is None else token_id)
    reduction = Reduction(network, is_audio, settings) if settings.ratio else None
    with reduction.applied() if reduction else nullcontext():
        meter = Meter({parameter.device for parameter in network.parameters()})
        output = _run(checkpoint, batch, decoding, logits_processor=[meter])
        prefill_s, decode_s = meter.prefill_and_decode_s()
    survivors = reduction.survivors if reduction else None
    cost = Cost(
        audio_tokens=int(is_audio.sum()),
        kept_audio_tokens=int((is_audio if survivors is None else is_audio[survivors]).sum()),
        cache_bytes=_cache_bytes(output),
        prefill_s=round(prefill_s, 5),
        decode_s=round(decode_s, 5),
        peak_bytes=meter.peak_bytes(),
        memory="GPU" if meter.is_cuda else "process",
        device=checkpoint.placement.name,
    )
    (reply,) = _replies(checkpoint, batch, output)
    latency_s = round(prefill_s + decode_s, 5)
    return reply.replace(latency_s=latency_s, first_token_s=cost.prefill_s, cost=cost)


def _on_device(checkpoint: Checkpoint, inputs: Sequence[Any]) -> Any:
    network = checkpoint.network
    batch = BatchFeature(padded_batch(inputs, _stop_tokens(checkpoint)[0]))
    return batch.to(network.device, network.dtype)


def _run(checkpoint: Checkpoint, batch: Any, decoding: Decoding, **options: Any) -> Any:
    stops, temperature = _stop_tokens(checkpoint), decoding.temperature
    torch.manual_seed(decoding.seed)
    with torch.inference_mode():
        return checkpoint.network.generate(
            **batch,
            **({"do_sample": True, "temperature": temperature} if temperature else _GREEDY),
            **options,
            max_new_tokens=decoding.max_tokens,
            num_beams=1,
            eos_token_id=stops,
            pad_token_id=stops[0],
            use_cache=True,
            return_dict_in_generate=True,
        )


def _replies(checkpoint: Checkpoint, batch: Any, output: Any) -> list[Reply]:
    prompts, sequences, stops = batch["input_ids"], output.sequences, _stop_tokens(checkpoint)
    # A model that passes embeddings to its decoder, such as MiDashengLM, returns no prompt.
    if torch.equal(sequences[:, : prompts.shape[1]].cpu(), prompts.cpu()):
        sequences = sequences[:, prompts.shape[1] :]
    lengths = batch.get("attention_mask", torch.ones_like(prompts)).sum(dim=1).tolist()
    replies = []
    for length, tokens in zip(lengths, sequences.tolist(), strict=True):
        end = next((at + 1 for at, token in enumerate(tokens) if token in stops), None)
        replies.append(
            Reply(
                text=checkpoint.text_of(tokens[:end]),
                cut_short=end is None,
                input_tokens=length,
                output_tokens=len(tokens[:end]),
            )
        )
    return replies


def _stop_tokens(checkpoint: Checkpoint) -> list[int]:
    """Include the tokenizer's stop token, because Omni's text model defines none."""
    named = checkpoint.network.generation_config.eos_token_id
    tokenizer = checkpoint.processor.tokenizer
    stops = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return [token for token in stops if token is not None]


def _cache_bytes(output: Any) -> int:
    layers = getattr(output.get("cache"), "layers", ())
    states = (getattr(layer, name, None) for layer in layers for name in ("keys", "values"))
    return sum(each.nbytes for each in states if each is not None)
