"""The settings that the suite's tasks share, and what each task must provide."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from earmark import plugin
from earmark.suites.timeline.builder.excerpt import ListeningLimits
from earmark.suites.timeline.builder.facts import Fact, Scene, Subject
from earmark.suites.timeline.builder.planner import Planner
from earmark.suites.timeline.builder.spans import to_ms

_USUAL_LENGTHS_S = (10, 30, 60, 120, 300, 600, 1200, 1800, 3600)
_LONGEST_S = 4 * 3600
_DEFAULT_LIMITS_S = {"min_s": 30, "max_s": 300}


class TimelineTask(ListeningLimits, plugin.QuestionSettings, plugin.LabelSettings, plugin.Task):
    """Asks at most one question about each excerpt."""

    CHECKS_PREVIOUS_ITEMS = True
    PHRASEBOOK = plugin.Phrasebook(Path(__file__).parents[1] / "wording", optional=("gap",))
    #: The phrase that asks about speakers, and whether `question` replaces it too. It does not if
    #: the two mean different things.
    SPEAKER_QUESTION: ClassVar[tuple[str, bool]]

    #: The kind of corpus. It needs labels with times.
    corpus: plugin.CorpusName = "timed"
    #: Where the corpus is.
    path: plugin.ManifestPath
    #: Uses only the recordings that have these tags, such as `{folder: [monday, friday]}`.
    only: dict[str, plugin.OneOrMore] = Field(default_factory=dict)
    #: The shortest excerpt. Between this and `max_s`, excerpts last 10, 30, 60, 120, 300, 600,
    #: 1200, 1800 or 3600 s.
    min_s: float = Field(_DEFAULT_LIMITS_S["min_s"], ge=1, le=_LONGEST_S)
    #: The longest excerpt.
    max_s: float = Field(_DEFAULT_LIMITS_S["max_s"], ge=1, le=_LONGEST_S)
    #: The greatest number of items.
    count: plugin.PositiveItemCount = 200
    #: `choice` offers options, and `open` asks for a word, a number, a span or a list.
    answers: Literal["choice", "open"] = "choice"
    #: The greatest number of options. A question with yes and no, or about an order, has its own.
    options: int = Field(4, ge=2, le=10)
    #: The clips' sample rate. By default, each keeps that of its recording.
    rate_hz: int | None = Field(None, ge=1000, le=384000)
    #: The clips' number of channels. By default, each keeps that of its recording.
    channels: int | None = Field(None, ge=1, le=8)

    @abstractmethod
    def fact(self, scene: Scene, subject: Subject) -> Fact:
        """Raises Doubt unless a careful listener would give the fact's answer."""

    def subjects(self, scene: Scene) -> Iterable[Subject]:
        """What could be asked about. By default, that is each sound and each speaker."""
        return ((label,) for label in scene.excerpt.tracks)

    @model_validator(mode="before")
    @classmethod
    def _move_the_other_limit(cls, given: object) -> object:
        """`max_s: 10` or `min_s: 600` alone moves the other default out of the way."""
        if not isinstance(given, dict) or len(names := given.keys() & _DEFAULT_LIMITS_S) != 1:
            return given
        if not isinstance(limit_s := given[names.pop()], int | float):
            return given
        low_s, high_s = _DEFAULT_LIMITS_S.values()
        return {"min_s": min(low_s, max(limit_s, 1)), "max_s": max(high_s, limit_s)} | given

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(f"min_s ({self.min_s:g}) is above max_s ({self.max_s:g}); lower it")
        return self

    @property
    def lengths_ms(self) -> list[int]:
        between = (each for each in _USUAL_LENGTHS_S if self.min_s < each < self.max_s)
        return sorted({to_ms(each) for each in (self.min_s, *between, self.max_s)})

    @property
    def is_open(self) -> bool:
        return self.answers == "open"

    def phrase_for(self, fact: Fact) -> str:
        return fact.phrase or (
            self.SPEAKER_QUESTION[0] if fact.is_about_speakers else self.QUESTION
        )

    def own_phrases(self) -> Mapping[str, tuple[str, ...]]:
        phrase, means_the_same = self.SPEAKER_QUESTION
        shared = {phrase: self.question} if self.question and means_the_same else {}
        return {**shared, **super().own_phrases()}

    def plan(self, context: plugin.PlanContext) -> Iterator[plugin.PlannedItem]:
        return Planner(self, context).items()
