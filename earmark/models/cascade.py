"""`cascade:LISTENER+ANSWERER`: one model describes the audio, and a text model answers."""

from dataclasses import replace

from earmark.core.errors import InputError
from earmark.core.storage.cache import Cache
from earmark.models.model import (
    Model,
    ModelSettings,
    ModelUnavailableError,
    RequestError,
    load_model,
)
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.replies.store import ReplyStore
from earmark.models.runner import Runner

_CAPTION_REQUEST = (
    "Describe this audio in detail for someone who cannot hear it. Write out any speech word for "
    "word, and say who speaks and how. Name the music and other sounds in the order they occur."
)


class Cascade(Model):
    """The listener does not see the question, so one description serves all items of a clip."""

    ARGUMENT = "LISTENER+ANSWERER"
    CAN_BATCH = True

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        listener, _, answerer = self.argument.partition("+")
        if not (listener and answerer):
            raise InputError(
                f"'{spec}' needs two models. Write it like cascade:whisper:REPO+openai:NAME."
            )
        urls = settings.listener_base_urls or settings.base_urls
        self.listener = _part(listener, settings.replace(base_urls=urls, max_tokens=None))
        self.answerer = _part(answerer, settings)
        self._cache = Cache()
        self._captions = Runner(self.listener, self._cache)

    def identity(self) -> list[object]:
        return [_CAPTION_REQUEST, self.listener.identity(), self.answerer.identity()]

    def pin(self) -> str | None:
        listener, answerer = self.listener.pin(), self.answerer.pin()
        return listener and answerer and f"{listener} and {answerer}"

    def use_store(self, store: ReplyStore) -> None:
        self._captions = Runner(self.listener, self._cache, store=store)

    def check_ready(self) -> None:
        self.listener.check_ready()
        self.answerer.check_ready()

    def adaptations(self, prompt: Prompt) -> object:
        each = [self.listener.adaptations(_caption_prompt(part)) for part in prompt.audio]
        return each if any(each) else None

    async def reply(self, prompt: Prompt) -> Reply:
        captions = [await self._caption(part) for part in prompt.audio]
        texts = (f"[An account of the audio: {caption.text}]" for caption in captions)
        parts = tuple(part if isinstance(part, str) else next(texts) for part in prompt.parts)
        reply = await self.answerer.reply(replace(prompt, parts=parts))
        return reply.replace(
            captions=tuple(caption.text for caption in captions),
            sent=tuple(sent for caption in captions for sent in caption.sent or ()),
        )

    async def close(self) -> None:
        await self._captions.close()
        await self.answerer.close()
        self._cache.close()

    async def _caption(self, part: AudioPart) -> Reply:
        caption = await self._captions.ask(_caption_prompt(part))
        await self._captions.recheck.confirm()
        if self._captions.stop_reason:
            raise ModelUnavailableError(self._captions.stop_reason)
        if caption.error is not None:
            raise RequestError(f"{self.listener.spec}: {caption.error}")
        return caption


def _part(spec: str, settings: ModelSettings) -> Model:
    """The batch size is meant for a local model."""
    is_local = spec.startswith(("hf:", "whisper:"))
    return load_model(spec, settings if is_local else settings.replace(batch_size=None))


def _caption_prompt(part: AudioPart) -> Prompt:
    return Prompt((part, _CAPTION_REQUEST))
