"""`hf:REPO`: an audio-language model in this process."""

from typing import Any

import numpy as np

from earmark.audio.samples import Block, as_float
from earmark.core.errors import InputError
from earmark.models.audio_fitting import AudioFitter, plan_delivery
from earmark.models.chat.profiles import Limits
from earmark.models.local.pretrained import import_transformers
from earmark.models.model import BlockingModel, ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply

_MAX_TOKENS = 2048  # enough for a transcript of five minutes


class LocalModel(BlockingModel):
    ARGUMENT = "REPO"
    CAN_REDUCE = True

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        import_transformers()
        from earmark.models.local.checkpoint import open_checkpoint
        from earmark.models.local.hooks import check_supported

        if settings.base_urls:
            raise InputError(f"{spec} runs in this process. For a server, use openai:NAME.")
        self._checkpoint = checkpoint = open_checkpoint(
            self.argument, settings.device, settings.dtype, settings.trust_remote_code
        )
        if settings.ratio:
            check_supported(checkpoint.config, checkpoint.audio_token_id, settings)
        self._is_warm = False

    def identity(self) -> list[object]:
        """The device is part of the identity, because a reply includes its timings."""
        checkpoint, names = self._checkpoint, {"temperature", "max_tokens", "seed"}
        names |= {"prune", "prune_layer", "evict", "ratio"} if self.settings.ratio else set()
        hardware = [checkpoint.device_name, checkpoint.dtype]
        settings = self.settings.model_dump(include=names)
        return [*super().identity(), checkpoint.weights.pin, hardware, settings]

    def pin(self) -> str | None:
        return self._checkpoint.weights.pin or super().pin()

    def adaptations(self, prompt: Prompt) -> object:
        return self._plan(prompt).adaptations()

    def compute(self, prompt: Prompt) -> Reply:
        from earmark.models.local.generation import generate

        checkpoint = self._checkpoint
        settings = self.settings.replace(seed=prompt.seed_from(self.settings.seed))
        delivery = self._plan(prompt).at_rate(checkpoint.rate_hz)
        inputs = self._inputs(delivery, prompt.system)
        # The first pass is slow, because it loads kernels and allocates buffers.
        if not self._is_warm:
            generate(checkpoint, inputs, settings, max_tokens=2, temperature=0)
            self._is_warm = True
        temperature = prompt.temperature if settings.temperature is None else settings.temperature
        max_tokens = settings.max_tokens or prompt.max_tokens or _MAX_TOKENS
        reply = generate(checkpoint, inputs, settings, max_tokens, temperature or 0)
        return reply.replace(sent=tuple(clip.record("float32") for clip in delivery.clips))

    def _plan(self, prompt: Prompt) -> AudioFitter:
        longest_s = max((part.shape.duration_s for part in prompt.audio), default=0)
        limits = Limits(
            max_channels=1,
            max_clips=self._checkpoint.family.MAX_CLIPS,
            max_seconds=self._checkpoint.window_s(longest_s),
        )
        return plan_delivery(prompt, limits, self.settings.adapt)

    def _inputs(self, delivery: AudioFitter, system: str | None) -> Any:
        parts: list[str | Block] = [
            part
            if isinstance(part, str)
            else np.concatenate(
                [as_float(block)[:, 0] for block in part.blocks()], dtype=np.float32
            )
            for part in delivery.parts
        ]
        try:
            return self._checkpoint.inputs(parts, system)
        except ValueError as error:
            raise RequestError(f"the model's processor refused the prompt: {error}") from error
