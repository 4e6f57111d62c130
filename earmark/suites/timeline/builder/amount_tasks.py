"""How often, for how long, how many speakers, and what is heard longest."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from earmark.plugin import SPEECH
from earmark.suites.timeline.builder.excerpt import Rule, Track, require
from earmark.suites.timeline.builder.facts import (
    Fact,
    Options,
    Scene,
    Subject,
    in_order,
    open_number,
    open_text,
)
from earmark.suites.timeline.builder.spans import total_ms
from earmark.suites.timeline.builder.task import TimelineTask

_SOUNDS, _SPEAKERS = "sounds", "speakers"
#: A listener's estimate of a length may be off by this share, or by this much.
_TOLERANCE_SHARE, _TOLERANCE_MS = 0.2, 500
#: Each option is about this many times as long as the one before it.
_DURATION_STEP = 2
_SHORTEST_OPTION_MS = 500
#: An option that is as long as the whole clip would nearly always be the answer.
_LONGEST_OPTION_SHARE = 0.95
#: To count a voice, a listener needs a turn of the first length, or the second length of it alone.
_CLEAR_TURN_MS, _CLEAR_ALONE_MS = 2000, 700


class Count(TimelineTask):
    QUESTION = "count"
    SPEAKER_QUESTION = "count_of_speaker", True

    #: The greatest number of events that a listener is expected to count.
    most: int = Field(12, ge=2, le=1000)

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        track, excerpt = scene.track(subject), scene.excerpt
        asked = scene.names.of(track)
        require(not any(track.cut_at), Rule.CUT)
        require(len(track.events) <= self.most, Rule.RANGE)
        require(all(excerpt.is_audible(track, event) for event in track.events), Rule.BRIEF)
        excerpt.require_clear_pauses(track.pauses_ms())
        return Fact(
            asked=asked,
            evidence={track.label: track.parts},
            is_about_speakers=track.is_speaker,
            **_counted(len(track.events), self.options, self.most),
        )


class Speakers(TimelineTask):
    QUESTION = "speakers"
    SPEAKER_QUESTION = "speakers", True

    #: The greatest number of voices that a listener is expected to tell apart.
    most: int = Field(6, ge=2, le=100)

    def subjects(self, scene: Scene) -> list[Subject]:
        return [(_SPEAKERS,)] if scene.excerpt.speakers else []

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        excerpt, speakers = scene.excerpt, scene.excerpt.speakers
        require(speakers and not any(t.label == SPEECH for t in excerpt.sounds), Rule.UNNAMED)
        require(len(speakers) <= self.most, Rule.RANGE)
        for track in speakers:
            has_a_turn = any(part.length_ms >= _CLEAR_TURN_MS for part in track.parts)
            is_alone = any(part.length_ms >= _CLEAR_ALONE_MS for part in excerpt.alone(track))
            require(has_a_turn or is_alone, Rule.BRIEF)
        return Fact(
            evidence={track.label: track.parts for track in speakers},
            is_about_speakers=True,
            **_counted(len(speakers), self.options, self.most),
        )


class Duration(TimelineTask):
    """The answer is the total of all the events."""

    QUESTION = "duration"
    SPEAKER_QUESTION = "duration_of_speaker", True

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        track = scene.track(subject)
        asked, length_ms = scene.names.of(track), total_ms(track.events)
        tolerance_ms = max(_TOLERANCE_SHARE * length_ms, _TOLERANCE_MS)
        require(not any(track.cut_at), Rule.CUT)
        require(total_ms(track.parts) >= max(2 * _TOLERANCE_MS, self.shortest_ms), Rule.BRIEF)
        require(length_ms - total_ms(track.parts) <= tolerance_ms / 2, Rule.PAUSE)
        lists = list(self._option_lists(scene, length_ms))
        require(lists, Rule.NO_OPTIONS)
        number, tolerance = round(length_ms / 1000, 2), f"{tolerance_ms / 1000:.2g}"
        return Fact(
            asked=asked,
            answer=_about(scene, length_ms),
            option_lists=lists,
            open_fields=open_number(f"{number:g}", unit="s", tolerance=tolerance),
            evidence={track.label: track.parts},
            is_about_speakers=track.is_speaker,
        )

    def _option_lists(self, scene: Scene, length_ms: int) -> Iterator[Options]:
        """The steps vary a little, so that the answer is no rounder than the other options."""
        longest_ms = _LONGEST_OPTION_SHARE * scene.excerpt.whole.end_ms
        for size, rank in ((n, rank) for n in _list_lengths(self.options) for rank in range(n)):
            factors = [
                _DURATION_STEP ** (step + (step and scene.generator.uniform(-0.1, 0.1)))
                for step in range(-rank, size - rank)
            ]
            values_ms = [length_ms * factor for factor in factors]
            if values_ms[0] >= _SHORTEST_OPTION_MS and values_ms[-1] <= longest_ms:
                sizes = [f"2^{round(math.log2(value_ms / 1000))} s" for value_ms in values_ms]
                yield in_order([_about(scene, value_ms) for value_ms in values_ms], sizes)


class Longest(TimelineTask):
    QUESTION = "longest"
    SPEAKER_QUESTION = "longest_speaker", True

    #: The winner must be heard this many times as long as any other, and a second longer.
    lead: float = Field(1.5, gt=1, le=100)

    def subjects(self, scene: Scene) -> Iterator[Subject]:
        for kind, tracks in ((_SOUNDS, scene.excerpt.sounds), (_SPEAKERS, scene.excerpt.speakers)):
            if tracks:
                yield (kind,)

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        tracks = scene.excerpt.speakers if subject == (_SPEAKERS,) else scene.excerpt.sounds
        require(tracks[1:], Rule.NO_OPTIONS)
        winner = max(tracks, key=lambda track: total_ms(track.parts))
        rivals = scene.excerpt.rivals(winner)
        # The winner must lead even if only its rivals' short pauses are counted.
        second_ms = max(total_ms(rival.events) for rival in rivals)
        require(total_ms(winner.parts) >= max(self.lead * second_ms, second_ms + 1000), Rule.CLOSE)
        if winner.is_speaker:
            return self._of_speakers(scene, winner)
        return Fact(
            evidence={winner.label: winner.parts},
            open_fields=open_text(scene.names.of(winner).text),
            **scene.sound_options(winner.label, [rival.label for rival in rivals], self.options),
        )

    def _of_speakers(self, scene: Scene, winner: Track) -> Fact:
        right, named = scene.names.of(winner), list(scene.names.speakers.values())
        wrong = [name for name in named if name != right][: self.options - 1]
        require(wrong, Rule.UNNAMED)
        require(not self.is_open or right.ordinal, Rule.UNNAMED)
        offered = [name for name in named if name == right or name in wrong]
        return Fact(
            answer=right.text,
            option_lists=[in_order([n.text for n in offered], [n.kind for n in offered])],
            open_fields=open_number(right.ordinal),
            open_hint="give_the_number",
            evidence={winner.label: winner.parts},
            is_about_speakers=True,
            offered=offered,
            is_wrong=lambda option: any(option.text == name.text for name in wrong),
        )


def _counted(number: int, size: int, most: int) -> dict[str, Any]:
    """The options are numbers in a row, and none is too large to be an answer elsewhere."""
    lists = [
        in_order([str(first + step) for step in range(length)])
        for length in _list_lengths(min(size, most))
        for first in range(max(1, number - length + 1), min(number, most - length + 1) + 1)
    ]
    return {
        "answer": str(number),
        "option_lists": lists,
        "open_fields": open_number(number),
    }


def _list_lengths(size: int) -> list[int]:
    """One option fewer is allowed, because the rarest answer would leave a small task few items."""
    return [size, size - 1] if size > 3 else [size]


def _about(scene: Scene, length_ms: float) -> str:
    number = f"{length_ms / 1000:.{int(length_ms < 9950)}f}".removesuffix(".0")
    return scene.wording.say("about_seconds", number=number)
