"""The `review:` section of a manifest: what an item must pass to be approved."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PositiveInt, model_validator

from earmark.core.errors import suggestion
from earmark.core.plugins import plugin_names
from earmark.core.records import Grid, Settings, added_field

Share = Annotated[float, Field(gt=0, le=1)]

_CHECKING_QUEUES = ("answer", "verify")
_SHARED_EDITING_QUEUES = ("correct", "rubrics")
#: The stages that follow a failure, whatever the policy.
REVISION, ADJUDICATION = "revision", "adjudication"
#: The stage at which an item waits until its new cuts are rendered.
REBUILD = "rebuild"
#: The prefix of the name of a stage that `push --queue` adds to the policy's stages.
EXTRA = "extra-"


def is_editing_queue(queue: str) -> bool:
    """Whether its page can change an item. Every queue that a suite adds can."""
    return queue in _SHARED_EDITING_QUEUES or queue in plugin_names("queues")


def _known_queue(queue: str) -> str:
    known = [*_CHECKING_QUEUES, *_SHARED_EDITING_QUEUES, *plugin_names("queues")]
    if queue not in known:
        raise ValueError(f"unknown queue '{queue}'. {suggestion(queue, known)}")
    return queue


class Stage(Settings):
    #: The stage's name.
    name: str = Field(pattern=r"^[\w-]{1,24}$")
    #: `answer`, `verify`, `correct`, `cuts` or `rubrics`. An item that does not fit goes to the
    #: most similar queue. For example, transcripts and edits are verified instead of answered.
    queue: Annotated[str, AfterValidator(_known_queue)] = "answer"
    #: How many people review each item.
    people: PositiveInt = 1
    #: How many of them must pass it. The default is a majority.
    passes: PositiveInt | None = None
    #: The share of each task's items that this stage sees.
    sample: Share = 1
    #: Only these tasks' items.
    tasks: Grid[str] | None = None
    #: Only items with a field that a model drafted.
    drafted_only: bool = False
    #: Only the verdicts from these e-mail addresses count.
    by: Grid[Annotated[str, AfterValidator(str.lower)]] | None = None
    #: What happens to an item that fails. Broken audio is always adjudicated.
    on_failure: Literal["revise", "adjudicate", "reject"] = "adjudicate"

    @property
    def passes_needed(self) -> int:
        return self.passes or self.people // 2 + 1

    @model_validator(mode="after")
    def _can_be_passed(self) -> Self:
        if self.name in (REVISION, ADJUDICATION, REBUILD) or self.name.startswith(EXTRA):
            raise ValueError(f"the name '{self.name}' is reserved; choose another")
        if self.passes_needed > self.people:
            raise ValueError(f"passes is {self.passes}, but people is only {self.people}")
        if self.by and len(self.by) < self.people:
            raise ValueError(f"people is {self.people}, but `by` lists only {len(self.by)}")
        if is_editing_queue(self.queue) and self.people > 1:
            raise ValueError("two people's edits of one item cannot be merged; use two stages")
        return self


class Policy(Settings):
    #: `review: none` sets this to false. Then no item needs a review, and the card says so.
    required: bool = added_field(True)
    #: The list of stages. The default is the suite's own.
    stages: Grid[Stage] | None = None
    #: The share of each task's items that is reviewed at all.
    sample: Share = 1
    #: How many people review. If the stages need more, the nearest process that they can finish is
    #: used instead.
    team: PositiveInt | None = added_field(None)
    #: Whether a check needs somebody who has not seen the item in another stage.
    independent: bool = True
    #: After this many revisions, an item that still fails goes to adjudication.
    most_revisions: PositiveInt = 3

    @model_validator(mode="before")
    @classmethod
    def _may_be_none(cls, given: Any) -> Any:
        is_none = given is False or (isinstance(given, str) and given.lower() == "none")
        return {"required": False} if is_none else given

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [stage.name for stage in self.stages or ()]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two stages are named '{repeated[0]}'; rename one")
        return self
