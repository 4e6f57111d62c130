"""Fields that a model writes while a task is planned.

A task drafts in steps, such as "thinking" and "rubrics". Each step covers all items that need it.
The task adds `Drafter.assignment` to each item's assignment, which stores the drafts in the
plan. While a step's `inputs` stay the same, a rebuild needs neither the cache nor the model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, Literal

from pydantic import Field, JsonValue, ValidationError

from earmark.benchmark.decisions.placeholders import has_placeholder
from earmark.benchmark.planned import Assignment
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
    #: The facts that the draft depends on, as JSON. The prompt is left out so that it can be
    #: reworded.
    inputs: object
    faults_of: Callable[[DraftT], Iterable[str]] = lambda _: ()


class _StoredDraft(Record):
    format_version: Literal[1] = 1
    inputs_sha256: str
    model: str
    content: dict[str, JsonValue]


class Drafts(Assignment):
    #: By step. Each is validated when it is used, so that one faulty draft spoils no other.
    drafts: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)


class Drafter:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._previous = {item.id: Drafts.of(item).drafts for item in context.pinned}
        self._kept: dict[str, dict[str, _StoredDraft]] = defaultdict(dict)
        #: For each item and step, the reason why the model gave no draft.
        self.failures: dict[str, dict[str, str]] = defaultdict(dict)

    def draft(
        self, step: str, requests: Mapping[str, DraftRequest[DraftT]], model: ModelSection | None
    ) -> dict[str, DraftT]:
        """Return the drafts by item id. Without a model, or in a dry run, only stored ones."""
        drafts = {
            id_: draft
            for id_, request in requests.items()
            if (draft := self._from_last_build(id_, step, request)) is not None
        }
        missing = [id_ for id_ in requests if id_ not in drafts]
        if not missing or model is None:
            return drafts
        task = f"{step} for {counted(len(missing), 'item')} with {model.model}"
        if self._context.services.dry_run:
            self._context.note(f"would draft {task}")
            return drafts
        runner = model.runner(self._context.services.cache, self._context.services.replies)

        async def ask(id_: str) -> None:
            request = requests[id_]
            try:
                drafts[id_] = await ask_for(request.kind, request.prompt, runner, request.faults_of)
            except DraftError as error:
                self.failures[id_][step] = str(error)
                return
            self.keep(id_, step, request, drafts[id_], model.model)

        runner.run(ask, missing, f"Drafting {step}")
        for note in runner.omission_notes():
            self._context.note(note)
        for folder, count in runner.answered_elsewhere.most_common(1):
            self._context.note(
                f"{counted(count, 'request')} had been answered for {folder.name}, but "
                f"{model.model} may have changed since then. To share drafts between builds, "
                "give the model a `revision` in the manifest."
            )
        return drafts

    def keep(
        self, id_: str, step: str, request: DraftRequest[DraftT], draft: DraftT, model: str
    ) -> None:
        """Store a draft, so that `draft` finds it in later builds."""
        self._kept[id_][step] = _StoredDraft(
            inputs_sha256=digest_of(request.inputs),
            model=model,
            content=draft.model_dump(mode="json"),
        )

    def authors(self, id_: str) -> dict[str, str]:
        """For each step, return the model that wrote the item's draft."""
        return {step: stored.model for step, stored in self._kept[id_].items()}

    def assignment(self, id_: str) -> Drafts:
        return Drafts(drafts={step: each.model_dump() for step, each in self._kept[id_].items()})

    def _from_last_build(self, id_: str, step: str, request: DraftRequest[DraftT]) -> DraftT | None:
        try:
            stored = _StoredDraft.model_validate(self._previous.get(id_, {}).get(step))
            draft = request.kind.model_validate(stored.content)
        except ValidationError:  # there is no stored draft, or it names a term that was removed
            return None
        # The inputs may be an earlier step's draft, of which a release has left out a part.
        if stored.inputs_sha256 != digest_of(request.inputs) and not has_placeholder(
            request.inputs
        ):
            return None
        self._kept[id_][step] = stored
        return draft
