"""The task `music`: instruments are mixed into three sections, and then edited."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import Field

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.core.errors import InputError
from earmark.suites.mmae.builder import stems
from earmark.suites.mmae.builder.made_edits import (
    MadeFrom,
    StemEdits,
    by_split,
    note_unnamed,
    splits_in_turn,
    still_valid,
)
from earmark.suites.mmae.builder.music import tracks
from earmark.suites.mmae.builder.music.arrangements import SECTIONS, Arrangement, arrange
from earmark.suites.mmae.builder.music.edits import NAMING_EDITS, SECTION_EDITS
from earmark.suites.mmae.builder.music.tracks import STEP_S, Track
from earmark.suites.mmae.builder.stems import Material

_LONGEST_HEARD_S = 300
_EDITS = NAMING_EDITS | SECTION_EDITS

Bands = Mapping[str, Sequence[Track]]


class MusicEdits(StemEdits):
    #: The number of items.
    items: PositiveItemCount = 40
    #: The length of each of the three sections, in steps of 0.5 s.
    section_s: float = Field(default=3.0, ge=2, le=20, multiple_of=STEP_S)

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        divided = self._materials(context)
        materials = [material for each in divided.values() for material in each]
        note_unnamed(materials, context)
        kept = still_valid(context.pinned, [self.section_s, self.rate_hz], materials)
        bands = {split: self._bands(each, context) for split, each in divided.items()}
        if not (splits := [split for split in bands if bands[split]]):
            raise InputError(
                f"{context.task}: {self.path} has no two instruments that play together for "
                f"{SECTIONS * self.section_s:g} s. Give each instrument its own label and the "
                "stems of one song one group, or lower section_s."
            )
        cells = (
            (f"{context.task}-{kind}-{n}", kind) for n in itertools.count(1) for kind in _EDITS
        )
        for (id_, kind), split in zip(
            itertools.islice(cells, self.items), splits_in_turn(splits, context), strict=False
        ):
            if id_ in kept:
                yield kept[id_]
            elif music := self._arrangement(id_, bands[split], kind in NAMING_EDITS, context):
                yield self._item(id_, kind, music, context)
            else:
                reason = "it needs two instruments whose labels say what is heard"
                context.leave_out(id_, reason, "undone")

    def _materials(self, context: PlanContext) -> dict[str, list[Material]]:
        """The recordings by split."""
        if (pieces := self.pieces(context)) is None:
            return {"": tracks.synthesised(self.rate_hz, SECTIONS * self.section_s)}
        materials = [
            replace(
                stems.recorded(piece, "music", self.rate_hz, _LONGEST_HEARD_S),
                song=piece.recording.group,
            )
            for piece in pieces
        ]
        return by_split(pieces, materials, context)

    def _bands(self, materials: Sequence[Material], context: PlanContext) -> Bands:
        """The songs and loops of which an arrangement can be made."""
        usable = {}
        for song, band in tracks.prepare_bands(
            materials, SECTIONS * self.section_s, context
        ).items():
            if arrange(band, self.section_s, context.random("band", song)):
                usable[song] = band
            else:
                reason = "no two of its instruments play together for a whole clip"
                context.leave_out(song or "the set of loops", reason, "unused")
        return usable

    def _arrangement(
        self, id_: str, bands: Bands, needs_names: bool, context: PlanContext
    ) -> Arrangement | None:
        for song in sorted(bands, key=lambda song: context.rank(id_, song)):
            band = [track for track in bands[song] if track.material.is_named or not needs_names]
            if music := arrange(band, self.section_s, context.random(id_, "arrangement")):
                return music
        return None

    def _item(self, id_: str, kind: str, music: Arrangement, context: PlanContext) -> PlannedItem:
        item = _EDITS[kind](music, context.random(id_, "edit")).item(id_, context.task)
        songs = {material.song for material in music.materials}
        return item.replace(
            # Items from one song are not independent.
            group=(songs.pop() if len(songs) == 1 else None) or id_,
            assignment=MadeFrom(
                form=[self.DESIGN, self.section_s, self.rate_hz],
                stems=[material.identity for material in music.materials],
            ),
        )
