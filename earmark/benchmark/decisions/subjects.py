"""Finding the item that a decision was about, after its source was renamed, reworded or moved.

What is heard comes first. The id and the wording only choose among items with the same samples.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from earmark.benchmark.decisions.corrections import Correction, Subject, field_digest
from earmark.benchmark.decisions.placeholders import DIGEST_LENGTH, text_digest, value_digest
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import UNCUT, Clip, ItemOf
from earmark.benchmark.variants import variation_of
from earmark.core.digests import digest_of

_ROW_NUMBER = re.compile(r"row-\d+(--.*)?")


class Match(NamedTuple):
    positions: Sequence[int] = ()
    #: Why it is unclear whether these are the item.
    doubt: str | None = None


class Subjects:
    """An index of items by their position. Their texts may change, but their audio must not."""

    def __init__(self, items: Sequence[ItemOf[Any]], recordings: Recordings) -> None:
        self._items = items
        self._recordings = recordings

    def heard_alike(self, item: ItemOf[Any]) -> dict[int, ItemOf[Any]]:
        """The items with the same samples, as they are at this moment."""
        return {n: self._items[n] for n in self._by_samples.get(self._samples_of(item), ())}

    def describe(self, item: ItemOf[Any], neighbours: Mapping[int, ItemOf[Any]]) -> Subject:
        """A selection or a release has the neighbours with their later corrections in place."""
        known = (
            dict.fromkeys([text_digest(then.id), _wording_of(then), _wording_of(self._items[n])])
            for n, then in neighbours.items()
        )
        return Subject(
            samples=self._samples_of(item),
            question=_question_of(item),
            answers=_answers_of(item),
            neighbours=sorted(map(tuple, known)),
        )

    def distinctive_source(self, position: int) -> str | None:
        """The value for `Subject.source`. It is apart from the others, as it reads the plan."""
        source = self._source_of(self._items[position])
        sharing = self._by_source.get(source or "", ())
        return source if len({self._samples[each] for each in sharing}) == 1 else None

    def find(self, correction: Correction, is_dropped: Callable[[int], bool]) -> Match:
        if (subject := correction.subject) is None:
            return Match()
        with_id = self._by_id.get(text_digest(correction.item), [])
        if subject.samples is None:
            same = [n for n in with_id if self._items[n].digest == correction.base_digest]
            changed = [n for n in with_id if _own_id(self._items[n])]
            return Match(same[-1:]) if same else Match(changed, "the item has changed")
        # An import without audio knows a clip only by its file's name.
        heard = (
            self._by_samples.get(subject.samples)
            or self._by_file_names.get(subject.samples)
            or self._by_samples.get(subject.source or "", [])
        )
        # Of two equal items, the neighbour is the one with another id, or one that is already out.
        ordered = sorted(heard, key=lambda n: (n in with_id, not is_dropped(n)))
        if candidates := self._without_neighbours(ordered, subject, with_id):
            return self._choose(candidates, subject, with_id)
        similar = [n for n in with_id if self._may_have_other_audio(self._items[n], subject)]
        similar += self._by_source.get(subject.source, ()) if subject.source else ()
        changed = self._without_neighbours(sorted(set(similar) - set(heard)), subject, with_id)
        return Match(changed, "its audio has changed")

    def variants_of(self, position: int) -> Sequence[int]:
        return self._variants.get(self._items[position].id, ())

    def _without_neighbours(
        self, positions: Sequence[int], subject: Subject, with_id: Sequence[int]
    ) -> list[int]:
        """Each neighbour accounts for one item: one with its wording, or else one with its id."""
        items = {n: self._items[n] for n in (positions if subject.neighbours else ())}
        ids = {n: _own_id(item) for n, item in items.items()}
        wordings = {n: _wording_of(item) for n, item in items.items()}

        def by_wording(position: int, neighbour: tuple[str, ...]) -> bool:
            is_the_subject = position in with_id and ids[position] not in (None, neighbour[0])
            return not is_the_subject and wordings[position] in neighbour[1:]

        def by_id(position: int, neighbour: tuple[str, ...]) -> bool:
            return position not in with_id and ids[position] == neighbour[0]

        others, neighbours = list(positions), list(subject.neighbours)
        for accounts_for in (by_wording, by_id):
            for position in list(others):
                if found := next((n for n in neighbours if accounts_for(position, n)), None):
                    others.remove(position)
                    neighbours.remove(found)
        return others

    def _choose(self, candidates: list[int], subject: Subject, with_id: Sequence[int]) -> Match:
        """Choose among new or changed items that have the subject's samples."""
        items = self._items
        asking = [n for n in candidates if _question_of(items[n]) == subject.question]
        if equal := [n for n in asking if _answers_of(items[n]) == subject.answers]:
            return Match(sorted(equal, key=lambda n: n not in with_id))
        is_alone = len(candidates) == 1
        named = [n for n in candidates if n in with_id and (is_alone or _own_id(items[n]))]
        likely = set(named) & set(asking) or {*named, *asking}
        if len(likely) == 1:
            return Match([*likely])
        return Match(sorted(likely or candidates), "another question now has its audio")

    def _may_have_other_audio(self, item: ItemOf[Any], subject: Subject) -> bool:
        """For an item with the subject's id. Nothing else of a subject means another item."""
        shared = (_question_of(item) == subject.question, _answers_of(item) == subject.answers)
        if item.audio and not _own_id(item):
            return subject.source is None and all(shared)
        return any(shared)

    def _samples_of(self, item: ItemOf[Any]) -> str:
        # A variant's noise depends on its id, and so changes when its original is renamed.
        if (variation := variation_of(item)) and (
            originals := self._by_id.get(text_digest(variation.original))
        ):
            return _digest([self._samples_of(self._items[originals[0]]), *variation[1:]])
        uncut = (item.references or {}).get(UNCUT)  # a reviewer may move the cuts
        if clips := [uncut] if uncut else item.audio:
            return _digest([_identity(clip) for clip in clips])
        return _own_id(item) or _question_of(item)

    def _source_of(self, item: ItemOf[Any]) -> str | None:
        files = self._recordings.of(item)
        return _file_names_of(item) or (_digest(sorted(files)) if files else None)

    @cached_property
    def _samples(self) -> list[str]:
        return list(map(self._samples_of, self._items))

    @cached_property
    def _by_samples(self) -> dict[str, list[int]]:
        return _positions(self._samples)

    @cached_property
    def _by_id(self) -> dict[str, list[int]]:
        return _positions([text_digest(item.id) for item in self._items])

    @cached_property
    def _by_file_names(self) -> dict[str, list[int]]:
        return _positions(list(map(_file_names_of, self._items)))

    @cached_property
    def _by_source(self) -> dict[str, list[int]]:
        return _positions([None if variation_of(i) else self._source_of(i) for i in self._items])

    @cached_property
    def _variants(self) -> dict[str, list[int]]:
        return _positions([(v := variation_of(item)) and v.original for item in self._items])


def _positions(keys: Sequence[Any]) -> dict[str, list[int]]:
    positions = defaultdict(list)
    for position, key in enumerate(keys):
        if key:
            positions[key].append(position)
    return dict(positions)


def _digest(content: object) -> str:
    return digest_of(content)[:DIGEST_LENGTH]


def _own_id(item: ItemOf[Any]) -> str | None:
    """None for a row of a table without ids. Its number tells only where it stands."""
    return None if _ROW_NUMBER.fullmatch(item.id) else text_digest(item.id)


def _identity(clip: Any) -> str:
    if isinstance(clip, Clip):
        return clip.identity or clip.published_path or clip.path
    return str(clip.recipe_sha256)


def _file_names_of(item: ItemOf[Any]) -> str | None:
    names = [clip.published_path for clip in item.audio if isinstance(clip, Clip)]
    return _digest(names) if any(names) else None


def _question_of(item: ItemOf[Any]) -> str:
    return value_digest([item.question, item.turns])


def _answers_of(item: ItemOf[Any]) -> str:
    return _digest([field_digest("choices", item.choices), field_digest("answer", item.answer)])


def _wording_of(item: ItemOf[Any]) -> str:
    return _digest([_question_of(item), _answers_of(item)])
