"""What `hf:` and `whisper:` share: each prompt is prepared alone, and then answered in a batch."""

import asyncio
import math
from abc import abstractmethod
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from earmark.models.batching import Batcher, BatchTooLargeError, is_out_of_memory, length_s
from earmark.models.local.pretrained import import_transformers
from earmark.models.model import BlockingModel, ModelSettings, Send
from earmark.models.prompt import Prompt, Reply, Sent

_BATCH_ON_CUDA, _BATCH_ELSEWHERE = 32, 8
#: Without CUDA, running out of memory may end the process before the batch can be halved.
_PADDED_LIMIT_ELSEWHERE_S = 300


@dataclass(frozen=True)
class Prepared:
    #: Tensors on the CPU.
    inputs: Any
    sent: tuple[Sent, ...]
    #: Only prompts of one kind can share a batch.
    kind: Hashable


class BatchingModel(BlockingModel):
    ARGUMENT = "REPO"
    CAN_BATCH = True

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        import_transformers()
        from earmark.models.local.placement import Placement

        self.placement = Placement.of(settings)
        self._preparing = asyncio.Lock()

    @abstractmethod
    def prepare(self, prompt: Prompt) -> Prepared:
        """Do the work that needs no device."""

    @abstractmethod
    def answer(self, batch: Sequence[Prepared], is_measured: bool) -> list[Reply]: ...

    def batch_size(self) -> int:
        default = _BATCH_ON_CUDA if self.placement.is_cuda else _BATCH_ELSEWHERE
        return self.settings.batch_size or default

    def compute(self, prompt: Prompt) -> Reply:
        return self._answer_within_memory([self.prepare(prompt)], is_measured=True)[0]

    async def reply(self, prompt: Prompt) -> Reply:
        async with self.prepared(prompt) as send:
            return await send()

    @asynccontextmanager
    async def prepared(self, prompt: Prompt) -> AsyncIterator[Send]:
        if self.batch_size() == 1:  # Nothing else may run while a reply is measured.
            yield partial(super().reply, prompt)
            return
        with self._batcher.expecting():
            async with self._preparing:
                prepared = await asyncio.to_thread(self.prepare, prompt)
        yield partial(self._batcher.reply, prepared, length_s(prompt), prepared.kind)

    async def close(self) -> None:
        self._preparing = asyncio.Lock()
        self._batcher.close()

    @cached_property
    def _batcher(self) -> Batcher[Prepared]:
        is_free_to_try = self.placement.is_cuda or self.settings.batch_size
        limit_s = math.inf if is_free_to_try else _PADDED_LIMIT_ELSEWHERE_S
        return Batcher(
            lambda batch: asyncio.to_thread(self._answer_in_turn, batch), self.batch_size(), limit_s
        )

    def _answer_in_turn(self, batch: list[Prepared]) -> list[Reply]:
        with self._turn:
            return self._answer_within_memory(batch, is_measured=False)

    def _answer_within_memory(self, batch: list[Prepared], is_measured: bool) -> list[Reply]:
        try:
            replies = self.answer(batch, is_measured)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        else:
            return [r.replace(sent=each.sent) for r, each in zip(replies, batch, strict=True)]
        # Raised out here, because the first error's traceback holds on to the device's memory.
        raise BatchTooLargeError(
            "the device ran out of memory for this prompt alone; set dtype=bfloat16 or "
            "device_map=auto, or use a larger device"
        )
