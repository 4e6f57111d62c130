"""`openai:NAME`: any server that speaks OpenAI's Chat Completions."""

import asyncio
import base64
import itertools
import os
from typing import Any

import openai

from earmark.core.errors import InputError
from earmark.models.delivery import as_wav16
from earmark.models.model import Model, ModelSettings, ModelUnavailableError, RequestError
from earmark.models.prompt import Prompt, Reply, Sent

_OPENAI_URL = "https://api.openai.com/v1"


class OpenAIChat(Model):
    ARGUMENT = "NAME"

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        urls = settings.base_urls or (os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL,)
        self._urls = sorted({url.rstrip("/") for url in urls})
        self._api_key = os.environ.get(settings.api_key_env, "")
        if _OPENAI_URL in self._urls and not self._api_key:
            raise InputError(f"Set {settings.api_key_env}, or give --base-url for your own server.")
        self._clients: dict[str, openai.AsyncOpenAI] = {}
        self._turns = itertools.cycle(self._urls)

    def identity(self) -> list[object]:
        settings = self.settings
        return [
            self.spec,
            settings.revision or self._urls,
            settings.temperature,
            settings.max_tokens,
        ]

    async def reply(self, prompt: Prompt) -> Reply:
        body, sent = await asyncio.to_thread(self._request, prompt)
        url = next(self._turns)
        if url not in self._clients:
            self._clients[url] = openai.AsyncOpenAI(
                base_url=url,
                api_key=self._api_key or "none",
                timeout=self.settings.timeout_s,
                max_retries=0,
            )
        try:
            completion = await self._clients[url].chat.completions.create(**body)
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise ModelUnavailableError(
                f"{url} refused the key. Check {self.settings.api_key_env}."
            ) from error
        except openai.APIStatusError as error:
            reason = error.message.replace(self._api_key, "***") if self._api_key else error.message
            transient = error.status_code in (408, 409, 429) or error.status_code >= 500
            raise RequestError(reason, transient=transient) from error
        except openai.APIConnectionError as error:
            raise RequestError(f"{url} does not answer", transient=True) from error
        choice, usage = completion.choices[0], completion.usage
        return Reply(
            text=choice.message.content or "",
            cut_short=choice.finish_reason == "length",
            sent=sent,
            input_tokens=usage and usage.prompt_tokens,
            output_tokens=usage and usage.completion_tokens,
        )

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].close()

    def _request(self, prompt: Prompt) -> tuple[dict[str, Any], tuple[Sent, ...]]:
        content: list[dict[str, Any]] = []
        sent = []
        for part in prompt.parts:
            if isinstance(part, str):
                content.append({"type": "text", "text": part})
                continue
            wav, record = as_wav16(part)
            audio = {"data": base64.b64encode(wav).decode(), "format": "wav"}
            content.append({"type": "input_audio", "input_audio": audio})
            sent.append(record)
        messages = [{"role": "system", "content": prompt.system}] if prompt.system else []
        body: dict[str, Any] = {
            "model": self.argument,
            "messages": [*messages, {"role": "user", "content": content}],
            "temperature": next(
                t for t in (self.settings.temperature, prompt.temperature, 0) if t is not None
            ),
        }
        if max_tokens := self.settings.max_tokens or prompt.max_tokens:
            body["max_completion_tokens"] = max_tokens
        if prompt.schema:
            schema = {"name": "reply", "schema": prompt.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body, tuple(sent)
