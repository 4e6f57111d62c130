"""The settings that AudioMarathon's tasks share."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from earmark.audio.samples import Encoding, to_frames
from earmark.builders.builder import PositiveItemCount, Task
from earmark.core.records import ManifestPath, Settings
from earmark.corpora.corpus import CorpusName

OneOrMore = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
    Field(min_length=1),
]


class CorpusTask(Task):
    """The corpus that a task uses, and the format of its audio."""

    CHECKS_PREVIOUS_ITEMS = True

    corpus: CorpusName
    path: ManifestPath
    #: Use only the recordings that have these tags, such as {subset: test}.
    only: dict[str, OneOrMore] = Field(default_factory=dict)
    rate_hz: int = Field(16000, ge=1000, le=384000)
    channels: int = Field(1, ge=1, le=8)
    encoding: Encoding = "pcm16"
    #: Bring every piece to this loudness.
    loudness_lufs: float | None = Field(None, ge=-60, le=-5)

    def frames_in(self, seconds: float) -> int:
        return to_frames(seconds, self.rate_hz)


class Extent(Settings):
    """How long the clips are, and how many items are wanted."""

    min_s: PositiveFloat = 90
    max_s: PositiveFloat = 300
    count: PositiveItemCount | None = None

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(f"min_s ({self.min_s:g}) is above max_s ({self.max_s:g}); lower it")
        return self
