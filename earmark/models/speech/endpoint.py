"""Speech from any server that implements OpenAI's `/audio/speech`."""

import io
import os
from collections.abc import Iterator
from typing import Literal

import soundfile
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from earmark.audio.samples import Block
from earmark.core.records import Grid
from earmark.models.chat.keys import may_get_key
from earmark.models.chat.profiles import shipped_profiles
from earmark.models.model import ModelUnavailableError, RequestError
from earmark.models.speech.engine import Engine
from earmark.models.speech.text import in_parts

_OPENAI_URL = "https://api.openai.com/v1"


class SpeechEndpoint(Engine):
    engine: Literal["openai"] = "openai"
    #: The model's name on the server.
    model: str
    voices: Grid[str] = ("alloy", "echo", "nova", "onyx")
    #: The server. The default is `OPENAI_BASE_URL`, or else OpenAI's own.
    base_url: str | None = None
    #: The environment variable that holds the API key. Unless you set this, the key goes only to
    #: OpenAI and to this machine.
    api_key_env: str = "OPENAI_API_KEY"
    #: A longer text is sent in parts, divided between sentences.
    max_characters: PositiveInt = 4000
    #: How often a failed request is repeated.
    retries: NonNegativeInt = 5
    #: How long to wait for each request.
    timeout_s: PositiveFloat = 600

    @property
    def _url(self) -> str:
        return (self.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL).rstrip("/")

    def identity(self, voice: str) -> list[object]:
        return [self.engine, self._url, self.model, voice, self.max_characters]

    def speak(self, text: str, voice: str) -> Iterator[tuple[Block, int]]:
        for part in in_parts(text, self.max_characters):
            try:
                wav = io.BytesIO(self._request(part, voice))
                samples, rate_hz = soundfile.read(wav, dtype="float32", always_2d=True)
            except soundfile.SoundFileError:
                raise RequestError(
                    f"{self._url} answered with something other than audio"
                ) from None
            yield samples.mean(axis=1), rate_hz

    def _request(self, text: str, voice: str) -> bytes:
        import openai

        url, is_named = self._url, "api_key_env" in self.model_fields_set
        gets_key = is_named or may_get_key(url, shipped_profiles()["openai"])
        api_key = os.environ.get(self.api_key_env, "") if gets_key else ""
        if url == _OPENAI_URL and not api_key:
            raise ModelUnavailableError(f"Set {self.api_key_env}, or give your server's base_url.")
        try:
            with openai.OpenAI(
                base_url=url,
                api_key=api_key or "none",
                max_retries=self.retries,
                timeout=self.timeout_s,
            ) as client:
                return client.audio.speech.create(
                    model=self.model,
                    voice=voice,
                    input=text,
                    speed=self.speed,
                    response_format="wav",
                ).content
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            remedy = f"Check {self.api_key_env}" if gets_key else "Name its variable in api_key_env"
            raise ModelUnavailableError(f"{url} refused the API key. {remedy}.") from None
        except openai.NotFoundError:
            raise ModelUnavailableError(
                f"{url} has no speech model '{self.model}'. Check model and base_url."
            ) from None
        except openai.APIStatusError as error:
            raise RequestError(
                error.message.replace(api_key, "***") if api_key else error.message
            ) from None
        except openai.APITimeoutError:
            raise RequestError(
                f"no answer came in {self.timeout_s:g} s; increase timeout_s"
            ) from None
        except openai.APIConnectionError:
            raise ModelUnavailableError(f"{url} does not answer. Check base_url.") from None
