"""Generate one reply with a loaded network, and measure its cost."""

from contextlib import nullcontext
from typing import Any

import torch

from earmark.models.local.checkpoint import Checkpoint
from earmark.models.local.hooks import Reduction
from earmark.models.local.meter import Meter
from earmark.models.model import ModelSettings, RequestError
from earmark.models.prompt import Cost, Reply

# A checkpoint's own penalties would apply even without sampling, and change the chosen token.
_GREEDY = {"do_sample": False, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}


def generate(
    checkpoint: Checkpoint,
    inputs: Any,
    settings: ModelSettings,
    max_tokens: int,
    temperature: float,
) -> Reply:
    network, tokenizer = checkpoint.network, checkpoint.processor.tokenizer
    inputs = inputs.to(network.device, network.dtype)
    prompt = inputs["input_ids"][0]
    context = getattr(network.config.get_text_config(), "max_position_embeddings", None)
    if context and len(prompt) >= context:
        raise RequestError(f"the prompt is longer than the model's context of {context:,} tokens")
    token_id = checkpoint.audio_token_id
    is_audio = prompt == (-1 if token_id is None else token_id)
    reduction = Reduction(network, is_audio, settings) if settings.ratio else None
    stops = _stop_tokens(network, tokenizer)
    sampling = {"do_sample": True, "temperature": temperature} if temperature else _GREEDY
    torch.manual_seed(settings.seed)
    try:
        with torch.inference_mode(), reduction.applied() if reduction else nullcontext():
            meter = Meter(network.device)
            output = network.generate(
                **inputs,
                **sampling,
                max_new_tokens=max_tokens,
                num_beams=1,
                eos_token_id=stops,
                use_cache=True,
                logits_processor=[meter],
                return_dict_in_generate=True,
            )
            prefill_s, decode_s = meter.prefill_and_decode_s()
    except torch.OutOfMemoryError as error:
        raise RequestError("the device ran out of memory") from error
    tokens = output.sequences[0, len(prompt) :].tolist()
    survivors = reduction.survivors if reduction else None
    cost = Cost(
        audio_tokens=int(is_audio.sum()),
        kept_audio_tokens=int((is_audio if survivors is None else is_audio[survivors]).sum()),
        cache_bytes=_cache_bytes(output),
        prefill_s=round(prefill_s, 5),
        decode_s=round(decode_s, 5),
        peak_bytes=meter.peak_bytes(),
        memory="GPU" if meter.is_gpu else "process",
        device=checkpoint.device_name,
    )
    return Reply(
        text=tokenizer.decode(tokens, skip_special_tokens=True),
        cut_short=tokens[-1] not in stops,
        input_tokens=len(prompt),
        output_tokens=len(tokens),
        latency_s=round(prefill_s + decode_s, 5),
        first_token_s=cost.prefill_s,
        cost=cost,
    )


def _stop_tokens(network: Any, tokenizer: Any) -> list[int]:
    """Include the tokenizer's stop token, because Omni's text model defines none."""
    named = network.generation_config.eos_token_id
    stops = [*(named if isinstance(named, list) else [named]), tokenizer.eos_token_id]
    return [token for token in stops if token is not None]


def _cache_bytes(output: Any) -> int:
    layers = getattr(output.get("cache"), "layers", ())
    states = (getattr(layer, name, None) for layer in layers for name in ("keys", "values"))
    return sum(each.nbytes for each in states if each is not None)
