"""Asking a model for a reply that must fit a schema, such as a draft or a rating."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from earmark.core.errors import EarmarkError
from earmark.core.storage.cache import Cache
from earmark.models.judge import InvalidRepliesError, Judge, JudgeAttempt, JudgeError
from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.store import ReplyStore
from earmark.models.runner import Pace, Runner

DraftT = TypeVar("DraftT", bound=BaseModel)


class DraftError(EarmarkError):
    """The model gave no usable record."""


class ModelSection(ModelSettings):
    """A model as a manifest names it: `{model: "openai:NAME", base_urls: [...]}`."""

    #: The model, such as `openai:NAME`.
    model: str = Field(min_length=1)
    #: How many requests are sent at the same time.
    concurrency: PositiveInt = 8

    def runner(self, cache: Cache, store: ReplyStore | None = None) -> Runner:
        pace = Pace(concurrency=self.concurrency)
        return Runner(load_model(self.model, self), cache, pace, store=store)


async def ask_for(
    kind: type[DraftT],
    prompt: Prompt,
    runner: Runner,
    faults_of: Callable[[DraftT], Iterable[str]] = lambda _: (),
    tries: int = 3,
) -> DraftT:
    """Return a valid record without faults. A faulty reply is sent back with the reasons."""
    prompt = replace(prompt, schema=kind.model_json_schema())

    def prompt_for(attempt: JudgeAttempt) -> Prompt:
        if attempt.rejected is None:
            return prompt
        # These words are part of the cache key, so changing them would discard stored replies.
        feedback = f"Your last reply was:\n{attempt.rejected.text}\nWrite it again, mending this: "
        return replace(prompt, parts=(*prompt.parts, f"{feedback}{attempt.reason}"))

    def parse(reply: Reply) -> DraftT:
        try:
            draft = kind.model_validate_json(_json_within(reply.text))
        except ValidationError:
            if reply.cut_short:
                raise ValueError("it ran into the token limit") from None
            raise
        if faults := list(faults_of(draft)):
            raise ValueError("; ".join(faults))
        return draft

    try:
        return await Judge(runner).ask(prompt_for, parse, range(1, tries + 1))
    except InvalidRepliesError as error:
        spec = runner.model.spec
        raise DraftError(f"{spec} gave no usable reply in {tries} tries: {error}") from None
    except JudgeError as error:
        raise DraftError(str(error)) from None


def _json_within(text: str) -> str:
    """Servers that ignore the schema wrap the object in prose or a code fence."""
    start, end = text.find("{"), text.rfind("}")
    return text[start : end + 1] if 0 <= start < end else text
