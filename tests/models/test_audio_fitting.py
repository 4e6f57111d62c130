"""What reaches a stand-in server, under each profile and limit."""

import json

import numpy as np
import pytest
import soundfile

from earmark import InputError
from earmark.models.chat.profiles import load_profile, shipped_profiles
from earmark.models.prompt import AudioPart, Prompt
from tests.support.endpoint import failure


@pytest.fixture
def profile(tmp_path):
    def write(**content):
        (tmp_path / "mine.yaml").write_text(json.dumps(content))
        return str(tmp_path / "mine.yaml")

    return write


@pytest.mark.parametrize("name", shipped_profiles())
def test_every_profile_delivers_the_very_samples(name, serve, ask, clip):
    endpoint, part = serve(lambda _: "B is right"), clip()
    (reply,) = ask(endpoint, Prompt((part, "Which?")), profile=name)
    ((samples, rate_hz),) = endpoint.requests[0].clips
    np.testing.assert_array_equal(samples, part.read()[0])
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("B is right", 11, 3)
    assert reply.sent[0].model_dump() == {
        "duration_s": 0.2, "rate_hz": rate_hz, "channels": 1, "codec": "pcm16", "changes": ()
    }  # fmt: skip
    assert (reply.first_token_s is not None) == shipped_profiles()[name].stream


def test_the_profile_sets_the_form_of_the_request(serve, ask, clip, profile):
    endpoint, bodies = serve(lambda _: "A"), {}
    mine = profile(extends="vllm", audio_part="url", extra_body={"temperature": None, "top_k": 1})
    for name in ("openai", "dashscope", mine):
        ask(endpoint, Prompt((clip(),)), profile=name, max_tokens=9)
        bodies[name] = endpoint.requests[-1].body | endpoint.requests[-1].parts[0]
    assert bodies["openai"]["input_audio"]["data"].startswith("UklGR")
    assert bodies["openai"]["max_completion_tokens"] == bodies["dashscope"]["max_tokens"] == 9
    assert bodies["dashscope"]["input_audio"]["data"].startswith("data:;base64,UklGR")
    assert (bodies["dashscope"]["stream"], bodies["dashscope"]["modalities"]) == (True, ["text"])
    assert bodies[mine]["audio_url"]["url"].startswith("data:audio/wav;base64,UklGR")
    assert (bodies[mine]["top_k"], "temperature" in bodies[mine]) == (1, False)


def test_a_refused_audio_form_is_not_retried_and_names_the_setting(serve, ask, clip):
    endpoint = serve(lambda _: failure(400, "unknown part type input_audio"))
    (reply,) = ask(endpoint, Prompt((clip(),)))
    assert "--profile" in reply.error
    assert len(endpoint.requests) == 1


def test_a_vendor_is_known_by_its_address():
    gemini = shipped_profiles()["gemini"]
    assert load_profile(None, [gemini.base_url]) == gemini
    assert load_profile(None, ["http://127.0.0.1:1/v1"]).name == "generic"


def test_a_wrong_profile_is_explained(profile):
    with pytest.raises(InputError, match="Did you mean 'vllm'"):
        load_profile("vlm")
    with pytest.raises(InputError, match=r"(?s)mine\.yaml.*line 1.*Did you mean 'max_seconds'"):
        load_profile(profile(max_second=3))
    with pytest.raises(InputError, match="extends the unknown profile 'gemni'"):
        load_profile(profile(extends="gemni"))


@pytest.mark.parametrize(
    ("limit", "adaptation", "heard", "change"),
    [
        ({"max_seconds": 1}, "cut", [(1, 48000, 2)] * 2, "cut to 1 s"),
        ({"max_channels": 1}, "mono", [(2, 48000, 1)] * 2, "mixed down to mono"),
        ({"max_clips": 1}, "join", [(5, 48000, 2)], "joined into one clip"),
        ({"max_bytes": 400_000}, "resample", [(2, 16000, 2)] * 2, "resampled to 16000 Hz"),
        ({"max_bytes": 400_000}, "mp3", [(2, 48000, 2)] * 2, "compressed to MP3"),
    ],
)
def test_over_a_limit_audio_is_refused_or_adapted_on_request(
    limit, adaptation, heard, change, serve, ask, clip, profile
):
    endpoint, prompt = (
        serve(lambda _: "A"),
        Prompt((clip(2, 48000, 2), clip(2, 48000, 2), "Which?")),
    )
    (refused,) = ask(endpoint, prompt, profile=profile(**limit))
    assert "refused before sending" in refused.error
    assert endpoint.requests == []
    (reply,) = ask(endpoint, prompt, profile=profile(**limit), adapt=[adaptation])
    clips = endpoint.requests[0].clips
    assert [(round(len(x) / rate, 1), rate, x.shape[1]) for x, rate in clips] == heard
    assert [(sent.duration_s, sent.rate_hz, sent.channels) for sent in reply.sent] == heard
    assert {sent.changes for sent in reply.sent} == {(change,)}


def test_only_what_needs_adapting_is_adapted_and_asked_again(serve, ask, clip, profile):
    endpoint, short, long = serve(lambda _: "A"), Prompt((clip(0.5),)), Prompt((clip(2),))
    ask(endpoint, short, long)
    replies = ask(endpoint, short, long, profile=profile(max_seconds=1), adapt="cut,mp3,resample")
    assert [reply.sent[0].changes for reply in replies] == [(), ("cut to 1 s",)]
    assert len(endpoint.requests) == 3


@pytest.fixture
def faint(tmp_path):
    soundfile.write(tmp_path / "faint.wav", np.sin(np.arange(8000)) * 1e-7, 16000, subtype="FLOAT")
    return AudioPart(tmp_path / "faint.wav", "faint")


@pytest.mark.parametrize("name", shipped_profiles())
def test_a_tone_too_faint_for_16_bits_arrives_whole_or_is_not_sent(name, serve, ask, faint):
    endpoint = serve(lambda _: "A")
    (reply,) = ask(endpoint, Prompt((faint,)), profile=name)
    if name in ("vllm", "llama-server"):
        np.testing.assert_array_equal(endpoint.requests[0].clips[0][0], faint.read()[0])
        assert reply.sent[0].codec == "float32"
    else:
        assert ("would arrive as silence" in reply.error, endpoint.requests) == (True, [])


@pytest.mark.parametrize(("max_bytes", "adapt"), [(30_000, []), (10_000, ["mp3"])])
def test_a_byte_limit_does_not_silence_a_faint_tone(serve, ask, faint, profile, max_bytes, adapt):
    mine = profile(extends="vllm", max_bytes=max_bytes)
    (reply,) = ask(serve(lambda _: "A"), Prompt((faint,)), profile=mine, adapt=adapt)
    assert "would arrive as silence" in reply.error


def test_a_clip_that_is_silent_anyway_is_sent(serve, ask, tmp_path):
    soundfile.write(tmp_path / "silent.wav", np.zeros(800), 16000, subtype="FLOAT")
    assert ask(serve(lambda _: "A"), Prompt((AudioPart(tmp_path / "silent.wav", ""),)))[0].text
