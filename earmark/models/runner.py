"""Send requests to a model, with retries and a log. Answers, drafts and judges all use this."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import PositiveFloat, PositiveInt

from earmark.audio.errors import UnreadableAudio
from earmark.core.errors import counted
from earmark.core.progress import progress
from earmark.core.records import Settings
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import writable
from earmark.models.batching import length_s
from earmark.models.model import Model, ModelUnavailableError, RequestError, Send
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.lookup import Found, Request, StoredReplies, reuse_flag
from earmark.models.replies.recheck import Doubt, Recheck, other_report
from earmark.models.replies.store import ReplyStore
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


class Runner:
    """Asks a model concurrently. It uses a stored reply if there is evidence that it is valid.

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
    ) -> None:
        """If `raises` is false, a stopped runner returns an error reply for each request left.

        `store` has the replies of the output folder.
        """
        self.model = model
        self.cache = cache
        self.store = store or ReplyStore(cache)
        model.use_store(self.store)
        self.stored = StoredReplies(model, self.store)
        self.recheck = Recheck(model, self._ask_again, reuse_flag(self.store.folder or Path()))
        #: Makes the audio of prompts that are asked again as a check, if it may not exist yet.
        self.prepare: Callable[[Sequence[Prompt]], None] = lambda _: None
        self._pace = pace or Pace()
        self._raises = raises
        self._concurrency = min(
            self._pace.concurrency, model.MAX_CONCURRENCY or self._pace.concurrency
        )
        if model.batch_size() > 1:  # The next batch fills while the model works on this one.
            self._concurrency = 2 * model.batch_size()
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._slots, self._stopping = asyncio.Semaphore(self._concurrency), asyncio.Event()
        self._next_send = 0.0
        self._failures_in_a_row = 0
        self._omitted: Counter[str] = Counter()
        #: How many of the replies so far came with each name, and each fingerprint, of the model.
        self._served_models: Counter[str] = Counter()
        self._fingerprints: Counter[str] = Counter()
        #: For each other folder, how many of the requests that were sent it could have answered.
        self.answered_elsewhere: Counter[Path] = Counter()
        #: Why the run was stopped, or None while it continues.
        self.stop_reason: str | None = None

    def request_key(
        self, prompt: Prompt, attempt: int = 1, *, identity: list[object] | None = None
    ) -> str:
        """Return the request's key, or the one that it would have under another identity."""
        return self.stored.key(Request(prompt, attempt), identity)

    def cached(self, prompt: Prompt, attempt: int = 1) -> Reply | None:
        """The stored reply that `ask` would return, provided that the check passes."""
        found = self.stored.find(Request(prompt, attempt), self.request_key(prompt, attempt))
        return found.reply if found else None

    def remember(self, request_key: str, reply: Reply) -> None:
        """Log a reply, so that its request is not sent again."""
        self.stored.add(request_key, reply)

    async def ask(self, prompt: Prompt, attempt: int = 1) -> Reply:
        """Return the reply. Its `error` is set if the request failed.

        `attempt` distinguishes requests that are repeated on purpose, such as a judge's votes.
        Stored replies are checked before the next request is sent, and before `run` returns.
        """
        request = Request(prompt, attempt)
        key = self.stored.key(request)
        if found := self.stored.find(request, key):
            reply = self._use(key, prompt, found)
        elif self.stop_reason:
            return _NOT_ASKED
        else:
            if key not in self._in_flight:
                self._in_flight[key] = asyncio.create_task(self._fetch(key, request))
            reply = await self._in_flight[key]
        self._omitted.update(reply.omitted or ())
        return reply

    def place_in_line(self, prompt: Prompt) -> float:
        """What to sort prompts by. Batches need similar lengths, and the longest come first."""
        return -length_s(prompt) if self.model.batch_size() > 1 else 0

    def confirm(self, doubts: Mapping[str, Doubt]) -> None:
        """Check these stored replies, by key, before any of them is used."""

        async def check() -> None:
            try:
                await self.recheck.confirm()
            finally:
                await self.close()

        for key, doubt in doubts.items():
            self.recheck.doubt(key, doubt)
        _run_to_end(check())

    def notes(self) -> Iterator[str]:
        """What the user should know about the requests so far."""
        spec = self.model.spec
        if count := self.recheck.count:
            yield (
                f"Before the stored replies of {spec} were used, {counted(count, 'request')} "
                "went to it again as a check. They showed no change."
            )
        for name, reports in (("models", self._served_models), ("versions", self._fingerprints)):
            if len(reports) > 1:
                listed = ", ".join(f"{report} ({n:,})" for report, n in reports.most_common(5))
                yield f"The replies of {spec} come from {len(reports)} {name}: {listed}."
        yield from self.omission_notes()

    def omission_notes(self) -> Iterator[str]:
        for parameter, count in self._omitted.items():
            yield (
                f"The server of {self.model.spec} does not take `{parameter}`, so "
                f"{counted(count, 'request')} went without it."
            )

    def reuse_hints(self) -> Iterator[str]:
        """Say how to get the replies that were asked for although another folder has them."""
        for folder, count in self.answered_elsewhere.most_common(1):
            yield self.stored.reuse_hint(folder, count)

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
        self.recheck.lock = asyncio.Lock()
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
            await self.recheck.confirm()
        except ExceptionGroup as errors:
            if self.stop_reason and self._raises:  # The stop caused the job's error.
                raise ModelUnavailableError(self.stop_reason) from None
            raise errors.exceptions[0] from errors.exceptions[0].__cause__
        finally:
            await self.close()
        return [results[index] for index in range(len(jobs))]

    def _use(self, key: str, prompt: Prompt, found: Found) -> Reply:
        if found.needs_check:
            self.recheck.doubt(key, Doubt(prompt, found))
        self.stored.keep(key, found)
        self._count_reports(found.reply)
        return found.reply

    async def _fetch(self, key: str, request: Request) -> Reply:
        try:
            await self.recheck.confirm()
            reply = await self._send(request.prompt)
        finally:
            del self._in_flight[key]
        if reply.error is None:
            if folder := self.stored.unused_holder(request, key):
                self.answered_elsewhere[folder] += 1
            self._refuse_another_model(reply)
            self._count_reports(reply)
            self.remember(key, reply)
        return reply

    async def _ask_again(self, prompts: Sequence[Prompt]) -> list[Reply]:
        self.prepare(prompts)
        replies = await asyncio.gather(*map(self._send, prompts))
        return [r.replace(error=self.stop_reason) if r.not_asked else r for r in replies]

    async def _send(self, prompt: Prompt) -> Reply:
        try:
            async with self.model.prepared(prompt) as send, self._slots:
                reply = await self._with_retries(send)
        except ModelUnavailableError as error:
            self._stop(str(error))
            return _NOT_ASKED
        except (RequestError, UnreadableAudio) as error:
            return Reply(error=writable(str(error)))
        self._failures_in_a_row = 0
        return reply

    def _refuse_another_model(self, reply: Reply) -> None:
        """Several servers may each have their own name for one model, but one server may not."""
        known, name, store = self._served_models, reply.served_model, self.store
        may_differ = len(self.model.settings.base_urls) > 1 or store.reused or not store.rechecks
        if name and known and name not in known and store.folder and not may_differ:
            raise self.recheck.changed(other_report("model", name, min(known)))

    def _count_reports(self, reply: Reply) -> None:
        self._served_models.update(filter(None, [reply.served_model]))
        self._fingerprints.update(filter(None, [reply.system_fingerprint]))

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
        elapsed_s = None if reply.batch_size else round(time.perf_counter() - start, 4)
        return reply.replace(
            text=text,
            whole_text=whole_text if thinking else None,
            thinking=writable(reply.thinking or "") or thinking,
            latency_s=reply.latency_s or elapsed_s,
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
