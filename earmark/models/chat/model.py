"""`openai:NAME`: any server that implements OpenAI's Chat Completions API."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

import openai

from earmark.models.audio_fitting import AudioFitter, plan_delivery
from earmark.models.chat.failures import ParameterRefusedError
from earmark.models.chat.memory_limit import MemoryLimit
from earmark.models.chat.replies import ReplyAssembler
from earmark.models.chat.requests import EncodedAudio, encoded_audio, parameters_for, request_body
from earmark.models.chat.servers import Servers
from earmark.models.model import Model, ModelSettings, Send
from earmark.models.prompt import Prompt, Reply

_MAX_BYTES_IN_FLIGHT = 450_000_000  # 32 clips of 300 s at 16 kHz
_BYTES_PER_WRITE = 1 << 18
_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
#: How vendors end a name with a date: -2025-08-28, -20250828, -0828, -08-28, -09-2025.
_DATE = re.compile(rf"[-@](?:(?:20\d\d-?)?{_MONTH}-?{_DAY}|{_MONTH}-20\d\d)$")


def is_dated(name: str) -> bool:
    """A vendor moves other names, such as `gemini-flash-latest`, to each new model."""
    return bool(_DATE.search(name))


class OpenAIChat(Model):
    ARGUMENT = "NAME"

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        self._servers = Servers(settings)
        self._profile = self._servers.profile
        self._memory_limit = MemoryLimit(_MAX_BYTES_IN_FLIGHT)
        #: The parameters that the server refused, for requests with and without audio.
        self._refused: dict[bool, set[str]] = {
            False: {*self._profile.refuses},
            True: {*self._profile.refuses, *self._profile.refuses_with_audio},
        }

    def identity(self) -> list[object]:
        settings = self.settings
        return [
            self.spec,
            settings.revision or self._servers.urls,
            settings.temperature,
            settings.max_tokens,
            self._profile.extra_body,
            *([] if settings.given_seed is None else [settings.given_seed]),
        ]

    def pin(self) -> str | None:
        is_vendor = self._profile.is_commercial_service_at(self._servers.urls)
        is_fixed = is_vendor and is_dated(self.argument)
        return super().pin() or (f"its dated name at {self._servers.urls[0]}" if is_fixed else None)

    def check_ready(self) -> None:
        self._servers.check_key()

    def adaptations(self, prompt: Prompt) -> object:
        return self._plan(prompt).adaptations()

    async def reply(self, prompt: Prompt) -> Reply:
        async with self.prepared(prompt) as send:
            return await send()

    @asynccontextmanager
    async def prepared(self, prompt: Prompt) -> AsyncIterator[Send]:
        delivery = self._plan(prompt)
        delivery = delivery.with_all_bits() if self._profile.takes_float else delivery
        async with self._memory_limit.holding(delivery.most_bytes):
            audio = await asyncio.to_thread(encoded_audio, delivery)
            yield partial(self._ask, prompt, audio)

    async def close(self) -> None:
        self._memory_limit = MemoryLimit(_MAX_BYTES_IN_FLIGHT)
        await self._servers.close()

    async def _ask(self, prompt: Prompt, audio: EncodedAudio) -> Reply:
        """If the server refuses an optional parameter, ask once more without it."""
        wanted = parameters_for(prompt, self._profile, self._fields(prompt))
        known_refusals = self._refused[bool(prompt.audio)]
        omitted = known_refusals & wanted.keys()
        while True:
            parameters = {name: value for name, value in wanted.items() if name not in omitted}
            try:
                reply = await self._post(request_body(prompt, audio, self._profile, parameters))
            except ParameterRefusedError as error:
                if not (refused := error.parameters & parameters.keys()):
                    raise
                omitted |= refused
            else:
                # Only a success shows that those parameters were the cause.
                known_refusals |= omitted
                return reply.replace(
                    text=self._servers.redacted(reply.text),
                    thinking=reply.thinking and self._servers.redacted(reply.thinking),
                    sent=audio.sent,
                    omitted=sorted(omitted) or None,
                )

    def _plan(self, prompt: Prompt) -> AudioFitter:
        return plan_delivery(prompt, self._profile, self.settings.adapt)

    def _fields(self, prompt: Prompt) -> dict[str, object]:
        temperatures = (self.settings.temperature, prompt.temperature, 0)
        seed = prompt.seed if self.settings.given_seed is None else self.settings.given_seed
        return {
            "model": self.argument,
            "temperature": next(each for each in temperatures if each is not None),
            self._profile.max_tokens_field: self.settings.max_tokens or prompt.max_tokens,
            "seed": None if seed is None else prompt.seed_from(seed),
        }

    async def _post(self, pieces: Sequence[bytes]) -> Reply:
        size_bytes = sum(map(len, pieces))
        async with self._servers.client() as client:
            assembler = ReplyAssembler()
            # We skip the client's typed API, which takes longer than all of our own work.
            response: object = await client.post(
                "/chat/completions",
                cast_to=object,
                content=b"".join(pieces) if size_bytes <= _BYTES_PER_WRITE else _writes(pieces),
                options={"headers": {"Content-Length": str(size_bytes)}},
                stream=self._profile.stream,
                stream_cls=openai.AsyncStream[object],
            )
            if isinstance(response, openai.AsyncStream):
                async with response:
                    if "application/json" in response.response.headers.get("content-type", ""):
                        # Some servers answer without a stream, above all to report an error.
                        assembler.add(json.loads(await response.response.aread()))
                    else:
                        async for event in response:
                            assembler.add(event)
            else:
                assembler.add(response)
        return assembler.reply()


async def _writes(pieces: Sequence[bytes]) -> AsyncIterator[bytes]:
    """Yield small pieces, because each layer of the HTTP client copies the data that it gets."""
    for piece in pieces:
        for start in range(0, len(piece), _BYTES_PER_WRITE):
            yield piece[start : start + _BYTES_PER_WRITE]
