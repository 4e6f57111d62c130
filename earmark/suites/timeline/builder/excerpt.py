"""An excerpt as a listener hears it, and the rules that say when a listener could be unsure."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import pairwise

from pydantic import Field

from earmark.plugin import Settings
from earmark.suites.timeline.builder.spans import Span, merged, outside, shared, to_ms, total_ms

#: A pause is in doubt if it lies within this factor of the gap that separates two events.
_DOUBTFUL_FACTOR = 1.5


class Rule(Enum):
    """Why a question is not asked. The text completes "12 because ..."."""

    CUT = "the excerpt's edge cuts the sound"
    BRIEF = "a sound or voice is too brief to be sure of (see `shortest_s`)"
    PAUSE = "a pause is too near `gap_s`, or pauses would change the answer"
    CLOSE = "the race is too close"
    NEAR = "the sound is too near for a clear no"
    REPEATED = "the sound occurs more than once"
    UNNAMED = "a speaker cannot be told by anything audible"
    RANGE = "the answer is too large or too far away to hear"
    NO_OPTIONS = "there is no other answer to offer"
    BALANCE = "their answer is already common enough"


class Doubt(Exception):  # noqa: N818
    """A careful listener might not give the answer that follows from the labels."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule


def require(condition: object, rule: Rule) -> None:
    if not condition:
        raise Doubt(rule)


class ListeningLimits(Settings):
    #: Two labels of one sound or speaker that are less than this far apart count as one event.
    gap_s: float = Field(1.0, gt=0, le=60)
    #: No answer rests on an event that is shorter than this.
    shortest_s: float = Field(0.25, ge=0, le=60)
    #: Two moments must be at least this far apart for a question to depend on their order.
    margin_s: float = Field(0.5, gt=0, le=60)

    @cached_property
    def gap_ms(self) -> int:
        return max(1, to_ms(self.gap_s))

    @cached_property
    def shortest_ms(self) -> int:
        return to_ms(self.shortest_s)

    @cached_property
    def margin_ms(self) -> int:
        return to_ms(self.margin_s)


@dataclass(frozen=True)
class Track:
    """One sound or one speaker within an excerpt. Times count from the excerpt's start."""

    label: str
    is_speaker: bool
    #: When it is heard, in order.
    parts: Sequence[Span]
    #: The same, without the pauses that are shorter than the gap.
    events: Sequence[Span]
    #: Whether a label goes on beyond the excerpt's start, and beyond its end.
    cut_at: tuple[bool, bool]

    def is_cut(self, event: Span) -> bool:
        is_first, is_last = event == self.events[0], event == self.events[-1]
        return (is_first and self.cut_at[0]) or (is_last and self.cut_at[1])

    def pauses_ms(self, event: Span | None = None) -> list[int]:
        """All its pauses, or those within and on both sides of one event."""
        pauses = (Span(one.end_ms, after.start_ms) for one, after in pairwise(self.parts))
        return [pause.length_ms for pause in pauses if not event or pause.touches(event)]


@dataclass(frozen=True)
class Excerpt:
    #: Where it lies in its recording.
    window: Span
    #: By label, in the order in which they are first heard.
    tracks: dict[str, Track]
    #: The labels that are heard in it, or within the margin around it.
    nearby: frozenset[str]
    limits: ListeningLimits

    @property
    def whole(self) -> Span:
        return Span(0, self.window.length_ms)

    @cached_property
    def sounds(self) -> list[Track]:
        return [track for track in self.tracks.values() if not track.is_speaker]

    @cached_property
    def speakers(self) -> list[Track]:
        return [track for track in self.tracks.values() if track.is_speaker]

    def rivals(self, track: Track) -> list[Track]:
        """The other sounds for a sound, and the other speakers for a speaker."""
        alike = self.speakers if track.is_speaker else self.sounds
        return [each for each in alike if each is not track]

    def alone(self, track: Track) -> list[Span]:
        """When none of its rivals is heard."""
        others = (part for each in self.rivals(track) for part in each.parts)
        return list(shared(track.parts, outside(others, self.whole)))

    def together(self, track: Track) -> list[Span]:
        """When one of its rivals is heard too."""
        others = merged(part for each in self.rivals(track) for part in each.parts)
        return list(shared(track.parts, others))

    def is_audible(self, track: Track, event: Span) -> bool:
        """Pauses do not count. At an edge it needs twice the length, as it may be a remnant."""
        is_at_edge = event.start_ms == 0 or event.end_ms == self.whole.end_ms
        return total_ms(shared(track.parts, [event])) >= self.limits.shortest_ms * (1 + is_at_edge)

    def require_whole_event(self, track: Track, event: Span) -> None:
        """Its start and its end must be clear, and so must its being a single event."""
        require(not track.is_cut(event), Rule.CUT)
        require(self.is_audible(track, event), Rule.BRIEF)
        self.require_clear_pauses(track.pauses_ms(event))

    def require_clear_pauses(self, pauses_ms: Sequence[int]) -> None:
        low_ms, high_ms = (
            self.limits.gap_ms / _DOUBTFUL_FACTOR,
            self.limits.gap_ms * _DOUBTFUL_FACTOR,
        )
        require(not any(low_ms < pause_ms < high_ms for pause_ms in pauses_ms), Rule.PAUSE)
