"""What a user can choose for a run, apart from its model and its benchmark."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from pydantic import JsonValue

from earmark.core.errors import InputError
from earmark.evaluate.asking.prompt_file import PromptFile
from earmark.evaluate.runs.folder import RunHeader
from earmark.evaluate.scoring.own_metrics import OwnMetric
from earmark.evaluate.scoring.usage import Prices
from earmark.models.model import Model
from earmark.models.replies.store import check_flags
from earmark.models.runner import Pace
from earmark.report.page import EMBED_MINUTES


@dataclass(frozen=True)
class RunOptions:
    """What is wrong with any benchmark is refused here. `Evaluation` refuses the rest."""

    split: str | None = None
    protocol_options: Mapping[str, JsonValue] = field(default_factory=dict)
    controls: tuple[str, ...] = ()
    judge: Model | None = None
    pace: Pace = field(default_factory=Pace)
    #: Minutes of audio to embed in the report. The report links to the other clips.
    embed_minutes: float = EMBED_MINUTES
    #: Other runs whose replies may be used, although the model is not pinned.
    reuse: Sequence[Path] = ()
    #: Whether to ask for every reply again.
    fresh: bool = False
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    limit: int | None = None
    prompt: PromptFile | None = None
    #: It reads the replies in which the strict scorer finds no choice.
    reader: Model | None = None
    prices: Prices | None = None
    #: The options with which the benchmark's file was read. The run only records them.
    layout_options: Mapping[str, JsonValue] = field(default_factory=dict)
    #: What the user must know about items that were left out before the run.
    notes: Sequence[str] = ()
    #: What tables call the model.
    name: str | None = None
    #: How often each request is asked. None is once, or as often as in the run that is scored.
    samples: int | None = None
    metrics: Sequence[OwnMetric] = ()
    #: When a run with a limit is scored again, the ids that it asked.
    sampled_before: Collection[str] = ()

    def __post_init__(self) -> None:
        check_flags(self.reuse, self.fresh)
        if self.limit is not None and self.limit < 1:
            raise InputError(f"The limit is {self.limit}, but it must be at least 1.")
        if self.samples is not None and self.samples < 1:
            raise InputError(f"samples is {self.samples}, but it must be at least 1.")
        if self.embed_minutes < 0:
            raise InputError(f"embed_minutes is {self.embed_minutes:g}, but it must be at least 0.")

    @property
    def graders(self) -> list[Model]:
        return [model for model in (self.judge, self.reader) if model]

    def as_asked_in(self, earlier: RunHeader, ids: Collection[str]) -> Self:
        """These options, completed by those with which an earlier run asked `ids`."""
        if self.prompt and self.prompt != earlier.prompt:
            raise InputError("That run was asked with another prompt. Leave out `prompt`.")
        return replace(
            self,
            protocol_options={**earlier.options, **self.protocol_options},
            split=self.split or earlier.split,
            filters=self.filters or earlier.filters,
            limit=self.limit or earlier.limit,
            controls=self.controls or earlier.controls,
            prompt=earlier.prompt,
            layout_options=earlier.layout_options,
            name=self.name or earlier.name,
            samples=self.samples or earlier.samples,
            sampled_before=() if self.limit else ids,
        )
