"""Decide what to do after an error response: retry, fail this request, or stop the run."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from earmark.core.errors import EarmarkError
from earmark.models.model import ModelUnavailableError, RequestError

_LONGEST_HINT_S = 900
_MAX_CHARACTERS_QUOTED = 300
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')
# Gemini responds to a wrong API key with status 400.
_WRONG_API_KEY = re.compile(r"API_KEY_INVALID|API key not valid")
_SPENT_QUOTA = re.compile(r"insufficient_quota|PerDay|Arrearage")
_WRONG_AUDIO_FORM = re.compile(r"input_audio|audio_url|base64|\bURL\b", re.IGNORECASE)


def failure_of(
    status: int, headers: Mapping[str, str], body: str, url: str, key_name: str
) -> EarmarkError:
    summary = f"{status} {_message_in(body)}"
    if status in (401, 403) or _WRONG_API_KEY.search(body):
        return ModelUnavailableError(f"{url} refused the API key ({summary}). Check {key_name}.")
    if status in (404, 405):
        return ModelUnavailableError(
            f"{url} answered {summary}. Check the model's name, and that the URL has the right "
            "ending, usually /v1."
        )
    if status == 402 or _SPENT_QUOTA.search(body):
        return ModelUnavailableError(
            f"the quota at {url} is used up ({summary}). Resume the run when there is quota again."
        )
    if "mmproj" in body:
        return RequestError(f"{url} has no audio projector. Start llama-server with --mmproj.")
    advice = headers.get("x-should-retry")
    if advice == "false" or not (advice == "true" or status in (408, 409, 429) or status >= 500):
        if status == 413:
            summary += ". Give it a --profile with max_bytes, and use --adapt mp3."
        elif _WRONG_AUDIO_FORM.search(body):
            summary += (
                ". If it wants audio in another form, choose a --profile or set its audio_part."
            )
        return RequestError(summary)
    wait_s = _hinted_wait_s(headers, body)
    if wait_s and wait_s > _LONGEST_HINT_S:
        return ModelUnavailableError(
            f"{url} asks to wait {wait_s / 60:.0f} minutes. Resume the run after that."
        )
    return RequestError(summary, transient=True, wait_s=wait_s)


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


def _message_in(body: str) -> str:
    try:
        content = json.loads(body)
        content = content[0] if isinstance(content, list) else content  # Gemini uses a list.
        error = content.get("error", content)
        message = error.get("message", body) if isinstance(error, dict) else error
    except (ValueError, IndexError, AttributeError):
        message = body
    return " ".join(str(message).split())[:_MAX_CHARACTERS_QUOTED].rstrip(".")
