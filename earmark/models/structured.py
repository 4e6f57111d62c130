"""Asking a model for a record: drafts, ratings and whatever else must parse."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from earmark.core.cache import Cache
from earmark.core.errors import EarmarkError
from earmark.core.records import explain
from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import Prompt
from earmark.models.runner import Pace, Runner

DraftT = TypeVar("DraftT", bound=BaseModel)


class DraftError(EarmarkError):
    """The model gave no usable record."""


class ModelSection(ModelSettings):
    """A model as a manifest names it: `{model: "openai:NAME", base_urls: [...]}`."""

    model: str = Field(min_length=1)
    concurrency: PositiveInt = 8

    def runner(self, cache: Cache) -> Runner:
        return Runner(load_model(self.model, self), cache, Pace(concurrency=self.concurrency))


async def ask_for(
    kind: type[DraftT],
    prompt: Prompt,
    runner: Runner,
    faults_of: Callable[[DraftT], Iterable[str]] = lambda _: (),
    tries: int = 3,
) -> DraftT:
    """A record that parses and has no faults. A faulty one is sent back with the reasons."""
    request = prompt = replace(prompt, schema=kind.model_json_schema())
    faults: list[str] = []
    for attempt in range(1, tries + 1):
        reply = await runner.ask(request, attempt)
        if reply.error is not None:
            raise DraftError(reply.error)
        try:
            draft = kind.model_validate_json(_json_within(reply.text))
        except ValidationError as error:
            faults = ["it ran into the token limit" if reply.cut_short else explain(error)]
        else:
            if not (faults := list(faults_of(draft))):
                return draft
        complaint = f"Your last reply was:\n{reply.text}\nWrite it again, mending this: "
        request = replace(prompt, parts=(*prompt.parts, complaint + "; ".join(faults)))
    raise DraftError(f"{runner.model.spec} gave no usable reply in {tries} tries: {faults[0]}")


def _json_within(text: str) -> str:
    """Servers that ignore the schema wrap the object in prose or a code fence."""
    start, end = text.find("{"), text.rfind("}")
    return text[start : end + 1] if 0 <= start < end else text
