"""Decide what to do after an error response: retry, fail this request, or stop the run.

The decisions are the rows of `server_errors.yaml`.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib import resources
from typing import Any, Literal, get_args

import yaml
from pydantic import JsonValue

from earmark.core.errors import EarmarkError
from earmark.core.records import Record
from earmark.models.chat.profiles import OptionalParameter
from earmark.models.model import ModelUnavailableError, RequestError

_LONGEST_HINT_S = 900
_MAX_CHARACTERS_QUOTED = 300
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')


class ParameterRefusedError(RequestError):
    """The server's error names optional parameters, so the request may succeed without them."""

    def __init__(self, reason: str, parameters: set[str]) -> None:
        super().__init__(reason)
        self.parameters = parameters


class Example(Record):
    """A response that the tests replay."""

    server: str
    status: int
    body: JsonValue


class ServerError(Record):
    """A row of `server_errors.yaml`, which explains its fields."""

    name: str
    status: str = r"\d+"
    pattern: str = ""
    action: Literal["retry", "omit", "fail", "stop"]
    message: str = "{summary}"
    wait_s: float | None = None
    examples: tuple[Example, ...]

    def matches(self, status: int, body: str) -> bool:
        return bool(re.fullmatch(self.status, str(status)) and re.search(self.pattern, body))


@cache
def server_errors() -> list[ServerError]:
    file = resources.files("earmark.models.chat").joinpath("server_errors.yaml")
    return [ServerError(**row) for row in yaml.safe_load(file.read_text(encoding="utf-8"))]


def kind_of(status: int, body: str) -> ServerError:
    return next(row for row in server_errors() if row.matches(_real_status(status, body), body))


def failure_of(
    status: int, headers: Mapping[str, str], body: str, url: str, key_name: str
) -> EarmarkError:
    kind = kind_of(status, body)
    summary = f"{_real_status(status, body)} {_message_in(body)}"
    message = kind.message.format(summary=summary, url=url, key_name=key_name)
    if kind.action == "stop":
        return ModelUnavailableError(message)
    if kind.action == "omit":
        return ParameterRefusedError(message, _parameters_named_in(body))
    advice = headers.get("x-should-retry")
    if advice == "false" or not (advice == "true" or kind.action == "retry"):
        return RequestError(message)
    hint_s = _hinted_wait_s(headers, body)
    if hint_s and hint_s > _LONGEST_HINT_S:
        return ModelUnavailableError(
            f"{url} asks to wait {hint_s / 60:.0f} minutes. Resume the run after that."
        )
    return RequestError(message, transient=True, wait_s=kind.wait_s if hint_s is None else hint_s)


def _real_status(status: int, body: str) -> int:
    """A server that has already sent status 200 can give the error's status only in the body."""
    code = str(_error_in(body).get("code"))
    return int(code) if status == 200 and re.fullmatch(r"[45]\d\d", code) else status


def _parameters_named_in(body: str) -> set[str]:
    words = set(re.findall(r"\w+", body.replace("json_schema", "response_format")))
    return words.intersection(get_args(OptionalParameter))


def _hinted_wait_s(headers: Mapping[str, str], body: str) -> float | None:
    for name, seconds_per_unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(wait := float(headers.get(name, ""))):
                return max(0, wait * seconds_per_unit)
    with suppress(ValueError, TypeError):
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0, (until - datetime.now(UTC)).total_seconds())
    delay = _RETRY_DELAY.search(body)  # Gemini sends no header
    return float(delay[1]) if delay else None


def _error_in(body: str) -> dict[str, Any]:
    try:
        content = json.loads(body)
        content = content[0] if isinstance(content, list) else content  # Gemini uses a list.
        choice = (content.get("choices") or [{}])[0]
        error = content.get("error") or choice.get("error") or content
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _message_in(body: str) -> str:
    message = _error_in(body).get("message", body)
    return " ".join(str(message).split())[:_MAX_CHARACTERS_QUOTED].rstrip(".")
