"""Having a speech recogniser write down what it hears, in order to check a clip."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.core.storage.cache import Cache
from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.replies.store import ReplyStore
from earmark.models.runner import Runner

DEFAULT_RECOGNISER = "whisper:openai/whisper-small"

_TRANSCRIPTS = "transcript/1"
_DICTATION = "Write down every word spoken, and nothing else."


def recogniser_for(
    spec: str, cache: Cache, store: ReplyStore, base_url: str | None = None
) -> Runner:
    settings = ModelSettings(base_urls=(base_url,) if base_url else ())
    return Runner(load_model(spec, settings), cache, store=store)


def transcribe(recordings: Iterable[Sequence[AudioPart]], recogniser: Runner) -> list[Reply]:
    """One reply for each sequence of clips. A reply without an error holds the whole transcript."""
    # A command without a folder has no log. What a pinned model hears is a fact about the clips.
    cache, is_fact = recogniser.cache, recogniser.model.pin() and not recogniser.store.folder

    async def transcript(prompt: Prompt) -> Reply:
        key = recogniser.request_key(prompt)
        if is_fact and (text := cache.get(_TRANSCRIPTS, key)) is not None:
            return Reply(text=text)
        reply = await recogniser.ask(prompt)
        if is_fact and not (reply.error or reply.cut_short):
            cache.put(_TRANSCRIPTS, key, reply.text)
        return reply

    prompts = [Prompt((*clips, _DICTATION)) for clips in recordings]
    order = sorted(range(len(prompts)), key=lambda at: recogniser.place_in_line(prompts[at]))
    heard = recogniser.run(lambda at: transcript(prompts[at]), order, "Transcribing")
    replies = [reply for _, reply in sorted(zip(order, heard, strict=True))]
    return [
        reply.replace(error="it reached the token limit")
        if reply.cut_short and not reply.error
        else reply
        for reply in replies
    ]


def transcribe_files(paths: Iterable[Path], recogniser: Runner) -> dict[Path, Reply]:
    clips = {path: [AudioPart(path, recogniser.cache.file_digest(path))] for path in paths}
    return dict(zip(clips, transcribe(clips.values(), recogniser), strict=True))
