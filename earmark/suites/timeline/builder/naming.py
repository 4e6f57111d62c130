"""What sounds and speakers are called. A speaker is named by something audible, never by an id."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from earmark.plugin import SPEECH, Wording
from earmark.suites.timeline.builder.excerpt import Excerpt, Rule, Track, require
from earmark.suites.timeline.builder.spans import Span, shared, total_ms

ORDINALS = ("first_speaker", "second_speaker", "third_speaker", "fourth_speaker")

#: A listener needs to hear a voice alone for this long, to know it again.
_VOICE_SAMPLE_MS = 700
#: A moment names a speaker if nobody else speaks for this long before and after it.
_AROUND_A_MOMENT_MS = 1000


class Vocabulary:
    """The corpus's sounds. Labels that have the same name are one sound."""

    def __init__(
        self, recordings: Iterable[set[str]], wording: Wording, usual: Mapping[str, str]
    ) -> None:
        """`recordings` has the labels of each recording's sounds."""
        self._counts = Counter(label for labels in recordings for label in labels)
        self.names = {
            label: wording.name(label, usual.get(label) or label.replace("_", " "))
            for label in sorted(self._counts)
        }
        first_with: dict[str, str] = {}
        #: For each label, the one that stands for all with its name.
        self.canonical = {
            label: first_with.setdefault(name.casefold(), label)
            for label, name in self.names.items()
        }
        self._weights = list(accumulate(self._counts[label] for label in self.canonical))
        self._labels = list(self.canonical.values())

    def draw(self, count: int, generator: random.Random) -> list[str]:
        """Up to so many sounds. A common one is drawn more often, as it is more often right."""
        if not self._labels:
            return []
        drawn = generator.choices(self._labels, cum_weights=self._weights, k=4 * count)
        return list(dict.fromkeys(drawn))[:count]


@dataclass(frozen=True)
class Name:
    text: str
    #: What a guesser can learn about: the label of a sound, or the way of naming a speaker.
    kind: str
    #: For a speaker, where a listener learns whose voice is meant.
    sample: Span | None = None
    #: The speaker's place in the order in which the voices are first heard, if that is the name.
    ordinal: int | None = None
    names_a_time: bool = False


@dataclass(frozen=True)
class Names:
    """The names within one excerpt."""

    excerpt: Excerpt
    vocabulary: Vocabulary
    wording: Wording

    def of(self, track: Track) -> Name:
        if not track.is_speaker:
            return self.of_sound(track.label)
        require(track.label in self.speakers, Rule.UNNAMED)
        return self.speakers[track.label]

    def of_sound(self, label: str) -> Name:
        return Name(self.vocabulary.names[label], label)

    def timeless(self, track: Track) -> Name:
        """For a question about time, to which a name with a time would give a hint."""
        name = self.of(track)
        require(not name.names_a_time, Rule.UNNAMED)
        return name

    @cached_property
    def speakers(self) -> dict[str, Name]:
        """The name of each speaker who can be named, in the order of their first turns."""
        excerpt, names = self.excerpt, {}
        if SPEECH in excerpt.tracks and not excerpt.tracks[SPEECH].is_speaker:
            return {}  # Somebody speaks, and the labels do not say who.
        alone = {track.label: excerpt.alone(track) for track in excerpt.speakers}
        ordinals = dict(self._ordinals(alone))
        given = Counter(self.wording.name(track.label) for track in excerpt.speakers)
        for track in excerpt.speakers:
            label, own = track.label, self.wording.name(track.label)
            if self.wording.has_name(label) and given[own] == 1:
                names[label] = Name(own, own)
            elif name := ordinals.get(label) or self._by_moment(alone[label]):
                names[label] = name
        return names

    def _ordinals(self, alone: Mapping[str, Sequence[Span]]) -> Iterator[tuple[str, Name]]:
        """The names end at the first voice whose place in the order a listener might doubt."""
        speakers, margin_ms = self.excerpt.speakers, self.excerpt.limits.margin_ms
        for place, (track, phrase) in enumerate(zip(speakers, ORDINALS, strict=False)):
            turn = track.events[0]
            is_clear = all(
                later.events[0].start_ms - turn.start_ms >= margin_ms
                for later in speakers[place + 1 :]
            )
            if not is_clear or total_ms(shared(alone[track.label], [turn])) < _VOICE_SAMPLE_MS:
                return
            yield track.label, Name(self.wording.say(phrase), phrase, turn, place + 1)

    def _by_moment(self, alone: Sequence[Span]) -> Name | None:
        for start_ms, end_ms in alone:
            second = math.ceil((start_ms + _AROUND_A_MOMENT_MS) / 1000)
            sample = Span(1000 * second, 1000 * second).widened(_AROUND_A_MOMENT_MS)
            if sample.end_ms <= end_ms:
                text = self.wording.say("speaker_at", time=second)
                return Name(text, "speaker_at", sample, names_a_time=True)
        return None
