"""Questions that are asked twice."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from math import ceil

from pydantic import Field

from earmark.benchmark.details import VideoDetails
from earmark.benchmark.item import Item
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.subject import grouped
from earmark.qa.wording import quoted, some_of, words

#: If more items than this share a wording, it is a template and is not reported.
_MOST_ITEMS_ALIKE = 3
_MOST_CANDIDATES = 20
_LEAST_WORDS_IN_OPTIONS = 12


def _sound_of(item: Item) -> Hashable:
    """A value that is equal for items whose metadata says that they play the same audio."""
    if timestamp := VideoDetails.of(item).timestamp:
        return item.group, timestamp
    return tuple(clip.samples_sha256 or clip.sha256 or clip.path for clip in item.audio)


def _wording_of(item: Item) -> tuple[str, ...]:
    asked = [item.question, *(turn.instruction for turn in item.turns or ())]
    return (" ".join(words(" ".join(asked))), *sorted(c.strip().casefold() for c in item.choices))


class DuplicateQuestion(Check):
    """The same question and options on the same audio."""

    def findings(self) -> Iterator[Finding]:
        same_sound = (each for each in grouped(self.subject.items, _sound_of).values() if each[1:])
        for items in (i for each in same_sound for i in grouped(each, _wording_of).values()):
            if len(items) == 1:
                continue
            asking = f"{len(items)} items ask {quoted(items[0].question)} about the same audio"
            if len(answers := dict.fromkeys(quoted(item.answer or "") for item in items)) > 1:
                message = (
                    f"{asking}, but their answers differ: {some_of(answers)}. Correct or remove "
                    "one of them."
                )
                yield self.finding(message, items, severity="error")
            elif not all(self.subject.traits(item).is_stimulus for item in items):
                yield self.finding(f"{asking}. Keep one.", items)
            else:
                for copies in self._copies_among(items):
                    message = f"{len(copies)} trials differ only in their ids. Keep one."
                    yield self.finding(message, copies)

    def _copies_among(self, stimuli: Sequence[Item]) -> Iterator[list[Item]]:
        """Two settings of a hearing test may give one sound, and its catch trials are silent."""
        heard = [item for item in stimuli if item.answer != self.subject.traits(item).catch_option]
        alike = grouped(heard, lambda item: (item.digest, *sorted(item.tags.items())))
        return (items for items in alike.values() if len(items) > 1)


class SimilarQuestion(Check):
    """Items with the same answer whose questions and options are nearly the same."""

    class Options(Settings):
        #: The share of their pairs of neighbouring words that two items have in common.
        similarity: float = Field(0.7, ge=0.3, le=1)

    def findings(self) -> Iterator[Finding]:
        asked = [item for item in self.subject.items if item.choices]
        for items in grouped(asked, lambda item: " ".join(words(item.answer or ""))).values():
            if len(items) > 1:
                yield from self._among(items)

    def _among(self, items: Sequence[Item]) -> Iterator[Finding]:
        same_sound = (each for each in grouped(items, _sound_of).values() if each[1:])
        for each in same_sound:
            distinct = [alike[0] for alike in grouped(each, _wording_of).values()]
            for first, second, share in self._similar(distinct):
                yield self.finding(
                    f"On the same audio and with the same answer, {quoted(first.question)} and "
                    f"{quoted(second.question)} are {share:.0%} alike. Keep one.",
                    [first, second],
                )
        # Short options, such as yes and no, suit many recordings. Long ones were copied.
        wordy = [i for i in items if len(words(" ".join(i.choices))) >= _LEAST_WORDS_IN_OPTIONS]
        pairs = [p for p in self._similar(wordy) if _sound_of(p[0]) != _sound_of(p[1])]
        partners = Counter(id(item) for first, second, _ in pairs for item in (first, second))
        for first, second, share in pairs:
            is_rare = max(partners[id(first)], partners[id(second)]) < _MOST_ITEMS_ALIKE
            if is_rare and not self._is_templated(first):
                yield self.finding(
                    f"On different audio, {quoted(first.question)} and {quoted(second.question)} "
                    f"have the same answer and are {share:.0%} alike, options included. Check "
                    "that neither was copied by mistake.",
                    [first, second],
                    severity="note",
                )

    def _is_templated(self, item: Item) -> bool:
        """Built items come from templates, unless they were written for a video or a passage."""
        is_built = any(clip.recipe_sha256 for clip in item.audio)
        is_written = VideoDetails.of(item).timestamp or self.subject.traits(item).spoken_text
        return is_built and not is_written

    def _similar(self, items: Sequence[Item]) -> Iterator[tuple[Item, Item, float]]:
        """Similar pairs, by prefix filtering: similar sets share one of their rarest members."""
        shingles = [
            {pair for text in _wording_of(item) for pair in pairwise(["", *words(text), ""])}
            for item in items
        ]
        frequency = Counter(shingle for each in shingles for shingle in each)
        holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, own in enumerate(shingles):
            rare_count = len(own) - ceil(self.options.similarity * len(own)) + 1
            rarest = sorted(own, key=lambda shingle: (frequency[shingle], shingle))[:rare_count]
            rarest = [shingle for shingle in rarest if frequency[shingle] <= _MOST_CANDIDATES]
            for other in sorted({other for shingle in rarest for other in holders[shingle]}):
                share = len(own & shingles[other]) / len(own | shingles[other])
                if share >= self.options.similarity:
                    yield items[other], items[number], share
            for shingle in rarest:
                holders[shingle].append(number)
