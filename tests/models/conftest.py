import pytest

from earmark.core.digests import file_digest
from earmark.core.storage.cache import Cache
from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import AudioPart
from earmark.models.replies.store import ReplyStore
from earmark.models.runner import Pace, Runner
from tests.support.corpora import write_noise


@pytest.fixture
def clip(tmp_path):
    """`clip(seconds, rate, channels)` is an audio part of noise."""

    def make(duration_s=0.2, rate_hz=16000, channels=1):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.wav"
        write_noise(path, duration_s, rate_hz, channels)
        return AudioPart(path, file_digest(path))

    return make


@pytest.fixture
def ask(quick_retries, tmp_path_factory):
    """`ask(endpoint, *prompts, **settings)` gives the replies, through a new runner.

    All calls in a test resume the same folder, without a check of the model.
    """
    folder = tmp_path_factory.mktemp("replies")

    def run(endpoint, *prompts, pace=None, **settings):
        settings = ModelSettings(**{"base_urls": [endpoint.url], **settings})
        with Cache() as cache:
            model, store = (
                load_model("openai:m", settings),
                ReplyStore(cache, folder, rechecks=False),
            )
            runner = Runner(model, cache, Pace(**pace or {}), store=store)
            return runner.run(runner.ask, prompts, "Asking")

    return run


@pytest.fixture
def waits(monkeypatch):
    """What the runner would have slept, in seconds."""
    asked = []

    async def record(_, wait_s):
        asked.append(wait_s)

    monkeypatch.setattr(Runner, "_wait", record)
    return asked
