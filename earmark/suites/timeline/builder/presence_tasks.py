"""Whether a sound is heard, and what is heard together with it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from earmark.suites.timeline.builder.excerpt import Rule, Track, require
from earmark.suites.timeline.builder.facts import Fact, Scene, Subject, in_order, open_text
from earmark.suites.timeline.builder.spans import Span, merged, seconds_text, shared
from earmark.suites.timeline.builder.task import TimelineTask

#: The parts of an excerpt, in one of which a speaker is looked for.
_PARTS = 3
#: A "yes" about a speaker rests on more than a short "mm".
_CLEAR_SPEECH_MS = 1000


class Presence(TimelineTask):
    """For a speaker, the question is about one part of the excerpt."""

    QUESTION = "presence"
    SPEAKER_QUESTION = "presence_of_speaker", False

    def subjects(self, scene: Scene) -> Iterator[Subject]:
        yield from ((track.label,) for track in scene.excerpt.sounds)
        yield from ((label,) for label in scene.absent_sounds(4))
        for track in scene.excerpt.speakers:
            yield from ((track.label, str(part)) for part in range(1, _PARTS))

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        label, excerpt = subject[0], scene.excerpt
        if subject[1:]:
            return self._of_speaker(scene, scene.track(subject), int(subject[1]))
        if label not in excerpt.tracks:
            require(scene.is_absent(label), Rule.NEAR)
            return Fact(asked=scene.names.of_sound(label), **_yes_or_no(scene, False))
        track = excerpt.tracks[label]
        require(not track.is_speaker, Rule.UNNAMED)
        require(any(excerpt.is_audible(track, event) for event in track.events), Rule.BRIEF)
        return Fact(
            asked=scene.names.of(track), evidence={label: track.parts}, **_yes_or_no(scene, True)
        )

    def _of_speaker(self, scene: Scene, track: Track, number: int) -> Fact:
        name, length_ms = scene.names.of(track), scene.excerpt.whole.end_ms
        part = Span(*(length_ms * n // _PARTS // 1000 * 1000 for n in (number, number + 1)))
        # The question would give itself away if the voice were introduced within the part.
        require(
            not name.sample or name.sample.start_ms + _CLEAR_SPEECH_MS <= part.start_ms,
            Rule.UNNAMED,
        )
        inside = list(shared(track.parts, [part.widened(-self.margin_ms)]))
        is_heard = any(span.length_ms >= max(_CLEAR_SPEECH_MS, self.shortest_ms) for span in inside)
        if not is_heard:
            require(not inside, Rule.BRIEF)
            require(not any(map(part.widened(self.margin_ms).touches, track.parts)), Rule.NEAR)
        return Fact(
            asked=name,
            fields={"start": seconds_text(part.start_ms), "end": seconds_text(part.end_ms)},
            evidence={track.label: list(shared(track.parts, [part]))} if is_heard else {},
            is_about_speakers=True,
            names_times=True,
            **_yes_or_no(scene, is_heard, f"part {number}"),
        )


class Overlap(TimelineTask):
    """For a speaker, the question is whether anybody else speaks at the same time."""

    QUESTION = "overlap"
    SPEAKER_QUESTION = "overlap_of_speaker", False

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        track, excerpt = scene.track(subject), scene.excerpt
        asked = scene.names.of(track)
        require(any(excerpt.is_audible(track, event) for event in track.events), Rule.BRIEF)
        if track.is_speaker:
            return self._of_speaker(scene, track)
        clear, apart = self._divided(track, excerpt.rivals(track))
        is_doubtful = len(clear) + len(apart) < len(excerpt.rivals(track))
        require((answer := subject[-1]) in clear, Rule.CLOSE)
        # A list must be complete, and a voice would belong in it.
        is_spoken = any(shared(track.events, merged(p for s in excerpt.speakers for p in s.parts)))
        require(not (self.is_open and (is_doubtful or is_spoken)), Rule.CLOSE)
        giving = clear if self.is_open else {answer: clear[answer]}
        names = sorted(scene.names.of_sound(label).text for label in clear)
        return Fact(
            asked=asked,
            evidence={**giving, track.label: merged(s for each in giving.values() for s in each)},
            open_fields={"answer_kind": "set", "answer": json.dumps(names, ensure_ascii=False)},
            open_hint="list_them_all",
            **scene.sound_options(answer, apart, self.options),
        )

    def subjects(self, scene: Scene) -> Iterator[Subject]:
        """A sound comes once with each sound that it overlaps, which is then the answer."""
        for track in scene.excerpt.sounds:
            rivals = scene.excerpt.rivals(track)
            partners = [r.label for r in rivals if any(shared(track.parts, r.parts))]
            yield from ((track.label, partner) for partner in partners)
        yield from ((track.label,) for track in scene.excerpt.speakers)

    def _divided(
        self, track: Track, rivals: Sequence[Track]
    ) -> tuple[dict[str, list[Span]], list[str]]:
        """The rivals that clearly overlap it, with the overlaps, and those that clearly do not."""
        clear, apart = {}, []
        around = merged(event.widened(self.margin_ms // 2) for event in track.events)
        for rival in rivals:
            overlaps = list(shared(track.parts, rival.parts))
            if any(span.length_ms >= max(self.margin_ms, self.shortest_ms) for span in overlaps):
                clear[rival.label] = overlaps
            elif not any(shared(around, merged(event.widened(1) for event in rival.events))):
                apart.append(rival.label)
        return clear, apart

    def _of_speaker(self, scene: Scene, track: Track) -> Fact:
        rivals = scene.excerpt.rivals(track)
        require(rivals, Rule.NO_OPTIONS)
        overlaps = scene.excerpt.together(track)
        is_heard = any(span.length_ms >= max(_CLEAR_SPEECH_MS, self.margin_ms) for span in overlaps)
        is_apart = not any(any(shared(track.events, rival.parts)) for rival in rivals)
        require(is_heard or is_apart, Rule.CLOSE)
        return Fact(
            asked=scene.names.of(track),
            evidence={each.label: overlaps for each in (track, *rivals)} if is_heard else {},
            is_about_speakers=True,
            **_yes_or_no(scene, is_heard),
        )


def _yes_or_no(scene: Scene, is_yes: bool, variant: str = "") -> dict[str, Any]:
    """`variant` is whatever else in the question a guesser could learn from."""
    texts = [scene.wording.say("affirm"), scene.wording.say("deny")]
    return {
        "answer": texts[not is_yes],
        "option_lists": [in_order(texts, [f"yes {variant}", f"no {variant}"])],
        "open_fields": open_text(texts[not is_yes]),
        "open_hint": "say_yes_or_no",
    }
