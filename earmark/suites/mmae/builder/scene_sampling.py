"""Choosing the stems of one item, and laying them out as its scene."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from earmark.builders.builder import PlanContext
from earmark.suites.mmae.builder.scenes import Part, Scene
from earmark.suites.mmae.builder.stems import KINDS, Kind, Stem

#: Three hold a sound, and one stays free for an addition.
SLOTS = 4
#: Of each slot, what its sound leaves empty.
SLOT_MARGIN_S = 0.5

_SHARE_WITH_A_REPEAT = 0.3
#: A background that repeats sooner than this is used only if there is no other.
_LEAST_FRESH_SHARE = 0.3

Pool = Mapping[str, Sequence[Stem]]


def possible_modalities(pool: Pool) -> list[tuple[Kind, ...]]:
    """The mixtures that the labels allow. A scene needs two labels at least."""
    labels = Counter(stems[0].material.kind for stems in pool.values())
    mixtures = (each for size in (1, 2, 3) for each in itertools.combinations(KINDS, size))
    return [
        kinds
        for kinds in mixtures
        if all(labels[kind] for kind in kinds) and sum(labels[kind] for kind in kinds) > 1
    ]


class SceneSampler:
    """Draws by rank, so that a new recording changes few of the items that are planned anew."""

    def __init__(self, id_: str, kinds: Sequence[Kind], pool: Pool, context: PlanContext) -> None:
        self._id = id_
        self._pool = {name: s for name, s in pool.items() if s[0].material.kind in kinds}
        self._context = context
        self.cast: list[Stem] = []

    def scene(self, rate_hz: int, duration_s: float) -> Scene:
        generator, slot_s = self._context.random(self._id, "scene"), duration_s / SLOTS
        starts_s = [round(n * slot_s + generator.randint(1, 3) / 10, 1) for n in range(SLOTS)]
        generator.shuffle(starts_s)
        free_s, *taken_s = starts_s
        background = self.part("background", is_background=True)
        events = [self.part(f"event{number}") for number in range(2)]
        # The same sound twice tests whether an editor heeds the time that it was given.
        is_repeat = generator.random() < _SHARE_WITH_A_REPEAT
        events.append(replace(events[0], key="event2") if is_repeat else self.part("event2"))
        placed = [replace(e, start_s=at_s) for e, at_s in zip(events, taken_s, strict=True)]
        parts = (replace(part, origin=part.heard_in("input1")) for part in (background, *placed))
        return Scene(tuple(parts), rate_hz, duration_s, (free_s,))

    def part(self, key: str, is_background: bool = False) -> Part:
        """Of a kind that the item still lacks, and as far as can be, of a new label."""
        used = Counter(stem.material.label for stem in self.cast)
        kinds = {stem.material.kind for stem in self.cast}
        behind = self.cast[0].material.label if self.cast else None

        def is_short(stem: Stem) -> bool:
            return is_background and stem.fresh_share < _LEAST_FRESH_SHARE

        def label_order(label: str) -> tuple[object, ...]:
            stems = self._pool[label]
            is_kind_used = stems[0].material.kind in kinds
            rank = self._context.rank(self._id, key, label)
            return label == behind, is_kind_used, used[label], all(map(is_short, stems)), rank

        def stem_order(stem: Stem) -> tuple[object, ...]:
            rank = self._context.rank(self._id, key, stem.material.identity)
            return is_short(stem), stem in self.cast, rank

        label = min(self._pool, key=label_order)
        self.cast.append(stem := min(self._pool[label], key=stem_order))
        sound = stem.background if is_background else stem.event
        return Part(key, label, sound, is_background=is_background, material=stem.material)
