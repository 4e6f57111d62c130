"""Assemble a reply from a complete response, or from the events of a stream."""

import json
import time
from typing import Any

from earmark.models.model import RequestError
from earmark.models.prompt import Reply

# Servers differ in their words for the same end.
_FINISHED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "function_call"}
_AT_TOKEN_LIMIT = {"length", "max_tokens", "model_length"}
_INTERRUPTED = {"error", "abort"}
_REPORTED = ("model", "system_fingerprint")


class ErrorInBodyError(Exception):
    """A response with status 200 holds an error instead of a reply. The message is its JSON."""


class ReplyAssembler:
    """Collects one reply. Create it just before sending, because it also times the request."""

    def __init__(self) -> None:
        self._start = time.perf_counter()
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._finish_reason: str | None = None
        self._usage: dict[str, Any] = {}
        self._reported: dict[str, str] = {}
        self._first_token_s: float | None = None
        self._is_stream = False

    def add(self, event: Any) -> None:
        try:
            parts = (event, *(event.get("choices") or [])[:1])
            if any(part.get("error") or part.get("object") == "error" for part in parts):
                raise ErrorInBodyError(json.dumps(event))
            self._usage = dict(event.get("usage") or self._usage)
            self._reported |= {name: str(event[name]) for name in _REPORTED if event.get(name)}
            # vLLM-Omni sends its speech in events or in choices of their own.
            for choice in sorted(event.get("choices") or [], key=_is_only_audio)[:1]:
                self._add_choice(choice, is_text=(event.get("modality") or "text") == "text")
        except (AttributeError, TypeError, ValueError) as error:
            raise RequestError("the response is not a chat completion", transient=True) from error

    def reply(self) -> Reply:
        text, thinking = "".join(self._text), "".join(self._thinking)
        self._check_finished()
        cut_short = self._finish_reason in _AT_TOKEN_LIMIT
        if not text.strip() and not cut_short:
            # If the reply has no thinking tags, some servers return all of it as thinking.
            text, thinking = thinking, ""
            if not text.strip():
                raise RequestError("the reply was empty", transient=True)
        return Reply(
            text=text,
            thinking=thinking or None,
            cut_short=cut_short,
            served_model=self._reported.get("model"),
            system_fingerprint=self._reported.get("system_fingerprint"),
            input_tokens=self._usage.get("prompt_tokens"),
            output_tokens=_output_tokens(self._usage),
            latency_s=self._elapsed_s(),
            first_token_s=self._first_token_s,
        )

    def _check_finished(self) -> None:
        """A response that is not a stream arrives whole, so it may leave out `finish_reason`."""
        reason = self._finish_reason
        if reason is None and self._is_stream:
            raise RequestError("the stream ended before the reply was complete", transient=True)
        if reason == "content_filter":
            raise RequestError("the endpoint's content filter withheld the reply")
        if reason is not None and reason not in _FINISHED | _AT_TOKEN_LIMIT:
            raise RequestError(
                f"the server did not finish the reply (finish_reason: {reason:.40})",
                transient=reason in _INTERRUPTED,
            )

    def _add_choice(self, choice: Any, is_text: bool) -> None:
        self._is_stream = "message" not in choice
        reason = str(choice.get("finish_reason") or "").lower() or None
        if not is_text:  # Some versions give the reason only with the last piece of speech.
            self._finish_reason = self._finish_reason or reason
            return
        message = choice.get("message") or choice.get("delta") or {}
        spoken = (message.get("audio") or {}).get("transcript")
        text = _as_text(message.get("content") or message.get("refusal") or spoken)
        thinking = _as_text(message.get("reasoning_content") or message.get("reasoning"))
        if self._is_stream and (text or thinking) and self._first_token_s is None:
            self._first_token_s = self._elapsed_s()
        self._text.append(text)
        self._thinking.append(thinking)
        self._finish_reason = reason or self._finish_reason

    def _elapsed_s(self) -> float:
        return round(time.perf_counter() - self._start, 4)


def _is_only_audio(choice: Any) -> bool:
    message = choice.get("message") or {}
    return bool(message.get("audio")) and not message.get("content")


def _output_tokens(usage: dict[str, Any]) -> int | None:
    """Gemini charges for thinking as output, but counts it only in the total."""
    written: int | None = usage.get("completion_tokens")
    total, read = usage.get("total_tokens"), usage.get("prompt_tokens")
    return max(written or 0, total - read) if total and read is not None else written


def _as_text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return str(content or "")
