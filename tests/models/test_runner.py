"""The runner against a stand-in server that injects faults."""

import asyncio
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from earmark import InputError
from earmark.models.chat.failures import failure_of
from earmark.models.chat.memory_limit import MemoryLimit
from earmark.models.model import ModelUnavailableError
from earmark.models.prompt import Prompt
from tests.support.endpoint import HANG_UP, Response, completion, failure

HELLO = Prompt(("Hello",))
MANY = [Prompt((f"Question {number}",)) for number in range(24)]


def in_turn(*responses):
    waiting = iter(responses)
    return lambda _: next(waiting)


@pytest.mark.parametrize("profile", ["generic", "vllm"])
@pytest.mark.parametrize(
    "fault", [failure(429), failure(500), failure(503), HANG_UP, completion(""), completion(None)]
)
def test_a_transient_fault_is_retried(fault, profile, serve, ask):
    (reply,) = ask(serve(in_turn(fault, fault, "fine")), HELLO, profile=profile)
    assert reply.text == "fine"


@pytest.mark.parametrize("body", ["<html>Gateway</html>", [], {"choices": ["?"]}, {"choices": []}])
def test_a_malformed_response_is_retried(body, serve, ask):
    assert ask(serve(in_turn(Response(body), "fine")), HELLO)[0].text == "fine"


@pytest.mark.parametrize(
    "fault",
    [failure(400), failure(422), failure(500, x_should_retry="false"), failure(500, "mmproj")],
)
def test_a_permanent_failure_is_sent_once_and_asked_again_next_time(fault, serve, ask):
    endpoint = serve(in_turn(fault, "fine"))
    assert ask(endpoint, HELLO)[0].error
    assert ask(endpoint, HELLO)[0].text == "fine"


@pytest.mark.parametrize(
    ("fault", "wait_s"),
    [
        (failure(429, retry_after=7), 7),
        (failure(429, retry_after_ms=250, retry_after=7), 0.25),
        (Response([{"error": {"details": [{"retryDelay": "1.5s"}]}}], 429), 1.5),
    ],
)
def test_wait_hints_are_obeyed(fault, wait_s, serve, ask, waits):
    assert ask(serve(in_turn(fault, "fine")), HELLO)[0].text == "fine"
    assert waits == [wait_s]


def test_a_wait_hint_may_be_a_date():
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=600), usegmt=True)
    assert failure_of(503, {"retry-after": date}, "", "", "").wait_s == pytest.approx(600, abs=60)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (failure(401), "refused the API key.*OPENAI_API_KEY"),
        (failure(400, "API key not valid"), "refused the API key"),
        (failure(404, "no model m"), "no model m"),
        (failure(429, "insufficient_quota"), "quota"),
        (failure(429, retry_after=7200), "120 minutes"),
    ],
)
def test_the_run_stops_when_nothing_can_succeed(fault, message, serve, ask):
    endpoint = serve(lambda _: fault)
    with pytest.raises(ModelUnavailableError, match=message):
        ask(endpoint, *MANY, pace={"concurrency": 2})
    assert len(endpoint.requests) <= 2


def test_a_server_that_only_fails_stops_the_run(serve, ask):
    endpoint = serve(lambda _: failure(502))
    with pytest.raises(ModelUnavailableError, match="in a row"):
        ask(endpoint, *MANY, pace={"concurrency": 1, "tries": 2})
    assert len(endpoint.requests) == 10


@pytest.mark.slow
def test_a_dead_server_stops_the_run(serve, ask):
    endpoint = serve(lambda _: "never")
    endpoint.stop()
    with pytest.raises(ModelUnavailableError, match="nothing answers"):
        ask(endpoint, HELLO, pace={"tries": 20})


def test_servers_share_the_work_and_cover_for_a_dead_one(serve, ask):
    first, second, dead = (serve(lambda request: request.text) for _ in range(3))
    dead.stop()
    replies = ask(first, *MANY, base_urls=[first.url, second.url, dead.url])
    assert [reply.text for reply in replies] == [prompt.text for prompt in MANY]
    assert first.requests
    assert len(first.requests) + len(second.requests) == len(MANY) > len(first.requests)


def test_concurrency_is_reached_and_never_passed(serve, ask):
    together, inside, most = threading.Barrier(4, timeout=30), [], []

    def respond(request):
        inside.append(request)
        most.append(len(inside))
        together.wait()
        inside.remove(request)
        return "fine"

    ask(serve(respond), *MANY, pace={"concurrency": 4})
    assert max(most) == 4


def test_the_rate_limit_spaces_the_requests(serve, ask, waits):
    ask(serve(lambda _: "fine"), *MANY[:3], pace={"requests_per_minute": 0.1})
    assert [round(wait_s / 600) for wait_s in waits] == [0, 1, 2]


def test_a_hanging_server_times_out(serve, ask):
    endpoint = serve(lambda _: time.sleep(1) or "late")
    (reply,) = ask(endpoint, HELLO, timeout_s=0.05, pace={"tries": 1})
    assert "--timeout" in reply.error


@pytest.mark.parametrize("profile", ["generic", "vllm"])
@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (completion("B", reasoning="hmm"), ("B", "hmm", False)),
        (completion("<think>hmm</think>B"), ("B", "hmm", False)),
        (completion(None, reasoning_content="It is B"), ("It is B", None, False)),
        (completion(None, reasoning="It is B"), ("It is B", None, False)),
        (completion(None, "length", reasoning="Maybe B"), ("", "Maybe B", True)),
    ],
)
def test_thinking_and_answer_are_kept_apart(response, expected, profile, serve, ask):
    (reply,) = ask(serve(lambda _: response), HELLO, profile=profile)
    assert (reply.text, reply.thinking, reply.cut_short) == expected


def test_nothing_is_paid_twice_and_nothing_changed_gets_an_old_reply(serve, ask, clip):
    endpoint, part = serve(lambda _: "fine"), clip()
    ask(endpoint, Prompt((part, "Q")), Prompt((part, "Q")))
    ask(endpoint, Prompt((part, "Q")), timeout_s=5)
    assert len(endpoint.requests) == 1
    ask(endpoint, Prompt((clip(), "Q")), Prompt((part, "Q?")))
    for changed in ({"temperature": 1}, {"max_tokens": 5}, {"revision": "new weights"}):
        ask(endpoint, Prompt((part, "Q")), **changed)
    assert len(endpoint.requests) == 6


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("http://me:hunter22@127.0.0.1/v1", "must not contain an API key"),
        ("localhost:8000", "like http"),
    ],
)
def test_a_wrong_address_is_explained(url, message, serve, ask):
    with pytest.raises(InputError, match=message) as raised:
        ask(serve(lambda _: ""), HELLO, base_urls=[url])
    assert "hunter22" not in str(raised.value)


def test_the_allowance_bounds_the_bytes_held():
    held, peaks = [], []

    async def hold(allowance, size):
        async with allowance.holding(size):
            held.append(size)
            peaks.append(sum(held))
            await asyncio.sleep(0)
            held.remove(size)

    async def all_at_once():
        allowance = MemoryLimit(10)
        await asyncio.gather(*(hold(allowance, size) for size in (4, 4, 4, 25, 4)))

    asyncio.run(all_at_once())
    assert peaks[:2] == [4, 8]
    assert set(peaks) == {4, 8, 25}
