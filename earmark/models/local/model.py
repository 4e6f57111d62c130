"""`hf:REPO`: an audio-language model in this process."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from earmark.audio.samples import Block, as_float
from earmark.core.digests import seeded_random
from earmark.core.errors import InputError
from earmark.models.audio_fitting import AudioFitter, plan_delivery
from earmark.models.chat.profiles import Limits
from earmark.models.local.batching_model import BatchingModel, Prepared
from earmark.models.model import ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply

_MAX_TOKENS = 2048  # enough for a transcript of five minutes


class LocalModel(BatchingModel):
    CAN_REDUCE = True

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        from earmark.models.local.checkpoint import open_checkpoint
        from earmark.models.local.hooks import check_supported

        if settings.base_urls:
            raise InputError(f"{spec} runs in this process. For a server, use openai:NAME.")
        self._checkpoint = checkpoint = open_checkpoint(
            self.argument, self.placement, settings.trust_remote_code
        )
        if settings.ratio:
            check_supported(checkpoint.config, checkpoint.audio_token_id, settings)
        self._is_warm = False

    def identity(self) -> list[object]:
        """The device is part of the identity, because a reply may include its timings."""
        names = {"temperature", "max_tokens", "seed"}
        names |= {"prune", "prune_layer", "evict", "ratio"} if self.settings.ratio else set()
        hardware = [self.placement.name, self.placement.dtype]
        settings = self.settings.model_dump(include=names)
        return [*super().identity(), self._checkpoint.weights.pin, hardware, settings]

    def pin(self) -> str | None:
        return self._checkpoint.weights.pin or super().pin()

    def batch_size(self) -> int:
        may_batch = self.settings.batch_size or self._checkpoint.family.IS_TESTED
        return super().batch_size() if may_batch and not self.settings.ratio else 1

    def accepts(self, stored: Reply) -> bool:
        return stored.cost is not None or self.batch_size() > 1

    def adaptations(self, prompt: Prompt) -> object:
        return self._plan(prompt).adaptations()

    def prepare(self, prompt: Prompt) -> Prepared:
        from earmark.models.local.generation import Decoding

        checkpoint = self._checkpoint
        settings = self.settings.replace(seed=prompt.seed_from(self.settings.seed))
        delivery = self._plan(prompt).at_rate(checkpoint.rate_hz)
        inputs = self._inputs(delivery, prompt.system)
        if (context := checkpoint.context_tokens) and inputs["input_ids"].shape[1] >= context:
            raise RequestError(
                f"the prompt is longer than the model's context of {context:,} tokens"
            )
        temperature = prompt.temperature if settings.temperature is None else settings.temperature
        seed = settings.seed
        if temperature and prompt.seed is not None:
            seed = seeded_random(seed, prompt.seed).getrandbits(32)
        max_tokens = settings.max_tokens or prompt.max_tokens or _MAX_TOKENS
        decoding = Decoding(max_tokens, temperature or 0, seed)
        sent = tuple(clip.record("float32") for clip in delivery.clips)
        return Prepared(
            (inputs, decoding), sent, kind=(decoding, checkpoint.family.batch_kind(inputs))
        )

    def answer(self, batch: Sequence[Prepared], is_measured: bool) -> list[Reply]:
        from earmark.models.local.generation import Decoding, generate, generate_measured

        checkpoint, (inputs, decoding) = self._checkpoint, batch[0].inputs
        if not is_measured:
            return generate(checkpoint, [each.inputs[0] for each in batch], decoding)
        # The first pass is slow, because it loads kernels and allocates buffers.
        if not self._is_warm:
            generate_measured(checkpoint, inputs, Decoding(max_tokens=2), self.settings)
            self._is_warm = True
        return [generate_measured(checkpoint, inputs, decoding, self.settings)]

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
