"""What particular services do, replayed on a stand-in. No request leaves this machine."""

import json

import pytest

from earmark.models.chat.keys import may_get_key
from earmark.models.chat.model import is_dated
from earmark.models.chat.profiles import load_profile
from earmark.models.model import ModelUnavailableError, RequestError
from earmark.models.prompt import Prompt
from earmark.models.speech.endpoint import SpeechEndpoint
from tests.support.endpoint import Response, completion, failure

HELLO = Prompt(("Hello",))
SPEECH = "UklGRiQAAABXQVZFZm10IA=="


def chunk(modality, content, finish_reason=None):
    choice = {"index": 0, "delta": {"content": content}, "finish_reason": finish_reason}
    return {"modality": modality, "choices": [choice]}


@pytest.mark.parametrize("end_of_text", ["stop", "length", None])
def test_vllm_omnis_speech_is_no_part_of_its_reply(serve, ask, end_of_text):
    events = [chunk("text", "B"), chunk("audio", SPEECH), chunk("text", ".", end_of_text)]
    endpoint = serve(lambda _: Response([*events, chunk("audio", SPEECH, "stop")]))
    (reply,) = ask(endpoint, HELLO, profile="vllm")
    assert (reply.text, reply.cut_short) == ("B.", end_of_text == "length")
    assert endpoint.requests[0].body["modalities"] == ["text"]


@pytest.mark.parametrize("order", [1, -1])
def test_its_speech_is_a_choice_of_its_own_without_a_stream(serve, ask, order):
    speech = {"message": {"content": None, "audio": {"data": SPEECH, "transcript": ""}}}
    choices = [completion("B").body["choices"][0], speech][::order]
    assert ask(serve(lambda _: Response({"choices": choices})), HELLO)[0].text == "B"


def test_a_server_that_does_not_know_modalities_still_answers(serve, ask):
    refusal = failure(400, "Unknown parameter: 'modalities'.")
    (reply,) = ask(serve(lambda r: refusal if "modalities" in r.body else "B"), HELLO)
    assert (reply.text, reply.omitted) == ("B", ("modalities",))


@pytest.mark.parametrize("profile", ["gemini", "generic"])
@pytest.mark.parametrize(
    ("usage", "output_tokens"),
    [
        ({"completion_tokens": 102, "total_tokens": 997}, 967),  # Gemini
        ({"total_tokens": 530}, 500),  # Gemini, when thinking used up the token limit
        ({"completion_tokens": 967, "total_tokens": 997}, 967),  # OpenAI
    ],
)
def test_thinking_counts_once_as_output(serve, ask, profile, usage, output_tokens):
    body = completion("B").body | {"usage": {"prompt_tokens": 30, **usage}}
    (reply,) = ask(serve(lambda _: Response(body)), HELLO, profile=profile)
    assert (reply.input_tokens, reply.output_tokens) == (30, output_tokens)


@pytest.mark.parametrize(
    ("host", "variable"),
    [
        ("api.openai.com", "OPENAI_API_KEY"),
        ("EU.api.openai.com", "OPENAI_API_KEY"),
        ("generativelanguage.googleapis.com", "GEMINI_API_KEY"),
        ("dashscope-us.aliyuncs.com", "DASHSCOPE_API_KEY"),
        ("ws-1.ap-southeast-1.maas.aliyuncs.com", "DASHSCOPE_API_KEY"),
        ("localhost:8000", "OPENAI_API_KEY"),
        ("[::1]:8000", "OPENAI_API_KEY"),
        ("0.0.0.0:8000", "OPENAI_API_KEY"),
        ("gpu.example", None),
        ("api.openai.com.example", None),
        ("localhost.example", None),
        ("dashscope-us.oss-cn-beijing.aliyuncs.com", None),
    ],
)
def test_a_host_gets_only_its_own_vendors_key(host, variable):
    profile = load_profile(None, [url := f"https://{host}/v1"])
    assert (profile.api_key_env if may_get_key(url, profile) else None) == variable


@pytest.mark.parametrize(
    ("content", "host", "gets_key"),
    [
        ({"extends": "vllm"}, "dashscope-us.aliyuncs.com", False),
        ({"extends": "gemini"}, "api.openai.com", False),
        ({"base_url": "https://router.example/v1"}, "router.example", False),
        ({"extends": "gemini", "base_url": "https://router.example/v1"}, "router.example", False),
        ({"extends": "gemini", "hosts": ["*.proxy.example"]}, "eu.proxy.example", True),
        ({"api_key_env": "OPENAI_API_KEY"}, "router.example", True),
    ],
)
def test_a_profile_file_sends_a_key_only_where_it_says(tmp_path, content, host, gets_key):
    (file := tmp_path / "mine.yaml").write_text(json.dumps(content))
    assert may_get_key(f"https://{host}/v1", load_profile(str(file))) == gets_key


@pytest.fixture
def stranger(serve, monkeypatch):
    """A stand-in that is taken for another machine, and wants a key."""
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    monkeypatch.setattr("earmark.models.chat.keys._is_this_machine", lambda _: False)
    return serve(lambda r: "B" if "made-up" in r.headers["authorization"] else failure(401))


def test_another_machine_gets_the_key_only_if_it_is_named(stranger, ask):
    with pytest.raises(ModelUnavailableError, match="--api-key-env NAME"):
        ask(stranger, HELLO)
    assert ask(stranger, HELLO, api_key_env="OPENAI_API_KEY")[0].text == "B"


def test_so_does_a_speech_server(stranger):
    engine = SpeechEndpoint(model="m", base_url=stranger.url)
    with pytest.raises(ModelUnavailableError, match="Name its variable"):
        list(engine.speak("Hello", "alloy"))
    named = SpeechEndpoint(model="m", base_url=stranger.url, api_key_env="OPENAI_API_KEY")
    with pytest.raises(RequestError, match="other than audio"):
        list(named.speak("Hello", "alloy"))


def test_dated_names():
    dated = ["gpt-audio-2025-08-28", "gpt-4-0613", "flash-preview-09-2025", "pro-preview-05-06"]
    moving = ["gemini-flash-latest", "gemini-2.5-flash", "gpt-audio", "qwen3-omni-30b", "v1-8192"]
    assert list(filter(is_dated, dated + moving)) == dated
