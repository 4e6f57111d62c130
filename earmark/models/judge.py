"""Asking a model again until its reply can be parsed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from earmark.core.errors import EarmarkError
from earmark.core.records import explain
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner

T = TypeVar("T")


class JudgeError(EarmarkError):
    """The model gave no usable reply."""


class InvalidRepliesError(JudgeError):
    """Every reply was rejected. The message says what was wrong with the last one."""


class JudgeAttempt(NamedTuple):
    """What a function that writes the next prompt is given."""

    number: int
    #: The previous reply and the reason why it was rejected. Both are None at first.
    rejected: Reply | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Judge:
    """Gets ratings, votes or drafts from a model. Use it within a job of `Runner.run`:

    rating = await Judge(runner).ask(prompt, lambda reply: int(reply.text))
    """

    runner: Runner

    async def ask(
        self,
        prompt: Prompt | Callable[[JudgeAttempt], Prompt],
        parse: Callable[[Reply], T],
        attempts: Iterable[int] = (1, 2, 3),
    ) -> T:
        """Return the first reply that `parse` accepts. It rejects one by raising ValueError.

        One request is made for each number in `attempts`. Replies are stored by prompt and
        number, so use other numbers to get a second, independent reply to the same prompt.

        Raises InvalidRepliesError if all replies are rejected, and JudgeError as soon as a
        request fails, because the runner has already retried it.
        """
        rejected, reason = None, None
        for number in attempts:
            attempt = JudgeAttempt(number, rejected, reason)
            reply = await self.runner.ask(prompt(attempt) if callable(prompt) else prompt, number)
            if reply.error is not None:
                raise JudgeError(reply.error)
            try:
                return parse(reply)
            except ValueError as error:
                rejected = reply
                reason = explain(error) if isinstance(error, ValidationError) else str(error)
        raise InvalidRepliesError(reason or "no attempt was allowed")


def judge_notes(runner: Runner, role: str = "judge") -> Iterator[str]:
    """What the user should know about the requests of a judge or reader, once it has finished."""
    if runner.stop_reason:
        yield f"The {role} stopped early: {runner.stop_reason}"
    yield from runner.notes()
    yield from runner.reuse_hints()
