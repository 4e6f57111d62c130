"""The one request runner, for answers, drafts and judges' votes alike."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from pydantic import PositiveInt

from earmark.audio.errors import UnreadableAudio
from earmark.core.cache import Cache
from earmark.core.digests import digest_of
from earmark.core.files import writable
from earmark.core.progress import progress
from earmark.core.records import Settings
from earmark.models.model import Model, RequestError
from earmark.models.prompt import Prompt, Reply, split_thinking

Job = TypeVar("Job")
Result = TypeVar("Result")

_KIND = "reply/1"
_FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 30


class Pace(Settings):
    """How hard to press a model. None of this changes a reply."""

    concurrency: PositiveInt = 8
    #: How often a request is sent before a transient failure counts.
    tries: PositiveInt = 6


class Runner:
    """Asks a model concurrently, and never twice for the same thing.

    A job is a coroutine function that calls `ask` as often as it needs:

        async def draft(row): return await runner.ask(prompt_for(row))
        replies = runner.run(draft, rows, "Drafting")
    """

    def __init__(self, model: Model, cache: Cache, pace: Pace | None = None) -> None:
        self.model = model
        self._cache = cache
        self._pace = pace or Pace()
        self._identity = model.identity()
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        #: How many requests were "sent", and how many "reused".
        self.counts: Counter[str] = Counter()

    def request_key(self, prompt: Prompt, attempt: int = 1) -> str:
        return digest_of([self._identity, prompt.content(), attempt])

    def cached(self, prompt: Prompt, attempt: int = 1) -> Reply | None:
        stored = self._cache.get(_KIND, self.request_key(prompt, attempt))
        return None if stored is None else Reply.model_validate(stored)

    def remember(self, request_key: str, reply: Reply) -> None:
        if reply.error is None and not self.model.IS_FREE:
            self._cache.put(_KIND, request_key, reply.model_dump(mode="json", exclude_none=True))

    async def ask(self, prompt: Prompt, attempt: int = 1) -> Reply:
        """The reply, whose `error` is set if the request failed.

        `attempt` tells apart requests that are meant to be repeated, such as a judge's votes.
        """
        if (reply := self.cached(prompt, attempt)) is not None:
            self.counts["reused"] += 1
            return reply
        key = self.request_key(prompt, attempt)
        self.counts["reused" if key in self._in_flight else "sent"] += 1
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._fetch(key, prompt))
        return await self._in_flight[key]

    def run(
        self, work: Callable[[Job], Awaitable[Result]], jobs: Sequence[Job], activity: str
    ) -> list[Result]:
        """The jobs' results, in order. Raises ModelUnavailableError if there is no use going on."""
        return _run_to_end(self._run(work, jobs, activity))

    async def _run(
        self, work: Callable[[Job], Awaitable[Result]], jobs: Sequence[Job], activity: str
    ) -> list[Result]:
        results: dict[int, Result] = {}
        waiting = enumerate(jobs)

        # Persistent workers keep every slot busy, and only their own audio in memory.
        async def worker(advance: Callable[[], None]) -> None:
            for index, job in waiting:
                results[index] = await work(job)
                advance()

        count = min(self._pace.concurrency, self.model.MAX_CONCURRENCY or len(jobs))
        try:
            with progress(activity, len(jobs)) as advance:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(count):
                        workers.create_task(worker(advance))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from errors.exceptions[0].__cause__
        finally:
            await self.model.close()
        return [results[index] for index in range(len(jobs))]

    async def _fetch(self, key: str, prompt: Prompt) -> Reply:
        try:
            reply = await self._with_retries(prompt)
        except (RequestError, UnreadableAudio) as error:
            return Reply(error=writable(str(error)))
        finally:
            del self._in_flight[key]
        self.remember(key, reply)
        return reply

    async def _with_retries(self, prompt: Prompt) -> Reply:
        for failures in range(self._pace.tries - 1):
            try:
                return await self._once(prompt)
            except RequestError as error:
                if not error.transient:
                    raise
                backoff_s = min(_FIRST_WAIT_S * 2**failures, _LONGEST_WAIT_S)
                await asyncio.sleep(error.wait_s or backoff_s * random.uniform(0.75, 1))
        return await self._once(prompt)

    async def _once(self, prompt: Prompt) -> Reply:
        start = time.perf_counter()
        reply = await self.model.reply(prompt)
        text, thinking = split_thinking(writable(reply.text))
        return reply.replace(
            text=text,
            thinking=writable(reply.thinking or "") or thinking,
            latency_s=reply.latency_s or round(time.perf_counter() - start, 4),
        )


def _run_to_end(coroutine: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook's loop is already running in this thread
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, coroutine).result()
    return asyncio.run(coroutine)
