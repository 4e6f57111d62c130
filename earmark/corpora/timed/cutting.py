"""Cutting a recording with timed labels into pieces, for the tasks that join or mix sounds.

No two pieces share a sample, and each has the marks of all that is heard in it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from intervaltree import Interval, IntervalTree

from earmark.corpora.corpus import ENTITIES, TEXT, Mark, Recording, Stretch, Timing
from earmark.corpora.timed.meanings import is_fine_tier, is_local_id, is_word_tier

#: What remains of a label beside another one is not used if it is shorter than this.
_SHORTEST_REMAINDER_S = 0.5
#: Subtitles and turns often overlap their neighbours by this much, without any overlap in sound.
_NEGLIGIBLE_S = 0.05
#: Another voice that is heard for longer than this may have said a word.
_WORD_S = 0.2


class MarkIndex:
    """Finds the marks that are heard during a stretch."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self._tree = IntervalTree(
            Interval(start_s, max(end_s, start_s + 1e-4), number)  # A point must count too.
            for number, (start_s, end_s) in enumerate(mark.times_s for mark in marks)
        )

    def during(self, start_s: float, end_s: float) -> list[Mark]:
        return [self._marks[n] for n in sorted(i.data for i in self._tree.overlap(start_s, end_s))]


def cut_into_pieces(
    whole: Recording, timing: Timing, annotation: str | None, alone: bool
) -> Iterator[Recording]:
    """With `alone`, only the stretches in which nothing but their own label is heard."""
    index = MarkIndex(whole.marks)
    chosen = [mark for mark in whole.marks if mark.tier in timing.tiers]

    def piece(mark: Mark, start_s: float, end_s: float) -> Recording:
        is_known = mark.is_speaker and not is_local_id(mark.label)
        return replace(
            whole,
            label=mark.label,
            sequence=f"{whole.name} {mark.label}" if mark.is_speaker else whole.name,
            start_s=max(0.0, start_s),
            end_s=end_s,
            tags={**whole.tags, **({"speaker": mark.label} if is_known else {})},
            listed_at=mark.place,
            marks=tuple(index.during(start_s, end_s)),
            timing=None,
        )

    if annotation not in (TEXT, ENTITIES):
        for mark, stretch in _stretches(chosen, timing.unlabelled, alone):
            yield piece(mark, *stretch)
        return
    spoken = _utterances(whole.marks if annotation == ENTITIES else chosen, annotation)
    others = MarkIndex(spoken)
    for mark in spoken:
        start_s, end_s = mark.times_s
        made = replace(piece(mark, start_s, end_s), text=mark.text)
        if annotation == ENTITIES:
            entities = [m for m in made.marks if _is_entity(m, timing, start_s, end_s)]
            made = replace(made, label=str(len(entities)), marks=tuple(entities))
        inner = others.during(start_s + _NEGLIGIBLE_S, end_s - _NEGLIGIBLE_S)
        voices = {m.label for m in made.marks if m.is_speaker and _overlap_s(m, mark) > _WORD_S}
        if len(voices) > 1 or any(each is not mark for each in inner):
            made = replace(made, excluded="other speech overlaps it, which its transcript lacks")
        yield made


def _stretches(
    marks: Sequence[Mark], unlabelled: Sequence[Stretch], alone: bool
) -> Iterator[tuple[Mark, Stretch]]:
    """Where labels overlap, the time goes to the shorter one, which could not spare it."""
    trees: dict[str, IntervalTree] = {}
    for mark in marks:
        if (end_s := mark.times_s[1]) > mark.times_s[0]:
            trees.setdefault(mark.label, IntervalTree()).addi(mark.start_s, end_s, mark)
    for tree in trees.values():
        tree.merge_overlaps(lambda first, _: first, strict=False)
    events = sorted(
        (event for tree in trees.values() for event in tree),
        key=lambda event: (event.length(), event.begin, event.data.label),
    )
    taken = IntervalTree.from_tuples(unlabelled)
    if alone:
        taken.update(events)
    for event in events:
        free = IntervalTree([event])
        for other in taken.overlap(event) - {event}:
            free.chop(other.begin, other.end)
        for part in sorted(free):
            if part.length() >= min(_SHORTEST_REMAINDER_S, event.length()):
                yield event.data, (part.begin, part.end)
        taken.add(event)


def _utterances(marks: Sequence[Mark], annotation: str) -> list[Mark]:
    """Sentences if there are any, and otherwise words. A label is never taken for text."""
    marks = [mark for mark in marks if mark.end_s != mark.start_s]
    sentences = [mark for mark in marks if mark.text and not is_fine_tier(mark.tier)]
    if sentences or annotation == ENTITIES:
        # The same subtitles may lie beside the recording in two formats.
        return list({(mark.times_s, mark.text): mark for mark in sentences}.values())
    return [mark for mark in marks if is_word_tier(mark.tier)]


def _is_entity(mark: Mark, timing: Timing, start_s: float, end_s: float) -> bool:
    is_other = mark.text or mark.is_speaker or mark.tier not in timing.tiers
    return not is_other and start_s <= sum(mark.times_s) / 2 < end_s


def _overlap_s(one: Mark, other: Mark) -> float:
    return min(one.times_s[1], other.times_s[1]) - max(one.times_s[0], other.times_s[0])
