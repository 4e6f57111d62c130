"""What a speech recogniser hears in some clips."""

from collections.abc import Iterable
from pathlib import Path

from earmark.core.storage.cache import Cache
from earmark.language.transcript_words import words_of
from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.reply_store import ReplyStore
from earmark.models.runner import Runner

DEFAULT_RECOGNISER = "whisper:openai/whisper-small"

_DICTATION = "Write down every word spoken, and nothing else."


def recogniser_for(spec: str, cache: Cache, store: ReplyStore) -> Runner:
    return Runner(load_model(spec, ModelSettings()), cache, store=store)


def words_in(text: str) -> list[str]:
    """The words of an English text, without case and punctuation."""
    return words_of(text, "en")


def transcribe(paths: Iterable[Path], recogniser: Runner) -> dict[Path, Reply]:
    prompts = {
        path: Prompt((AudioPart(path, recogniser.cache.file_digest(path)), _DICTATION))
        for path in paths
    }
    replies = recogniser.run(recogniser.ask, list(prompts.values()), "Transcribing")
    return dict(zip(prompts, replies, strict=True))
