"""The settings that AudioMarathon's tasks share."""

from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from earmark.audio.samples import Encoding, to_frames
from earmark.builders.builder import PositiveItemCount, Task
from earmark.core.records import ManifestPath, Settings
from earmark.corpora.corpus import CorpusName, LabelSettings, OneOrMore


class CorpusTask(LabelSettings, Task):
    """The corpus that a task uses, and the format of its audio."""

    CHECKS_PREVIOUS_ITEMS = True

    #: The kind of corpus.
    corpus: CorpusName
    #: Where the corpus is.
    path: ManifestPath
    #: Uses only the recordings that have these tags, such as `{subset: [dev, test]}`.
    only: dict[str, OneOrMore] = Field(default_factory=dict)
    #: The clips' sample rate.
    rate_hz: int = Field(16000, ge=1000, le=384000)
    #: The clips' number of channels.
    channels: int = Field(1, ge=1, le=8)
    #: The clips' sample type.
    encoding: Encoding = "pcm16"
    #: Brings each piece to this loudness (ITU-R BS.1770), as far as its peaks stay below -1 dBFS.
    #: In `needle`, `count` and `order`, it is the loudness of the background.
    loudness_lufs: float | None = Field(None, ge=-60, le=-5)

    def frames_in(self, seconds: float) -> int:
        return to_frames(seconds, self.rate_hz)


class Extent(Settings):
    """How long the clips are, and how many items are wanted."""

    #: The shortest length of a clip.
    min_s: PositiveFloat = 90
    #: The longest length of a clip. A longer recording gives one excerpt, or is left out if cutting
    #: would make its annotation wrong.
    max_s: PositiveFloat = 300
    #: The number of items. They are taken from each class in turn, and within a class from each
    #: group in turn. The default is all.
    count: PositiveItemCount | None = None

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(f"min_s ({self.min_s:g}) is above max_s ({self.max_s:g}); lower it")
        return self
