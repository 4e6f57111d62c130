"""A Python function that answers a list of prompts at once, as a model on a GPU does."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from earmark.models.function import PythonFunction
from earmark.models.model import ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply

#: How long a batch that is not full waits for further prompts.
_GATHERING_S = 0.02


class BatchFunction(PythonFunction):
    """The function is called with one batch at a time."""

    GIVES_AUDIO = False
    MAX_CONCURRENCY = None

    def __init__(
        self,
        spec: str,
        settings: ModelSettings,
        function: Callable[[Any], object] | None,
        batch_size: int,
    ) -> None:
        super().__init__(spec, settings, function)
        self._batch_size = batch_size
        self._waiting: list[tuple[Prompt, asyncio.Future[Reply]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def reply(self, prompt: Prompt) -> Reply:
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((prompt, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._answer_waiting())
        return await future

    async def close(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._waiting, self._worker = [], None

    async def _answer_waiting(self) -> None:
        while self._waiting:
            if len(self._waiting) < self._batch_size:
                await asyncio.sleep(_GATHERING_S)
            batch = self._waiting[: self._batch_size]
            del self._waiting[: self._batch_size]
            outcomes = await self._answer([prompt for prompt, _ in batch])
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if future.cancelled():
                    continue
                if isinstance(outcome, RequestError):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)

    async def _answer(self, prompts: list[Prompt]) -> list[Reply | RequestError]:
        try:
            with self._failing_the_request():
                returned = await asyncio.to_thread(self._function, prompts)
                returned = await returned if inspect.isawaitable(returned) else returned
                if isinstance(returned, str | Mapping) or not isinstance(returned, Iterable):
                    raise RequestError(
                        f"{self.spec} returned {type(returned).__name__}, not a list of texts"
                    )
                texts = list(returned)
            if len(texts) != len(prompts):
                raise RequestError(
                    f"{self.spec} must return one text for each prompt, but returned "
                    f"{len(texts)} for {len(prompts)}"
                )
        except RequestError as error:
            return [error] * len(prompts)
        return list(map(self._reply_or_error, texts))

    def _reply_or_error(self, returned: object) -> Reply | RequestError:
        try:
            return self._as_reply(returned)
        except RequestError as error:
            return error
