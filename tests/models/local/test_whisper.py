"""The real whisper-tiny, on speech from Piper."""

import numpy as np
import pytest
import soundfile
import soxr

import earmark
from earmark.core.storage.cache import Cache
from earmark.language.word_accuracy import word_accuracy
from earmark.models.model import load_model
from earmark.models.prompt import AudioPart, Prompt
from earmark.models.runner import Runner
from earmark.models.speech.piper import Piper
from tests.support import needs

pytestmark = pytest.mark.slow

TEXT = "The ferry leaves the north pier at dawn. Bring a warm coat and a bottle of water."


@pytest.fixture(scope="module")
def prompts(tmp_path_factory):
    """The speech, its second half, and the speech after 31 s of hiss."""
    pytest.importorskip("piper", reason="needs the extra `tts`")
    blocks, rates_hz = zip(*Piper().speak(TEXT, "en_US-john-medium"), strict=True)
    speech = soxr.resample(np.concatenate(blocks), rates_hz[0], 16000)
    speech *= 0.5 / abs(speech).max()
    hiss = np.random.default_rng(0).normal(size=31 * 16000) * 0.02
    folder = tmp_path_factory.mktemp("speech")
    clips = {"whole": speech, "half": speech[len(speech) // 2 :], "late": np.r_[hiss, speech]}
    for name, samples in clips.items():
        soundfile.write(folder / f"{name}.wav", samples, 16000)
    return [Prompt((AudioPart(folder / f"{name}.wav", name),)) for name in clips]


def whisper(**settings):
    pytest.importorskip("torch", reason="needs the extra `local`")
    spec = f"whisper:{needs.hub_model('openai/whisper-tiny')}"
    return load_model(spec, earmark.ModelSettings(**settings))


def test_late_speech_is_heard_and_a_batch_changes_nothing(prompts):
    runner = Runner(whisper(), Cache())
    batched = runner.run(runner.ask, prompts, "Transcribing")
    assert {reply.batch_size for reply in batched} == {3}
    assert word_accuracy(TEXT, batched[2].text) > 0.7
    assert [r.text for r in batched[:2]] == [runner.model.compute(p).text for p in prompts[:2]]


def test_the_language_can_be_set(prompts):
    english, russian = whisper(language="English"), whisper(language="ru")
    assert english.identity() == whisper(language="en").identity() != russian.identity()
    assert word_accuracy(TEXT, english.compute(prompts[0]).text) > 0.7
    starts = []
    embeddings = russian._network.get_decoder().embed_tokens

    def note_the_start(_, arguments):
        starts.append(russian._processor.tokenizer.convert_ids_to_tokens(arguments[0][0]))
        raise KeyboardInterrupt  # English speech would make it try every temperature.

    with embeddings.register_forward_pre_hook(note_the_start), pytest.raises(KeyboardInterrupt):
        russian.compute(prompts[0])
    assert starts == [["<|startoftranscript|>", "<|ru|>", "<|transcribe|>"]]
    with pytest.raises(earmark.InputError, match="Did you mean 'german'"):
        whisper(language="germna").identity()
