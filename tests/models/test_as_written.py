"""What a model is sent, and what it wrote, are not lost on the way."""

import numpy as np
import pytest
import soundfile

import earmark
from earmark.models.audio_fitting import ONE_CHANNEL_ONLY, plan_delivery
from earmark.models.chat.profiles import Limits
from earmark.models.prompt import AudioPart, Prompt
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmar
from tests.support.corpora import write_noise
from tests.support.media import sine


def test_channels_that_cancel_do_not_reach_a_model_as_silence(tmp_path):
    tone = sine(440, 2, 16000)
    soundfile.write(tmp_path / "a.wav", np.c_[tone, -tone], 16000)
    prompt = Prompt((AudioPart(tmp_path / "a.wav", "a"),))
    (clip,) = plan_delivery(prompt, Limits(max_channels=1), ["mono"]).clips
    assert np.concatenate(list(clip.blocks()))[:, 0] == pytest.approx(tone, abs=1e-4)
    assert ONE_CHANNEL_ONLY in clip.record().changes


@pytest.mark.parametrize(("think", "official"), [(False, 0), (True, 1)])
def test_the_official_rule_gets_thinking_that_was_not_asked_for(tmp_path, serve, think, official):
    write_noise(tmp_path / "audio/a.wav")
    write_sheet(tmp_path / "MMAR-meta.jsonl", [mmar.published_row("a")])
    endpoint = serve(lambda request: "<think>It is not down.</think>Up")
    settings = earmark.ModelSettings(base_urls=[endpoint.url])
    run = earmark.evaluate_model(
        tmp_path / "MMAR-meta.jsonl",
        "openai:m",
        tmp_path / "run",
        settings=settings,
        options={"think": think},
    )
    assert [run.scores.metric("accuracy", s).value for s in ("strict", "official")] == [1, official]
