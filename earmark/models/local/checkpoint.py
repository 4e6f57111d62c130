"""A Hugging Face repository or folder. Its weights are loaded only when they are first needed."""

import math
import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import torch
import transformers

from earmark.audio.samples import Block
from earmark.core.errors import InputError
from earmark.models.local.families import SERVED_BY_VLLM, family_of
from earmark.models.local.placement import Placement
from earmark.models.local.pretrained import loading, require_packages
from earmark.models.local.weights import Weights, find_weights

_TAIL_S = 0.1


class Checkpoint:
    def __init__(self, weights: Weights, placement: Placement, trust_remote_code: bool) -> None:
        self.weights = weights
        self.repository = repository = weights.repository
        self.placement = placement
        # One thread prepares prompts while another reads replies, but a tokenizer serves only one.
        self._using_processor = threading.RLock()
        self._options = {"trust_remote_code": trust_remote_code, "revision": weights.commit}
        with loading(repository):
            _refuse_unsupported(weights)
            self.config = transformers.AutoConfig.from_pretrained(repository, **self._options)
            self.family = family_of(self.config)
            require_packages(repository, self.family.packages())
            self.processor = self.family.load_processor(repository, **self._options)
        extractor = getattr(self.processor, "feature_extractor", None) or getattr(
            self.processor, "audio_processor", None
        )
        has_template = bool(getattr(self.processor, "chat_template", None))
        if extractor is None or (self.family.NEEDS_CHAT_TEMPLATE and not has_template):
            raise InputError(
                f"{repository} is not an audio-language model: its audio processor or its chat "
                "template is missing. For Whisper, use whisper:REPO."
            )
        self.rate_hz: int = extractor.sampling_rate
        self._longest_heard_s, self._window_s = 1, math.inf

    @cached_property
    def network(self) -> Any:
        name = self.family.NETWORK_CLASS
        if "AutoModelForCausalLM" in getattr(self.config, "auto_map", ()):
            name = "AutoModelForCausalLM"
        with loading(self.repository):
            return self.placement.load(
                getattr(transformers, name), self.repository, **self._options
            )

    @property
    def context_tokens(self) -> int | None:
        return getattr(self.config.get_text_config(), "max_position_embeddings", None)

    @property
    def audio_token_id(self) -> int | None:
        holders = (self.processor, self.config, getattr(self.config, "thinker_config", None))
        ids = (getattr(holder, "audio_token_id", None) for holder in holders)
        return next((each for each in ids if each is not None), None)

    def inputs(self, parts: Sequence[str | Block], system: str | None = None) -> Any:
        """Build the inputs with the model's chat template. Audio must be mono, at `rate_hz`."""
        with self._using_processor:
            return self.family.inputs(self.processor, parts, system)

    def text_of(self, tokens: Sequence[int]) -> str:
        with self._using_processor:
            return str(self.processor.tokenizer.decode(tokens, skip_special_tokens=True))

    def window_s(self, duration_s: float) -> float | None:
        """Return how many seconds of a clip this long the processor keeps, or None if it keeps all.

        We measure this, because a processor's settings do not say whether it cuts or chunks long
        audio.
        """
        with self._using_processor:
            return self._measured_window_s(duration_s)

    def _measured_window_s(self, duration_s: float) -> float | None:
        too_long_s = math.ceil(duration_s)
        if self._longest_heard_s < too_long_s and self._window_s == math.inf:
            if self._hears_the_end(too_long_s):
                self._longest_heard_s = too_long_s
                return None
            while too_long_s - self._longest_heard_s > 1:
                middle_s = (self._longest_heard_s + too_long_s) // 2
                if self._hears_the_end(middle_s):
                    self._longest_heard_s = middle_s
                else:
                    too_long_s = middle_s
            self._window_s = self._longest_heard_s
        return self._window_s if duration_s > self._window_s else None

    def _hears_the_end(self, duration_s: int) -> bool:
        silence = np.zeros(duration_s * self.rate_hz, np.float32)
        beep, tail = silence.copy(), round(_TAIL_S * self.rate_hz)
        beep[-tail:] = np.sin(np.arange(tail))
        features = []
        for samples in (silence, beep):
            torch.manual_seed(0)  # Some feature extractors add random dither.
            features.append(
                [each for each in self.inputs([samples]).values() if torch.is_tensor(each)]
            )
        return not all(map(torch.equal, *features))


_in_use: WeakValueDictionary[object, Checkpoint] = WeakValueDictionary()


def open_checkpoint(repository: str, placement: Placement, trust_remote_code: bool) -> Checkpoint:
    """Open a checkpoint. Models that exist at the same time, as in a sweep, share their weights."""
    arguments = (find_weights(repository), placement, trust_remote_code)
    return _in_use.get(arguments) or _in_use.setdefault(arguments, Checkpoint(*arguments))


def _refuse_unsupported(weights: Weights) -> None:
    """Read the configuration as plain data, so that none of the repository's code is needed."""
    stored, _ = transformers.PreTrainedConfig.get_config_dict(
        weights.repository, revision=weights.commit
    )
    if name := SERVED_BY_VLLM.get(stored.get("model_type", "")):
        raise InputError(
            f"{name} cannot run in this process. Start `vllm serve {weights.repository}`, and use "
            f"--model openai:{weights.repository} --profile vllm --base-url URL."
        )
