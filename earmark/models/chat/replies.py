"""Assemble a reply from a complete response, or from the events of a stream."""

import time
from typing import Any

from earmark.models.model import RequestError
from earmark.models.prompt import Reply


class ReplyReader:
    """Collects one reply. Create it just before sending, because it also times the request."""

    def __init__(self) -> None:
        self._start = time.perf_counter()
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._finish_reason: str | None = None
        self._usage: dict[str, Any] = {}
        self._first_token_s: float | None = None
        self._is_stream = False

    def add(self, event: Any) -> None:
        try:
            self._usage = dict(event.get("usage") or self._usage)
            for choice in (event.get("choices") or [])[:1]:
                self._add_choice(choice)
        except (AttributeError, TypeError, ValueError) as error:
            raise RequestError("the response is not a chat completion", transient=True) from error

    def reply(self) -> Reply:
        text, thinking = "".join(self._text), "".join(self._thinking)
        cut_short = self._finish_reason == "length"
        if self._is_stream and self._finish_reason is None and not self._usage:
            raise RequestError("the stream ended before the reply was complete", transient=True)
        if not text.strip() and not cut_short:
            # If the reply has no thinking tags, some servers return all of it as thinking.
            text, thinking = thinking, ""
            if not text.strip() and self._finish_reason == "content_filter":
                raise RequestError("the endpoint's content filter withheld the reply")
            if not text.strip():
                raise RequestError("the reply was empty", transient=True)
        return Reply(
            text=text,
            thinking=thinking or None,
            cut_short=cut_short,
            input_tokens=self._usage.get("prompt_tokens"),
            output_tokens=self._usage.get("completion_tokens"),
            latency_s=self._elapsed_s(),
            first_token_s=self._first_token_s,
        )

    def _add_choice(self, choice: Any) -> None:
        self._is_stream = "message" not in choice
        message = choice.get("message") or choice.get("delta") or {}
        spoken = (message.get("audio") or {}).get("transcript")
        text = _as_text(message.get("content") or message.get("refusal") or spoken)
        thinking = _as_text(message.get("reasoning_content") or message.get("reasoning"))
        if self._is_stream and (text or thinking) and self._first_token_s is None:
            self._first_token_s = self._elapsed_s()
        self._text.append(text)
        self._thinking.append(thinking)
        self._finish_reason = choice.get("finish_reason") or self._finish_reason

    def _elapsed_s(self) -> float:
        return round(time.perf_counter() - self._start, 4)


def _as_text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return str(content or "")
