"""Every example in the table of server errors, replayed on a stand-in server."""

import json

import pytest

from earmark.models.chat.failures import kind_of, server_errors
from earmark.models.model import ModelUnavailableError
from earmark.models.prompt import Prompt
from tests.support.endpoint import Response, completion, failure

SCHEMA = {"type": "object", "properties": {"caption": {"type": "string"}}}
PROMPT = Prompt(("Hello",), schema=SCHEMA, seed=42)
EXAMPLES = [
    pytest.param(row, example, id=f"{row.name}, {example.server}")
    for row in server_errors()
    for example in row.examples
]


pytestmark = pytest.mark.usefixtures("waits")


def first_then_fine(serve, response):
    endpoint = serve(lambda _: response if len(endpoint.requests) == 1 else "fine")
    return endpoint


def example_of(name, server):
    (row,) = (row for row in server_errors() if row.name == name)
    example = next(each for each in row.examples if each.server == server)
    return Response(example.body, example.status)


@pytest.mark.parametrize(
    ("profile", "streams"), [("generic", False), ("vllm", True), ("vllm", False)]
)
@pytest.mark.parametrize(("row", "example"), EXAMPLES)
def test_each_recorded_error_has_its_effect(row, example, profile, streams, serve, ask):
    assert kind_of(example.status, json.dumps(example.body)) is row
    endpoint = first_then_fine(serve, Response(example.body, example.status, can_stream=streams))
    try:
        (reply,) = ask(endpoint, PROMPT, profile=profile)
        effect = "fail" if reply.error else "omit" if reply.omitted else "retry"
    except ModelUnavailableError:
        effect = "stop"
    assert effect == row.action
    assert len(endpoint.requests) == (2 if effect in ("retry", "omit") else 1)


def test_a_limit_per_minute_is_waited_for_and_a_spent_quota_is_not(serve, ask, waits):
    throttled = first_then_fine(serve, example_of("tokens per minute", "DashScope"))
    assert (ask(throttled, PROMPT)[0].text, waits) == ("fine", [20])
    with pytest.raises(ModelUnavailableError, match="quota"):
        ask(first_then_fine(serve, example_of("spent quota", "OpenAI")), PROMPT)


def test_moderation_fails_one_item(serve, ask):
    endpoint = first_then_fine(serve, example_of("moderation", "OpenRouter"))
    flagged, other = ask(endpoint, PROMPT, Prompt(("Next",)), pace={"concurrency": 1})
    assert ("flagged" in flagged.error, other.text) == (True, "fine")


@pytest.mark.parametrize("profile", ["generic", "vllm"])
def test_an_error_in_a_successful_response_is_shown_without_the_api_key(
    profile, serve, ask, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret-123")
    endpoint = serve(lambda _: failure(200, "No audio for sk-secret-123"))
    assert ask(endpoint, PROMPT, profile=profile)[0].error == "200 No audio for ***"
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("profile", "reason", "requests"),
    [
        *((profile, end, 2) for profile in ("generic", "vllm") for end in ("error", "abort")),
        ("vllm", None, 2),
        ("vllm", "content_filter", 1),
        ("generic", "recitation", 1),
    ],
)
def test_an_unfinished_reply_is_neither_used_nor_stored(profile, reason, requests, serve, ask):
    endpoint = serve(lambda _: completion("The answer is A", reason))
    settings = {"profile": profile, "revision": "1", "pace": {"tries": 2}}
    (reply,) = ask(endpoint, PROMPT, **settings)
    assert (reply.text, bool(reply.error), len(endpoint.requests)) == ("", True, requests)
    endpoint.respond = lambda _: "B"
    assert ask(endpoint, PROMPT, **settings)[0].text == "B"


def test_refused_parameters_are_found_once_and_the_schema_moves_to_the_prompt(serve, ask):
    def respond(request):
        if "seed" in request.body:
            return example_of("refused parameter", "Gemini")
        if "response_format" in request.body:
            return example_of("refused parameter", "OpenAI")
        return request.text

    endpoint, other = serve(respond), Prompt(("Next",), schema=SCHEMA, seed=42)
    for reply in ask(endpoint, PROMPT, other, pace={"concurrency": 1}):
        assert reply.omitted == ("response_format", "seed")
        assert json.dumps(SCHEMA) in reply.text
    assert len(endpoint.requests) == 3 + 1


def test_a_parameter_that_was_not_the_cause_is_sent_again(serve, ask):
    endpoint = serve(lambda r: failure(400, "bad body: seed=42") if "Hello" in r.text else "fine")
    failed, fine = ask(endpoint, PROMPT, Prompt(("Next",), seed=42), pace={"concurrency": 1})
    assert (failed.error, fine.omitted) == ("400 bad body: seed=42", None)
    assert [request.body.get("seed") for request in endpoint.requests] == [42, None, 42]


def test_profiles_leave_out_what_their_servers_refuse(serve, ask, clip):
    endpoint, heard = serve(lambda _: "fine"), Prompt((clip(), "Hello"), schema=SCHEMA, seed=42)
    assert ask(endpoint, heard, profile="gemini")[0].omitted == ("seed",)
    assert "seed" not in endpoint.requests[0].body
    endpoint = serve(lambda _: "fine")
    replies = ask(endpoint, heard, PROMPT, profile="openai", pace={"concurrency": 1})
    assert [reply.omitted for reply in replies] == [("response_format",), None]
    assert ["response_format" in request.body for request in endpoint.requests] == [False, True]


@pytest.mark.slow
def test_vllms_limit_is_for_each_file(serve, ask, clip):
    endpoint, over, under = serve(lambda _: "fine"), clip(274, 48000), clip(272, 48000)
    refused, sent = ask(endpoint, Prompt((over,)), Prompt((under, under)), profile="vllm")
    assert ("larger than the 26.2 MB" in refused.error, sent.text) == (True, "fine")
    (fitted,) = ask(endpoint, Prompt((over,)), profile="vllm", adapt="resample")
    assert fitted.sent[0].rate_hz == 16000


def test_the_users_seed_is_sent_and_is_part_of_the_cache_key(serve, ask):
    endpoint = serve(lambda _: "fine")
    for settings in ({}, {"seed": 0}, {"seed": 1}, {"seed": 1}):
        ask(endpoint, Prompt(("Hello",)), **settings)
    ask(endpoint, PROMPT, seed=7)
    assert [request.body.get("seed") for request in endpoint.requests] == [None, 0, 1, 7]
