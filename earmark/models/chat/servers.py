"""The servers of one model. This module chooses one for each request, and handles failures."""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx2
import openai

from earmark.core.errors import EarmarkError, InputError
from earmark.models.chat.failures import failure_of
from earmark.models.chat.keys import may_get_key
from earmark.models.chat.profiles import load_profile, shipped_profiles
from earmark.models.chat.replies import ErrorInBodyError
from earmark.models.model import MissingKeyError, ModelSettings, ModelUnavailableError, RequestError

_REST_AFTER_FAILURE_S = 2
# How long we keep trying a server that refuses connections, depending on whether it has answered
# before. If it has, it may be restarting. If not, it is probably not running.
_GIVE_UP_AFTER_S = {True: 45, False: 1}
_MIN_API_KEY_LENGTH = 6  # Shorter API keys, such as vLLM's EMPTY, are placeholders.
_NAME_THE_KEY = (
    "--api-key-env NAME (the setting api_key_env), because this host gets an API key only if you "
    "name its variable"
)


@dataclass
class _Server:
    url: str
    may_get_key: bool
    client: openai.AsyncOpenAI | None = None
    in_flight: int = 0
    last_used: float = 0
    resting_until: float = 0
    has_answered: bool = False
    refusing_since: float | None = None

    def is_dead(self, now: float) -> bool:
        since = self.refusing_since
        return since is not None and now - since >= _GIVE_UP_AFTER_S[self.has_answered]


class Servers:
    """Interchangeable servers. Each request goes to the least busy one that is not failing."""

    def __init__(self, settings: ModelSettings) -> None:
        named = load_profile(settings.profile).base_url
        default = (
            named or os.environ.get("OPENAI_BASE_URL") or shipped_profiles()["openai"].base_url
        )
        self.urls = sorted({_checked(url) for url in settings.base_urls or [default or ""]})
        self.profile = load_profile(settings.profile, self.urls)
        self._api_key_env = settings.api_key_env or self.profile.api_key_env
        self._api_key = os.environ.get(self._api_key_env, "").strip()
        self._user_named_variable = settings.api_key_env is not None
        self._timeout_s = settings.timeout_s
        self._servers = [
            _Server(url, self._user_named_variable or may_get_key(url, self.profile))
            for url in self.urls
        ]

    def check_key(self) -> None:
        is_vendor = any(s.may_get_key and self.profile.is_vendor_of(s.url) for s in self._servers)
        if not self._api_key and (is_vendor or self._user_named_variable):
            raise MissingKeyError(
                f"Set {self._api_key_env}, or give --base-url for your own server."
            )
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise InputError(
                f"{self._api_key_env} contains characters that no API key has. Set it again."
            )

    def redacted(self, text: str) -> str:
        """Hide the API key, which some servers quote in their error messages."""
        return (
            text.replace(self._api_key, "***")
            if len(self._api_key) >= _MIN_API_KEY_LENGTH
            else text
        )

    @asynccontextmanager
    async def client(self) -> AsyncIterator[openai.AsyncOpenAI]:
        """Yield a client for one request.

        Its errors become RequestError or ModelUnavailableError.
        """
        now = time.monotonic()
        server = min(self._servers, key=lambda s: (s.resting_until > now, s.in_flight, s.last_used))
        server.client = server.client or self._connect(server)
        server.in_flight, server.last_used = server.in_flight + 1, now
        try:
            # The client's own timeout applies to each read, so it would never stop a very slow
            # stream.
            async with asyncio.timeout(self._timeout_s):
                yield server.client
        except (
            openai.APIError,
            httpx2.HTTPError,
            TimeoutError,
            ValueError,
            ErrorInBodyError,
        ) as error:
            raise self._failure(server, error) from None  # The cause may quote the API key.
        else:
            server.has_answered, server.refusing_since = True, None
        finally:
            server.in_flight -= 1

    async def close(self) -> None:
        for server in self._servers:
            if server.client:
                await server.client.close()
                server.client = None

    def _connect(self, server: _Server) -> openai.AsyncOpenAI:
        self.check_key()
        timeout = httpx2.Timeout(None, connect=min(self._timeout_s, 20))
        api_key = (self._api_key if server.may_get_key else "") or "none"
        return openai.AsyncOpenAI(
            base_url=server.url, api_key=api_key, timeout=timeout, max_retries=0
        )

    def _failure(self, server: _Server, error: Exception) -> EarmarkError:
        now = time.monotonic()
        is_refusal = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        server.refusing_since = (server.refusing_since or now) if is_refusal else None
        failure: EarmarkError
        if response := _error_response(error):
            server.has_answered = True
            status, headers, body = response
            key_name = self._api_key_env if server.may_get_key else _NAME_THE_KEY
            failure = failure_of(status, headers, self.redacted(body), server.url, key_name)
        elif all(each.is_dead(now) for each in self._servers):
            addresses = " or ".join(self.urls)
            failure = ModelUnavailableError(
                f"nothing answers at {addresses}. Start the server, or correct --base-url."
            )
        else:
            failure = RequestError(self.redacted(self._cause(server, error)), transient=True)
        if isinstance(failure, RequestError) and failure.transient:
            server.resting_until = now + max(failure.wait_s or 0, _REST_AFTER_FAILURE_S)
        return failure

    def _cause(self, server: _Server, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"no reply within {self._timeout_s:g} s; increase --timeout if the model is slow"
        if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
            return f"the connection to {server.url} failed"
        return f"{server.url} sent a broken reply: {error}"


def _error_response(error: Exception) -> tuple[int, Mapping[str, str], str] | None:
    """Return the status, headers and body, if the server itself reported the error."""
    if isinstance(error, openai.APIStatusError):
        return error.status_code, error.response.headers, error.response.text
    if isinstance(error, ErrorInBodyError):
        return 200, {}, str(error)
    if isinstance(error, openai.APIError) and error.body:  # an error event in a stream
        return 200, {}, json.dumps({"error": error.body})
    return None


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if "@" in url or "?" in url:  # The URL is saved with the run, so it must not contain secrets.
        raise InputError(
            "A base URL must not contain an API key. Put the API key in an environment variable, "
            "and give its name with --api-key-env NAME."
        )
    if not is_valid:
        raise InputError(f"'{url}' is not a base URL. Write it like http://127.0.0.1:8000/v1.")
    return url.rstrip("/").removesuffix("/chat/completions")
