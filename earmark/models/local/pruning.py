"""Rules for pruning audio tokens. Each returns the positions in the prompt to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from earmark.models.local.attention import Attention

_PIVOTS_OF_EACH_KIND = 4


@dataclass(frozen=True)
class Evidence:
    """The information that is available at the input of the pruning layer."""

    audio_positions: Any
    #: The attention of the previous layer. It is None at layer 0.
    attention: Attention | None
    #: The previous layer's output after the model's final norm, with the shape (positions,
    #: features).
    normed_output: Callable[[], Any]
    generator: Any


def keep_random(evidence: Evidence, ratio: float) -> Any:
    audio = evidence.audio_positions
    order = torch.randperm(len(audio), generator=evidence.generator).to(audio.device)
    return audio[order[: max(1, _kept(audio, ratio))]]


def keep_frame(evidence: Evidence, ratio: float) -> Any:
    """Keep evenly spaced tokens."""
    audio = evidence.audio_positions
    count = max(1, _kept(audio, ratio))
    return audio[[int(index * (len(audio) / count)) for index in range(count)]]


def keep_fastv(evidence: Evidence, ratio: float) -> Any:
    """Keep the tokens that the prompt's last token attends to most."""
    assert evidence.attention
    audio, weights = evidence.audio_positions, evidence.attention.weights_of_last(1).mean(dim=0)[0]
    return audio[weights[audio].topk(_kept(audio, ratio)).indices]


def keep_dart(evidence: Evidence, ratio: float) -> Any:
    """Keep a few pivots with large attention keys, and the tokens least like each pivot."""
    assert evidence.attention
    audio, output = evidence.audio_positions, evidence.normed_output().float()
    key_norms = evidence.attention.keys.float().abs().sum(dim=(0, 2))
    after_audio = torch.arange(int(audio[-1]) + 1, len(output), device=audio.device)
    audio_pivots, text_pivots = (
        among[key_norms[among].topk(min(_PIVOTS_OF_EACH_KIND, len(among))).indices]
        for among in (audio, after_audio)
    )
    per_pivot = int(len(audio) * (1 - ratio) / (2 * _PIVOTS_OF_EACH_KIND))
    is_kept = torch.isin(audio, audio_pivots)
    # The order of the pivots affects the result. The published method iterates over a set, so we do
    # too.
    for pivot in set(audio_pivots.tolist() + text_pivots.tolist()):
        free = (~is_kept).nonzero()[:, 0]
        similarity = torch.cosine_similarity(output[audio[free]], output[pivot][None])
        is_kept[free[similarity.topk(min(per_pivot, len(free)), largest=False).indices]] = True
    return audio[is_kept]


def _kept(audio: Any, ratio: float) -> int:
    return int(len(audio) * (1 - ratio))


RULES = {"random": keep_random, "frame": keep_frame, "fastv": keep_fastv, "dart": keep_dart}
NEED_THE_LAYER_BEFORE = {"fastv", "dart"}
