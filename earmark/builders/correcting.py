"""Applying corrections before rendering, because a correction may move a cut."""

from collections.abc import Sequence
from pathlib import Path

from earmark.benchmark.decisions.corrections import (
    Correction,
    corrections_log,
    lapsed,
    with_corrections,
    without_dropped,
)
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.suite import Suite
from earmark.core.errors import counted
from earmark.core.plugins import loaded


class BuildCorrections:
    """The corrections of a benchmark folder, as they apply to planned items."""

    def __init__(self, folder: Path, suite: Suite) -> None:
        self._corrections: list[Correction] = corrections_log(folder).read()
        self._recut = loaded(suite.recut) if suite.recut else None

    def to_render(self, items: Sequence[PlannedItem]) -> list[PlannedItem]:
        """The items with their final clips, and with no more corrections than that takes.

        The folder applies the other corrections itself, so they can be undone without a build.
        """
        by_id = {correction.id: correction for correction in self._corrections}
        prepared = []
        for item, final in zip(items, self._applied(items), strict=True):
            chain = [by_id[id_] for id_ in final.corrections or ()]
            while chain and not chain[-1].edit.parts_s:
                chain.pop()
            prepared += with_corrections([item], chain, self._recut) if chain else [item]
        return prepared

    def final(self, items: Sequence[PlannedItem]) -> list[PlannedItem]:
        return without_dropped(self._applied(items), self._corrections)

    def notes(self, items: Sequence[PlannedItem]) -> list[str]:
        """Say which corrections did and did not apply."""
        final, notes = self.final(items), []
        if applied := sum(len(item.corrections or ()) for item in final):
            notes.append(f"{counted(applied, 'correction')} applied")
        if dropped := len(items) - len(final):
            notes.append(f"{counted(dropped, 'item')} dropped with `earmark fix`")
        return [*notes, *lapsed(final, self._corrections)]

    def _applied(self, items: Sequence[PlannedItem]) -> list[PlannedItem]:
        return with_corrections(items, self._corrections, self._recut)
