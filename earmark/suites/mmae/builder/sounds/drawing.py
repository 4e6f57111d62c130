"""Choosing the sounds of one item, and having the composer lay them out."""

import itertools
import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from earmark.builders.scenes.composer import Composer, Entry
from earmark.builders.scenes.scene import Scene
from earmark.builders.scenes.stems import Stem, continuous
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.materials import KINDS, Kind, Material

COMPOSER = Composer()
#: The key of the event that an edit is about. It has the item's grades of difficulty.
TARGET = "target"
#: The longest event, as a share of the scene. Three of them fit one after another.
LONGEST_EVENT_SHARE = 0.25

_SHARE_WITH_A_REPEAT = 0.25
_FOUR_EVENTS_FROM_S = 9
_OTHER_SCENES = 6
#: A background that repeats sooner than this is used only if there is no other.
_LEAST_UNREPEATED_SHARE = 0.3


@dataclass(frozen=True)
class Take:
    """One recording, cut for each of its two uses."""

    material: Material
    event: Stem
    background: Stem


#: The takes of each label.
Pool = Mapping[str, Sequence[Take]]


def possible_modalities(pool: Pool) -> list[tuple[Kind, ...]]:
    """The combinations of sound, music and speech that have the two labels that a scene needs."""
    labels = Counter(takes[0].material.kind for takes in pool.values())
    mixtures = (each for size in (1, 2, 3) for each in itertools.combinations(KINDS, size))
    return [
        kinds
        for kinds in mixtures
        if all(labels[kind] for kind in kinds) and sum(labels[kind] for kind in kinds) > 1
    ]


class Drawing:
    def __init__(
        self, pool: Pool, kinds: Sequence[Kind], duration_s: float, generator: random.Random
    ) -> None:
        self.pool, self.generator = pool, generator
        self._kinds, self._duration_s = kinds, duration_s
        #: The background's is the first.
        self.chosen: list[Take] = []

    def scene(self, snr_db: float, overlap_percent: int, snr_grades: Sequence[float]) -> Scene:
        """A background and three or four events, of which the TARGET has the given grades."""
        background, draw = self.background(), self.generator
        count = draw.choice((3, 4)) if self._duration_s >= _FOUR_EVENTS_FROM_S else 3
        # The same sound twice tests whether an editor uses the time that it was given.
        has_repeat = draw.random() < _SHARE_WITH_A_REPEAT
        stems = [self._take(False).event for _ in range(count - has_repeat)]
        draw.shuffle(stems)
        target = Entry(TARGET, stems[0], snr_db, overlap_percent=overlap_percent)
        others = [
            Entry(f"event{number}", stem, draw.choice(snr_grades))
            for number, stem in enumerate([*stems[1:], *stems[:has_repeat]])
        ]
        if (scene := COMPOSER.compose(background, [target, *others], draw)) is None:
            raise Unfit("sounds that can all be heard in one scene")
        return scene

    def background(self, unlike: Collection[str] = ()) -> Stem:
        return continuous([self._take(True, unlike).background], self._duration_s)

    def new_event(self, unlike: Collection[str]) -> Stem:
        return self._take(False, unlike).event

    def another_take(self, label: str) -> Stem:
        """A recording with this label that the item does not have yet."""
        used = {take.event.recipe for take in self.chosen}
        if not (takes := [take for take in self.pool[label] if take.event.recipe not in used]):
            raise Unfit("a second recording with the same label")
        self.chosen.append(take := self.generator.choice(takes))
        return take.event

    def likely_labels(self, is_background: bool) -> list[str]:
        """The labels that other scenes would have in this role, in a random order."""
        labels = []
        for _ in range(_OTHER_SCENES):
            kinds = self.generator.choice(possible_modalities(self.pool))
            other = Drawing(self.pool, kinds, self._duration_s, self.generator)
            takes = [other._take(True), *(other._take(False) for _ in range(3))]
            take = takes[0] if is_background else self.generator.choice(takes[1:])
            labels.append(take.material.label)
        return labels

    def _take(self, is_background: bool, unlike: Collection[str] = ()) -> Take:
        """Prefer the item's modality, and a kind and a label that the item does not have yet."""
        used = Counter(take.material.label for take in self.chosen)
        kinds = {take.material.kind for take in self.chosen}
        excluded = {*unlike, *(take.material.label for take in self.chosen[:1])}

        def is_short(take: Take) -> bool:
            least_s = _LEAST_UNREPEATED_SHARE * self._duration_s
            return is_background and take.background.duration_s < least_s

        def label_order(label: str) -> tuple[object, ...]:
            kind, are_short = (
                self.pool[label][0].material.kind,
                all(map(is_short, self.pool[label])),
            )
            return kind not in self._kinds, are_short, kind in kinds, used[label]

        if not (labels := sorted(self.pool.keys() - excluded)):
            raise Unfit("a label that is not yet in the scene")
        takes = self.pool[min(self.generator.sample(labels, len(labels)), key=label_order)]
        shuffled = self.generator.sample(takes, len(takes))
        self.chosen.append(min(shuffled, key=lambda take: (is_short(take), take in self.chosen)))
        return self.chosen[-1]
