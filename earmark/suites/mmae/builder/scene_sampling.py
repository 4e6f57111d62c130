"""Choosing the stems of one item, and laying them out as its scene."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from earmark.builders.builder import PlanContext
from earmark.suites.mmae.builder.onsets import with_onsets
from earmark.suites.mmae.builder.scenes import Element, Scene
from earmark.suites.mmae.builder.stems import KINDS, Kind, Stem

_SHARE_WITH_A_REPEAT = 0.3
#: A background that repeats sooner than this is used only if there is no other.
_LEAST_UNREPEATED_SHARE = 0.3

Pool = Mapping[str, Sequence[Stem]]


def possible_modalities(pool: Pool) -> list[tuple[Kind, ...]]:
    """List the combinations of sound, music and speech that are possible.

    A scene needs two labels.
    """
    labels = Counter(stems[0].material.kind for stems in pool.values())
    mixtures = (each for size in (1, 2, 3) for each in itertools.combinations(KINDS, size))
    return [
        kinds
        for kinds in mixtures
        if all(labels[kind] for kind in kinds) and sum(labels[kind] for kind in kinds) > 1
    ]


class SceneSampler:
    """Chooses stems by rank, so that adding a recording changes few items in a new plan."""

    def __init__(self, id_: str, kinds: Sequence[Kind], pool: Pool, context: PlanContext) -> None:
        self._id = id_
        self._pool = {name: s for name, s in pool.items() if s[0].material.kind in kinds}
        self._context = context
        self.chosen: list[Stem] = []

    def scene(self, rate_hz: int, duration_s: float) -> Scene:
        generator = self._context.random(self._id, "scene")
        background = self.element("background", is_background=True)
        events = [self.element(f"event{number}") for number in range(2)]
        # The same sound twice tests whether an editor uses the time that it was given.
        is_repeat = generator.random() < _SHARE_WITH_A_REPEAT
        events.append(
            replace(events[0], element_id="event2") if is_repeat else self.element("event2")
        )
        placed = with_onsets(events, duration_s, generator)
        elements = (
            replace(element, origin=element.heard_in("input1")) for element in (background, *placed)
        )
        return Scene(tuple(elements), rate_hz, duration_s)

    def element(self, element_id: str, is_background: bool = False) -> Element:
        """Choose a sound, preferring a kind and a label that the item does not have yet."""
        used = Counter(stem.material.label for stem in self.chosen)
        kinds = {stem.material.kind for stem in self.chosen}
        background_label = self.chosen[0].material.label if self.chosen else None

        def is_short(stem: Stem) -> bool:
            return is_background and stem.unrepeated_share < _LEAST_UNREPEATED_SHARE

        def label_order(label: str) -> tuple[object, ...]:
            stems = self._pool[label]
            is_kind_used = stems[0].material.kind in kinds
            rank = self._context.rank(self._id, element_id, label)
            return (
                label == background_label,
                is_kind_used,
                used[label],
                all(map(is_short, stems)),
                rank,
            )

        def stem_order(stem: Stem) -> tuple[object, ...]:
            rank = self._context.rank(self._id, element_id, stem.material.identity)
            return is_short(stem), stem in self.chosen, rank

        label = min(self._pool, key=label_order)
        self.chosen.append(stem := min(self._pool[label], key=stem_order))
        sound = stem.background if is_background else stem.event
        return Element(
            element_id, label, sound, is_background=is_background, material=stem.material
        )
