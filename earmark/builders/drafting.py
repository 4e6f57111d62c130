"""Fields that a model writes while a task is planned.

A task drafts in steps ("thinking", "rubrics"), each for all the items that need it, and merges
`Drafter.assignment` into each item's. That pins the drafts: for as long as a step's `inputs` stay
the same, a rebuild needs neither the cache nor the model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal

from pydantic import JsonValue, ValidationError

from earmark.builders.builder import PlanContext
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import Record
from earmark.models.prompt import Prompt
from earmark.models.structured import DraftError, DraftT, ModelSection, ask_for


@dataclass(frozen=True)
class DraftRequest(Generic[DraftT]):
    """What to ask for one item in one step."""

    kind: type[DraftT]
    prompt: Prompt
    #: The facts that the draft depends on, as JSON. Not the prompt, which may be reworded.
    inputs: object
    faults_of: Callable[[DraftT], Iterable[str]] = lambda _: ()


class _Pin(Record):
    format_version: Literal[1] = 1
    inputs_sha256: str
    model: str
    content: dict[str, JsonValue]


class Drafter:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._pinned: dict[str, Any] = {
            item.id: (item.assignment or {}).get("drafts") or {} for item in context.pinned
        }
        self._kept: dict[str, dict[str, _Pin]] = defaultdict(dict)
        #: By item and step, why the model gave no draft.
        self.failures: dict[str, dict[str, str]] = defaultdict(dict)

    def draft(
        self, step: str, commissions: Mapping[str, DraftRequest[DraftT]], model: ModelSection | None
    ) -> dict[str, DraftT]:
        """The drafts by item id. Without a model, and in a dry run, only the pinned ones."""
        drafts = {
            id_: draft
            for id_, commission in commissions.items()
            if (draft := self._from_pin(id_, step, commission)) is not None
        }
        lacking = [id_ for id_ in commissions if id_ not in drafts]
        if not lacking or model is None:
            return drafts
        task = f"{step} for {counted(len(lacking), 'item')} with {model.model}"
        if self._context.services.dry_run:
            self._context.note(f"would draft {task}")
            return drafts
        runner = model.runner(self._context.services.cache)

        async def ask(id_: str) -> None:
            wanted = commissions[id_]
            try:
                drafts[id_] = await ask_for(wanted.kind, wanted.prompt, runner, wanted.faults_of)
            except DraftError as error:
                self.failures[id_][step] = str(error)
                return
            self._kept[id_][step] = _Pin(
                inputs_sha256=digest_of(wanted.inputs),
                model=model.model,
                content=drafts[id_].model_dump(mode="json"),
            )

        runner.run(ask, lacking, f"Drafting {step}")
        return drafts

    def authors(self, id_: str) -> dict[str, str]:
        """The model behind each of the item's drafts, by step."""
        return {step: pin.model for step, pin in self._kept[id_].items()}

    def assignment(self, id_: str) -> dict[str, JsonValue]:
        return {"drafts": {step: pin.model_dump() for step, pin in self._kept[id_].items()}}

    def _from_pin(self, id_: str, step: str, commission: DraftRequest[DraftT]) -> DraftT | None:
        try:
            pin = _Pin.model_validate(self._pinned.get(id_, {}).get(step))
            draft = commission.kind.model_validate(pin.content)
        except ValidationError:  # none yet, or one that names a term which is gone
            return None
        if pin.inputs_sha256 != digest_of(commission.inputs):
            return None
        self._kept[id_][step] = pin
        return draft
