"""Send requests to a model, with caching and retries. Answers, drafts and judges all use this."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import PositiveFloat, PositiveInt

from earmark.audio.errors import UnreadableAudio
from earmark.core.cache import Cache
from earmark.core.digests import digest_of
from earmark.core.files import writable
from earmark.core.progress import progress
from earmark.core.records import Settings
from earmark.models.model import Model, ModelUnavailableError, RequestError
from earmark.models.prompt import Prompt, Reply
from earmark.models.thinking import split_thinking

Job = TypeVar("Job")
Result = TypeVar("Result")

_KIND = "reply/1"
_FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 30
_MAX_FAILURES_IN_A_ROW = 5

#: The error text of a request that was not sent because the run had stopped.
NOT_ASKED = "not asked, because the run stopped"


class Pace(Settings):
    """How fast requests are sent. None of these settings changes a reply."""

    concurrency: PositiveInt = 8
    #: How many times a request is sent before a temporary error counts as a failure.
    tries: PositiveInt = 8
    #: The limit for all servers together, including retries.
    requests_per_minute: PositiveFloat | None = None


class Runner:
    """Asks a model concurrently, and never twice for the same thing.

    A job is a coroutine function that calls `ask` as often as it needs:

        async def draft(row): return await runner.ask(prompt_for(row))
        replies = runner.run(draft, rows, "Drafting")
    """

    def __init__(
        self, model: Model, cache: Cache, pace: Pace | None = None, *, raises: bool = True
    ) -> None:
        """If `raises` is false, a stopped runner returns an error reply for each request left."""
        self.model = model
        self.cache = cache
        self._pace = pace or Pace()
        self._raises = raises
        self._identity = model.identity()
        self._concurrency = min(
            self._pace.concurrency, model.MAX_CONCURRENCY or self._pace.concurrency
        )
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._slots, self._stopping = asyncio.Semaphore(self._concurrency), asyncio.Event()
        self._next_send = 0.0
        self._failures_in_a_row = 0
        #: How many requests were "sent", and how many "reused".
        self.counts: Counter[str] = Counter()
        #: Why the run was stopped, or None while it continues.
        self.stop_reason: str | None = None

    def request_key(self, prompt: Prompt, attempt: int = 1) -> str:
        request = [self._identity, prompt.content(), attempt]
        # Only an adapted request gets a different cache key. So allowing an adaptation does not
        # invalidate the cached replies that did not need it.
        with suppress(RequestError, UnreadableAudio):
            if self.model.settings.adapt and (adaptations := self.model.adaptations(prompt)):
                request.append(adaptations)
        return digest_of(request)

    def cached(self, prompt: Prompt, attempt: int = 1) -> Reply | None:
        stored = self.cache.get(_KIND, self.request_key(prompt, attempt))
        reply = None if stored is None else Reply.model_validate(stored)
        return reply if reply and self._is_intact(reply) else None

    def remember(self, request_key: str, reply: Reply) -> None:
        if reply.error is None and not self.model.IS_FREE and self._is_intact(reply):
            self.cache.put(_KIND, request_key, reply.model_dump(mode="json", exclude_none=True))

    async def ask(self, prompt: Prompt, attempt: int = 1) -> Reply:
        """Return the reply. Its `error` is set if the request failed.

        `attempt` distinguishes requests that are repeated on purpose, such as a judge's votes.
        """
        if (reply := self.cached(prompt, attempt)) is not None:
            self.counts["reused"] += 1
            return reply
        if self.stop_reason:
            return Reply(error=NOT_ASKED)
        key = self.request_key(prompt, attempt)
        self.counts["reused" if key in self._in_flight else "sent"] += 1
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._fetch(key, prompt))
        return await self._in_flight[key]

    def run(
        self, work: Callable[[Job], Awaitable[Result]], jobs: Sequence[Job], activity: str
    ) -> list[Result]:
        """Return the jobs' results in order.

        Raises ModelUnavailableError if the run had to stop.
        """
        results = _run_to_end(self._run(work, jobs, activity))
        if self.stop_reason and self._raises:
            raise ModelUnavailableError(self.stop_reason)
        return results

    async def close(self) -> None:
        """Release the resources of this event loop. `run` calls this itself."""
        self._slots, self._stopping = asyncio.Semaphore(self._concurrency), asyncio.Event()
        await self.model.close()

    def _is_intact(self, reply: Reply) -> bool:
        return reply.audio is None or self.cache.holds(Path(reply.audio), reply.audio_sha256 or "")

    async def _run(
        self, work: Callable[[Job], Awaitable[Result]], jobs: Sequence[Job], activity: str
    ) -> list[Result]:
        results: dict[int, Result] = {}
        waiting = enumerate(jobs)

        # A fixed set of workers keeps every slot busy, and only the audio of their current jobs is
        # in memory.
        async def worker(advance: Callable[[], None]) -> None:
            for index, job in waiting:
                results[index] = await work(job)
                advance()

        try:
            with progress(activity, len(jobs)) as advance:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(self._concurrency):
                        workers.create_task(worker(advance))
        except ExceptionGroup as errors:
            if self.stop_reason and self._raises:  # The stop caused the job's error.
                raise ModelUnavailableError(self.stop_reason) from None
            raise errors.exceptions[0] from errors.exceptions[0].__cause__
        finally:
            await self.close()
        return [results[index] for index in range(len(jobs))]

    async def _fetch(self, key: str, prompt: Prompt) -> Reply:
        try:
            async with self._slots:
                reply = await self._with_retries(prompt)
        except ModelUnavailableError as error:
            self._stop(str(error))
            return Reply(error=NOT_ASKED)
        except (RequestError, UnreadableAudio) as error:
            return Reply(error=writable(str(error)))
        finally:
            del self._in_flight[key]
        self._failures_in_a_row = 0
        self.remember(key, reply)
        return reply

    async def _with_retries(self, prompt: Prompt) -> Reply:
        for tried in range(1, self._pace.tries + 1):
            try:
                return await self._once(prompt)
            except RequestError as error:
                if not error.transient:
                    raise
                last_error = error
            if tried < self._pace.tries:
                backoff_s = min(_FIRST_WAIT_S * 2 ** (tried - 1), _LONGEST_WAIT_S)
                hint_s = last_error.wait_s
                await self._wait(backoff_s * random.uniform(0.75, 1) if hint_s is None else hint_s)
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW:
            self._stop(
                f"{self._failures_in_a_row} requests in a row failed after all retries: "
                f"{last_error}"
            )
        raise last_error

    def _stop(self, reason: str) -> None:
        """Stop sending. Requests that were already sent may finish, because they are paid for."""
        self.stop_reason = self.stop_reason or writable(reason)
        self._stopping.set()

    async def _wait(self, wait_s: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), wait_s)

    async def _once(self, prompt: Prompt) -> Reply:
        if per_minute := self._pace.requests_per_minute:
            turn = max(self._next_send, time.monotonic())
            self._next_send = turn + 60 / per_minute
            await self._wait(turn - time.monotonic())
        if self.stop_reason:
            raise ModelUnavailableError(self.stop_reason)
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
