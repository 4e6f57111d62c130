"""Send requests to a model, with caching and retries. Answers, drafts and judges all use this."""

import asyncio
import random
import shlex
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import PositiveFloat, PositiveInt

from earmark.audio.errors import UnreadableAudio
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.progress import progress
from earmark.core.records import Settings
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import writable
from earmark.models.model import Model, ModelUnavailableError, RequestError, Send
from earmark.models.prompt import Prompt, Reply
from earmark.models.reply_store import ReplyStore
from earmark.models.thinking import split_thinking

Job = TypeVar("Job")
Result = TypeVar("Result")

_FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 30
_MAX_FAILURES_IN_A_ROW = 5
_WORKERS_PER_SLOT = 1.25

_NOT_ASKED = Reply(error="not asked, because the run stopped", not_asked=True)


class Pace(Settings):
    """How fast requests are sent. None of these settings changes a reply."""

    concurrency: PositiveInt = 8
    #: How many times a request is sent before a temporary error counts as a failure.
    tries: PositiveInt = 8
    #: The limit for all servers together, including retries.
    requests_per_minute: PositiveFloat | None = None


class Alias(NamedTuple):
    """Another identity of the same model, under which some of its replies are stored."""

    identity: list[object]
    #: Whether those replies may be taken from the cache, although the model is not pinned.
    is_in_cache: bool = False
    #: What the user should know if one of them is used.
    caveat: str | None = None


