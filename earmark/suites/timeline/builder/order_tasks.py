"""When a sound is heard, in which order sounds come, and what follows what."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations

from pydantic import Field

from earmark.suites.timeline.builder.excerpt import Rule, Track, require
from earmark.suites.timeline.builder.facts import (
    Fact,
    Option,
    Scene,
    Subject,
    in_order,
    open_number,
    open_text,
)
from earmark.suites.timeline.builder.naming import Name
from earmark.suites.timeline.builder.spans import Span, seconds_text
from earmark.suites.timeline.builder.task import TimelineTask

#: A span that is scored by its overlap must be long compared with the errors of its labels.
_SHORTEST_OPEN_SPAN_MS = 1000
#: What comes later than this does not "follow".
_LONGEST_WAIT_MS = 30_000
_MOST_GROUPS = 6
#: Anything shorter may be an "mm", with which nobody takes over.
_SHORTEST_TURN_MS = 700
_LAST_TURN = "last"


class When(TimelineTask):
    """Each option is as long as the event, and lies in its own part of the excerpt."""

    QUESTION = "when"
    SPEAKER_QUESTION = "when_of_speaker", True

    def subjects(self, scene: Scene) -> Iterator[Subject]:
        for label, track in scene.excerpt.tracks.items():
            yield (label,)
            if track.is_speaker and track.events[1:] and not self.question:
                yield label, _LAST_TURN

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        track, length_ms = scene.track(subject), scene.excerpt.whole.end_ms
        asked, event = scene.names.of(track), self._event(scene, track, subject)
        own_part = min(self.options * sum(event) // (2 * length_ms), self.options - 1)
        if self.is_open:
            require(event.length_ms >= _SHORTEST_OPEN_SPAN_MS, Rule.BRIEF)
            require(2 * event.length_ms <= length_ms, Rule.RANGE)
            texts = [f"part {part}" for part in range(self.options)]
        else:
            spans = self._spans(scene, track, event, own_part)
            if asked.names_a_time and asked.sample:  # That time must not rule out an option.
                is_possible = spans[0] > asked.sample if subject[1:] else spans[-1] < asked.sample
                require(is_possible, Rule.UNNAMED)
            texts = [
                scene.wording.say("from_to", start=seconds_text(start), end=seconds_text(end))
                for start, end in spans
            ]
        return Fact(
            asked=asked,
            answer=texts[own_part],
            option_lists=[in_order(texts, [f"part {part}" for part in range(self.options)])],
            open_fields={
                "answer_kind": "span",
                "answer": "-".join(f"{time_ms / 1000:.10g}" for time_ms in event),
            },
            evidence={track.label: [event]},
            is_about_speakers=track.is_speaker,
            names_times=not self.is_open,
            phrase="last_turn" if subject[1:] else None,
        )

    def _event(self, scene: Scene, track: Track, subject: Subject) -> Span:
        """A sound's only event, or the turn of a speaker that the shipped questions name."""
        name, event = scene.names.of(track), track.events[-1 if subject[1:] else 0]
        require(len(track.events) == 1 or (track.is_speaker and not self.question), Rule.REPEATED)
        # Otherwise the turn could be found without telling any voices apart.
        is_given = name.ordinal == 1 or name.names_a_time
        require(not (is_given and name.sample and name.sample.touches(event)), Rule.UNNAMED)
        require(not track.is_speaker or event.length_ms >= _SHORTEST_TURN_MS, Rule.BRIEF)
        scene.excerpt.require_whole_event(track, event)
        return event

    def _spans(self, scene: Scene, track: Track, event: Span, own_part: int) -> list[Span]:
        """A wrong span starts with another event if it can, as silence is easy to rule out."""
        length_ms, size_ms = scene.excerpt.whole.end_ms, event.length_ms
        onsets = [e.start_ms for each in scene.excerpt.tracks.values() for e in each.events]
        if track.is_speaker:  # The clip's first words are plainly not the answer.
            onsets = sorted(onsets)[1:]
        spans = {own_part: event}
        for part in (part for part in range(self.options) if part != own_part):
            low, high = (n * length_ms // self.options - size_ms // 2 for n in (part, part + 1))
            low, high = max(low, 0), min(high, length_ms - size_ms)
            require(low < high, Rule.RANGE)
            taken = [span.widened(self.margin_ms) for span in spans.values()]
            fitting = [onset for onset in onsets if low <= onset < high]
            starts = scene.generator.sample(fitting, min(len(fitting), 8))
            starts += [scene.generator.randrange(low, high) for _ in range(8)]
            tried = (Span(start, start + size_ms) for start in starts)
            free = [span for span in tried if not any(map(span.touches, taken))]
            require(free, Rule.RANGE)
            spans[part] = free[0]
        return sorted(spans.values())


class Order(TimelineTask):
    """Sounds are ordered by their first start, and speakers by their last words.

    Every order is offered, because a sample of them could reveal the answer by similarity.
    """

    QUESTION = "order"
    SPEAKER_QUESTION = "order_of_speakers", False

    #: How many sounds or speakers must be put in order. An excerpt with fewer uses those it has.
    sounds: int = Field(3, ge=2, le=4)

    def subjects(self, scene: Scene) -> Iterator[Subject]:
        named = [label for label, name in scene.names.speakers.items() if not name.names_a_time]
        speakers = named if named[1:] else [track.label for track in scene.excerpt.speakers]
        sounds = [track.label for track in scene.excerpt.sounds]
        for labels in (sounds, speakers):
            drawn = sorted(scene.generator.sample(labels, min(len(labels), _MOST_GROUPS)))
            if len(drawn) > 1:
                groups = list(combinations(drawn, min(self.sounds, len(drawn))))
                yield from scene.generator.sample(groups, min(len(groups), _MOST_GROUPS))

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        tracks, wording = [scene.track((label,)) for label in subject], scene.wording
        are_speakers = tracks[0].is_speaker
        require(len(tracks) <= self.sounds, Rule.RANGE)
        require(all(track.is_speaker == are_speakers for track in tracks), Rule.UNNAMED)
        names = {track.label: scene.names.timeless(track) for track in tracks}
        events = {track.label: track.events[-1 if are_speakers else 0] for track in tracks}
        require(all(scene.excerpt.is_audible(t, events[t.label]) for t in tracks), Rule.BRIEF)
        moments = sorted((event[are_speakers], label) for label, event in events.items())
        require(all(b - a >= self.margin_ms for (a, _), (b, _) in pairwise(moments)), Rule.CLOSE)
        right = [names[label] for _, label in moments]
        listed = sorted(right, key=lambda name: (name.ordinal or 0, name.text.casefold()))
        is_numbered = all(name.ordinal for name in right)
        plain = [str(name.ordinal) if is_numbered else name.text for name in right]
        require(not (self.is_open and are_speakers) or is_numbered, Rule.UNNAMED)
        shown = (n.text if are_speakers else wording.say("quoted", label=n.text) for n in listed)
        answer = wording.joined("then", (name.text for name in right))
        return Fact(
            answer=answer,
            option_lists=[tuple(_orders(scene, listed))],
            open_fields=open_text(wording.joined("list", plain), wording.joined("then", plain)),
            open_hint="give_the_numbers" if are_speakers else None,
            fields={"labels": wording.joined("list", shown)},
            evidence={label: [event] for label, event in events.items()},
            is_about_speakers=are_speakers,
            offered=listed,
            is_shuffled=True,
        )


class Next(TimelineTask):
    """The answer is the first other sound, or speaker, to begin after the event."""

    QUESTION = "next"
    SPEAKER_QUESTION = "next_speaker", True

    def fact(self, scene: Scene, subject: Subject) -> Fact:
        track = scene.track(subject)
        asked = scene.names.of(track)
        require(len(track.events) == 1 or (track.is_speaker and not self.question), Rule.REPEATED)
        event = next(e for e in track.events if not asked.sample or asked.sample.touches(e))
        require(event != track.events[-1] or not track.cut_at[1], Rule.CUT)
        require(scene.excerpt.is_audible(track, event), Rule.BRIEF)
        scene.excerpt.require_clear_pauses(track.pauses_ms(event))
        follower, following = self._follower(scene, track, event)
        evidence = {track.label: [event], follower.label: [following]}
        if track.is_speaker:
            require(following.length_ms >= _SHORTEST_TURN_MS, Rule.BRIEF)
            return self._of_speaker(scene, track, follower, evidence)
        # A sound that goes on, or starts anew within its event, might be taken to follow.
        between = Span(event.end_ms, following.start_ms).widened(self.margin_ms)
        others = [each for each in scene.excerpt.rivals(track) if each is not follower]
        wrong = [each.label for each in others if not any(map(between.touches, each.events))]
        require(not self.is_open or len(wrong) == len(others), Rule.CLOSE)
        return Fact(
            asked=asked,
            evidence=evidence,
            open_fields=open_text(scene.names.of(follower).text),
            **scene.sound_options(follower.label, wrong, self.options),
        )

    def _follower(self, scene: Scene, track: Track, event: Span) -> tuple[Track, Span]:
        """It must be the same whether "after" counts from the event's start or from its end."""
        rivals = scene.excerpt.rivals(track)
        later = sorted(
            (each, number)
            for number, rival in enumerate(rivals)
            for each in rival.parts
            if each.start_ms > event.start_ms
        )
        require(later, Rule.NO_OPTIONS)
        following, follower = later[0][0], rivals[later[0][1]]
        require(following.start_ms - event.end_ms <= _LONGEST_WAIT_MS, Rule.RANGE)
        require(following.start_ms >= event.end_ms - self.margin_ms // 2, Rule.CLOSE)
        require(following.start_ms - event.start_ms >= self.margin_ms, Rule.CLOSE)
        require(following.end_ms - event.end_ms >= self.shortest_ms, Rule.BRIEF)
        require(scene.excerpt.is_audible(follower, following), Rule.BRIEF)
        others = [each for each, number in later if rivals[number] is not follower]
        again = [each for each in track.events if each.start_ms > event.start_ms]
        for other in (*others[:1], *again[:1]):
            require(other.start_ms - following.start_ms >= self.margin_ms, Rule.CLOSE)
        if track.is_speaker:  # Somebody who talks on through the end of the turn is next too.
            end = Span(event.end_ms, event.end_ms)
            talking = (e for rival in rivals for e in rival.parts if e != following)
            require(not any(map(end.touches, talking)), Rule.CLOSE)
        return follower, following

    def _of_speaker(
        self, scene: Scene, track: Track, follower: Track, evidence: dict[str, list[Span]]
    ) -> Fact:
        """The options are those who spoke before, and somebody new."""
        asked, speakers = scene.names.of(track), scene.excerpt.speakers
        following = evidence[follower.label][0]
        earlier = [s for s in speakers if s is not track and s.parts[0] < following]
        require(earlier, Rule.NO_OPTIONS)
        names = [scene.names.speakers.get(each.label) for each in earlier]
        before = [name for name in names if name and not name.names_a_time]
        options = {name.text: name.kind for name in before}
        is_too_many = len(earlier) >= self.options and not self.is_open
        if is_too_many or len(before) < len(earlier):  # Then they are one option together.
            require(not self.is_open, Rule.UNNAMED)
            heard = [part for part in follower.parts if part < following]
            require(not heard or max(p.length_ms for p in heard) >= _SHORTEST_TURN_MS, Rule.BRIEF)
            before, options = [], {scene.wording.say("earlier_speaker"): "earlier_speaker"}
        texts = [*options, scene.wording.say("new_speaker")]
        number = speakers.index(follower) + 1
        require(
            not self.is_open or (asked.ordinal and all(n.ordinal for n in before)), Rule.UNNAMED
        )
        return Fact(
            asked=asked,
            answer=texts[-1 if follower not in earlier else earlier.index(follower) * bool(before)],
            option_lists=[in_order(texts, [*options.values(), "new_speaker"])],
            open_fields=open_number(number),
            open_hint="give_the_number",
            evidence=evidence,
            is_about_speakers=True,
            offered=before,
            is_wrong=lambda option: option.text in texts,
            phrase="next_after_a_moment" if asked.names_a_time and not self.question else None,
        )


def _orders(scene: Scene, listed: Sequence[Name]) -> Iterator[Option]:
    for number, order in enumerate(permutations(listed)):
        signs = (
            f"order {number} of {len(order)}",
            f"{order[0].kind} first",
            f"{order[-1].kind} last",
        )
        yield Option(scene.wording.joined("then", (name.text for name in order)), signs)
