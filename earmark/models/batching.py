"""Gathering prompts that arrive one by one into batches, as a model on a GPU needs them."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from earmark.audio.errors import UnreadableAudio
from earmark.models.model import RequestError
from earmark.models.prompt import Prompt, Reply

T = TypeVar("T")

#: How long a batch that is not full waits for further prompts.
_GATHERING_S = 0.02
#: Audio gives about 25 tokens a second, and text a token for four characters.
_CHARACTERS_PER_SECOND = 100


class BatchTooLargeError(RequestError):
    """The device ran out of memory."""


def is_out_of_memory(error: Exception) -> bool:
    """Only on CUDA does torch have a class for this. Elsewhere, its message tells."""
    is_reported = re.search(r"out of memory|can't allocate memory", str(error))
    return isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and bool(is_reported))


def length_s(prompt: Prompt) -> float:
    """How long a prompt is for a model, in seconds of audio."""
    audio_s = 0.0
    with suppress(UnreadableAudio):
        audio_s = sum(part.shape.duration_s for part in prompt.audio)
    return audio_s + (1 + len(prompt.text)) / _CHARACTERS_PER_SECOND


@dataclass(eq=False)
class _Waiting(Generic[T]):
    content: T
    length_s: float
    kind: Hashable
    reply: "asyncio.Future[Reply]"


class Batcher(Generic[T]):
    """Answers one batch at a time. A batch holds prompts of one kind and of similar length."""

    def __init__(
        self,
        answer: Callable[[list[T]], Awaitable[Sequence[Reply | RequestError]]],
        size: int,
        padded_limit_s: float = math.inf,
    ) -> None:
        """`padded_limit_s` limits a batch's size times the length of its longest prompt."""
        self._answer, self._size, self._padded_limit_s = answer, size, padded_limit_s
        self._waiting: list[_Waiting[T]] = []
        self._worker: asyncio.Task[None] | None = None
        self._preparing = 0

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """While a prompt is being prepared, a batch that is not full waits for it."""
        self._preparing += 1
        try:
            yield
        finally:
            self._preparing -= 1

    async def reply(self, content: T, length_s: float, kind: Hashable = None) -> Reply:
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(content, length_s, kind, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._answer_waiting())
        return await future

    def close(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._waiting, self._worker = [], None

    async def _answer_waiting(self) -> None:
        while self._waiting:
            while len(self._waiting) < self._size:
                await asyncio.sleep(_GATHERING_S)
                if not self._preparing:
                    break
            batch = self._next_batch()
            outcomes: Sequence[Reply | Exception]
            try:
                outcomes = await self._answer([each.content for each in batch])
            except Exception as error:
                if isinstance(error, BatchTooLargeError) and len(batch) > 1:
                    # A limit on the length, so that shorter prompts still get larger batches.
                    self._padded_limit_s = math.ceil(len(batch) / 2) * max(
                        e.length_s for e in batch
                    )
                    continue
                outcomes = [error] * len(batch)
            for each, outcome in zip(batch, outcomes, strict=True):
                self._waiting.remove(each)
                if each.reply.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    each.reply.set_exception(outcome)
                else:
                    each.reply.set_result(outcome.replace(batch_size=len(batch)))

    def _next_batch(self) -> list[_Waiting[T]]:
        """The prompt that has waited longest, and those that are nearest to it in length."""
        first, *others = self._waiting
        others = [each for each in others if each.kind == first.kind]
        batch, longest_s = [first], first.length_s
        for each in sorted(others, key=lambda each: abs(each.length_s - first.length_s)):
            longest_s = max(longest_s, each.length_s)
            if len(batch) == self._size or (len(batch) + 1) * longest_s > self._padded_limit_s:
                break
            batch.append(each)
        return batch
