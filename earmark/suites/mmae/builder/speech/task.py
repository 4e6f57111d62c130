"""The settings of the task `speech`."""

from collections.abc import Iterable
from typing import Self

from pydantic import Field, model_validator

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.core.records import ManifestPath
from earmark.models.speech.piper import Piper
from earmark.models.speech.synthesiser import AnyEngine
from earmark.models.transcribing import DEFAULT_RECOGNISER
from earmark.suites.mmae.builder.made_edits import MadeEdits
from earmark.suites.mmae.builder.speech.recorded import RecordedSpeech
from earmark.suites.mmae.builder.speech.spoken import SpokenSentences


class SpeechEdits(MadeEdits):
    DESIGN = 2

    #: The number of items.
    items: PositiveItemCount = 48
    #: With a corpus, the greatest length of a clip.
    max_s: float = Field(default=12, ge=3, le=120)
    #: Without a corpus, a text file with one English sentence on each line. The default is a
    #: built-in set.
    sentences: ManifestPath | None = None
    #: The engine that reads the sentences aloud.
    speech: AnyEngine = Field(default_factory=Piper)
    #: The model that must hear exactly the intended words in every sentence that the engine read.
    #: `null` skips this check.
    recogniser: str | None = DEFAULT_RECOGNISER

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.corpus and self.sentences:
            raise ValueError(
                "give either a corpus of real speech or `sentences`; for both, add a task"
            )
        return self

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        if self.corpus:
            return RecordedSpeech(self, self.max_s, context).items(self.items)
        spoken = SpokenSentences(self, self.speech, self.recogniser, self.sentences)
        return spoken.items(self.items, context)