class Runner:
    """Asks a model concurrently, and never twice for the same thing.

    A job is a coroutine function that calls `ask` as often as it needs:

        async def draft(row): return await runner.ask(prompt_for(row))
        replies = runner.run(draft, rows, "Drafting")
    """

    def __init__(
        self,
        model: Model,
        cache: Cache,
        pace: Pace | None = None,
        *,
        raises: bool = True,
        store: ReplyStore | None = None,
        logs: bool = True,
        aliases: Iterable[Alias] = (),
    ) -> None:
        """If `raises` is false, a stopped runner returns an error reply for each request left.

        `store` has the replies of the output folder. If `logs` is false, the caller writes the
        replies to that folder itself.
        """
        self.model = model
        self.cache = cache
        self.store = store or ReplyStore(cache)
        model.use_store(self.store)
        self._logs = logs and not model.IS_FREE
        self._is_pinned = model.pin() is not None
        self._pace = pace or Pace()
        self._raises = raises
        self._identity = model.identity()
        self._aliases = list(aliases)
        self._concurrency = min(
            self._pace.concurrency, model.MAX_CONCURRENCY or self._pace.concurrency
        )
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._slots, self._stopping = asyncio.Semaphore(self._concurrency), asyncio.Event()
        self._next_send = 0.0
        self._failures_in_a_row = 0
        #: The cache keys of the requests that this runner got a new reply to.
        self.fetched: set[str] = set()
        self._omitted: Counter[str] = Counter()
        #: For each other folder, how many of the requests that were sent it could have answered.
        self.answered_elsewhere: Counter[Path] = Counter()
        #: How many requests were "sent", how many "reused", and how many of those were "stored"
        #: by an earlier command.
        self.counts: Counter[str] = Counter()
        #: Why the run was stopped, or None while it continues.
        self.stop_reason: str | None = None

    def request_key(
        self, prompt: Prompt, attempt: int = 1, *, identity: list[object] | None = None
    ) -> str:
        """Return the request's cache key, or the one that it would have under another identity."""
        request = [identity or self._identity, prompt.content(), attempt]
        # Only an adapted request gets a different cache key. So allowing an adaptation does not
        # invalidate the cached replies that did not need it.
        with suppress(RequestError, UnreadableAudio):
            if self.model.settings.adapt and (adaptations := self.model.adaptations(prompt)):
                request.append(adaptations)
        return digest_of(request)

    def cached(self, prompt: Prompt, attempt: int = 1) -> Reply | None:
        return self.store.find(self.request_key(prompt, attempt), self._is_pinned)

    def remember(self, request_key: str, reply: Reply) -> None:
        """Use a stored reply instead of asking. It does not pass to other folders."""
        if not self.model.IS_FREE:
            self.store.add(request_key, reply)

    async def ask(self, prompt: Prompt, attempt: int = 1) -> Reply:
        """Return the reply. Its `error` is set if the request failed.

        `attempt` distinguishes requests that are repeated on purpose, such as a judge's votes.
        """
        key = self.request_key(prompt, attempt)
        reply = self.store.find(key, self._is_pinned)
        for alias in self._aliases:
            alias_key = self.request_key(prompt, attempt, identity=alias.identity)
            reply = reply or self.store.find(alias_key, alias.is_in_cache)
        if reply is not None:
            self.counts["reused"] += 1
            self.counts["stored"] += key not in self.fetched
        elif self.stop_reason:
            return _NOT_ASKED
        else:
            self.counts["reused" if key in self._in_flight else "sent"] += 1
            if key not in self._in_flight:
                self._in_flight[key] = asyncio.create_task(self._fetch(key, prompt))
            reply = await self._in_flight[key]
        if self._logs and reply.error is None:
            self.store.log(key, reply)
        self._omitted.update(reply.omitted or ())
        return reply

    def omission_notes(self) -> Iterator[str]:
        for parameter, count in self._omitted.items():
            yield (
                f"The server of {self.model.spec} does not take `{parameter}`, so "
                f"{counted(count, 'request')} went without it."
            )

    def reuse_hints(self) -> Iterator[str]:
        """Say how to get the replies that were asked for although another folder has them."""
        for folder, count in self.answered_elsewhere.most_common(1):
            yield reuse_hint(self.model, folder, count)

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

    async def _run(
        self, work: Callable[[Job], Awaitable[Result]], jobs: Sequence[Job], activity: str
    ) -> list[Result]:
        results: dict[int, Result] = {}
        waiting = enumerate(jobs)

        # Only the audio of the workers' current jobs is in memory. There are more workers than
        # slots, so that a prepared request is waiting whenever a slot becomes free.
        async def worker(advance: Callable[[], None]) -> None:
            for index, job in waiting:
                results[index] = await work(job)
                advance()

        try:
            with progress(activity, len(jobs)) as advance:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(int(self._concurrency * _WORKERS_PER_SLOT)):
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
            async with self.model.prepared(prompt) as send, self._slots:
                reply = await self._with_retries(send)
        except ModelUnavailableError as error:
            self._stop(str(error))
            return _NOT_ASKED
        except (RequestError, UnreadableAudio) as error:
            return Reply(error=writable(str(error)))
        finally:
            del self._in_flight[key]
        self._failures_in_a_row = 0
        if not self.model.IS_FREE:
            if folder := self.store.other_folder_with(key):
                self.answered_elsewhere[folder] += 1
            self.fetched.add(key)
            self.store.add(key, reply)
            self.store.share(key, reply, self._is_pinned)
        return reply

    async def _with_retries(self, send: Send) -> Reply:
        for tried in range(1, self._pace.tries + 1):
            try:
                return await self._once(send)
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

    async def _once(self, send: Send) -> Reply:
        if per_minute := self._pace.requests_per_minute:
            turn = max(self._next_send, time.monotonic())
            self._next_send = turn + 60 / per_minute
            await self._wait(turn - time.monotonic())
        if self.stop_reason:
            raise ModelUnavailableError(self.stop_reason)
        start = time.perf_counter()
        reply = await send()
        whole_text = writable(reply.text)
        text, thinking = split_thinking(whole_text)
        return reply.replace(
            text=text,
            whole_text=whole_text if thinking else None,
            thinking=writable(reply.thinking or "") or thinking,
            latency_s=reply.latency_s or round(time.perf_counter() - start, 4),
        )


def reuse_hint(model: Model, folder: Path, count: int) -> str:
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    return (
        f"{shown} has replies to {count:,} of these requests, but {model.spec} may have changed "
        f"since then. If it has not, use them with --reuse {shlex.quote(str(shown))}. To share "
        "replies between all runs, name the model's version with the setting revision=NAME."
    )


def _run_to_end(coroutine: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook's loop is already running in this thread
        return _run_in_another_thread(coroutine)
    return asyncio.run(coroutine)


def _run_in_another_thread(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """An interrupt reaches only the waiting thread, which must pass it on."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(coroutine)

    def run() -> Result:
        with asyncio.Runner(loop_factory=lambda: loop):  # It cleans up the loop afterwards.
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            with suppress(RuntimeError):  # The loop may have closed meanwhile.
                loop.call_soon_threadsafe(task.cancel)
            raise
