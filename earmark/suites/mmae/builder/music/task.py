"""The task `music`: three sections of a piece are played or mixed, and then edited."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from earmark.audio.notes import load_soundfont
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.builders.pieces import Piece
from earmark.builders.scenes.naming import label_name
from earmark.core.errors import InputError
from earmark.core.records import ManifestPath
from earmark.corpora.corpus import MissingCorpus
from earmark.suites.mmae.builder.made_edits import (
    MadeEdits,
    MadeFrom,
    Unfit,
    by_split,
    filled,
    first_fit,
    in_turn,
    splits_in_turn,
    still_valid,
)
from earmark.suites.mmae.builder.materials import Material, recorded
from earmark.suites.mmae.builder.music.arrangements import arrange
from earmark.suites.mmae.builder.music.band import Player
from earmark.suites.mmae.builder.music.composing import compose
from earmark.suites.mmae.builder.music.edits import EDITS, SECTIONS, Request
from earmark.suites.mmae.builder.music.midi_files import MidiPiece, read_midi_pieces
from earmark.suites.mmae.builder.music.note_edits import NOTE_EDITS, WrittenMusic
from earmark.suites.mmae.builder.music.scores import INSTRUMENTS, Score
from earmark.suites.mmae.builder.music.tracks import STEP_S, Track, prepare_bands

_LONGEST_HEARD_S = 300
_ATTEMPTS = 12
#: Wrong options are the instruments of so many other pieces.
_OTHER_PIECES = 3


class MusicEdits(MadeEdits):
    DESIGN = 2

    #: The number of items.
    items: PositiveItemCount = 40
    #: The length of each of the three sections, in steps of 0.5 s. Music from notes gets the whole
    #: number of bars that is nearest to it.
    section_s: float = Field(default=3.0, ge=2, le=20, multiple_of=STEP_S)
    #: A MIDI file, or a folder of them. Without this or a corpus, simple pieces are composed.
    midi: ManifestPath | None = None
    #: A General MIDI SoundFont that plays the notes. Without one, they are plain synthesised tones.
    soundfont: ManifestPath | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.corpus and (self.midi or self.soundfont):
            raise ValueError("give either a corpus of recordings, or `midi` and `soundfont`")
        if self.midi and not self.soundfont:
            raise ValueError("MIDI files need a `soundfont` with the instruments of General MIDI")
        return self

    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        if (pieces := self.pieces(context)) is None:
            return self._from_notes(context)
        return self._from_recordings(pieces, context)

    def _made_from(self, soundfont_digest: str | None = None) -> MadeFrom:
        form = [self.DESIGN, self.section_s, self.rate_hz]
        return MadeFrom(form=form, style=self.style(soundfont_digest))

    def _from_notes(self, context: PlanContext) -> list[PlannedItem]:
        player = Player(self.rate_hz, self._soundfont_digest(context), context)
        made, edits = self._made_from(player.soundfont_digest), NOTE_EDITS | EDITS
        pieces = read_midi_pieces(self.midi, context) if self.midi else []
        if self.midi and not pieces:
            context.give_up(f"no MIDI file in {self.midi} can be used")
            return []
        kept = self._kept(made, pieces, context)
        names = {name: label_name(name, self.wording, is_synthesised=True) for name in INSTRUMENTS}

        def drawn(draw: random.Random) -> tuple[Score, MidiPiece | None]:
            if not pieces:
                return compose(self.section_s, SECTIONS, player.programs, draw), None
            piece = draw.choice(pieces)
            return piece.excerpt(self.section_s, SECTIONS, draw), piece

        def likely(draw: random.Random) -> list[str]:
            if pieces:
                scores = [
                    s for piece in draw.choices(pieces, k=_OTHER_PIECES) for s in piece.scores[:1]
                ]
            else:
                scores = [drawn(draw)[0] for _ in range(_OTHER_PIECES)]
            found = [name for score in scores for name in score.instruments]
            return draw.sample(found, len(found))

        def attempt(id_: str, kind: str, direction: int, number: int) -> PlannedItem:
            score, piece = drawn(draw := context.random(id_, number))
            source = piece.name if piece else None
            music = WrittenMusic(score, player, source)
            request = Request(draw, self.phrasing(id_, context), names, likely(draw), direction)
            edit = edits[kind](music, request)
            # Items from one piece are not independent.
            item = replace(edit, group=source).item(id_, context.task)
            return item.replace(assignment=made.replace(stems=[piece.identity] if piece else []))

        def make(id_: str, kind: str, place: int) -> PlannedItem:
            # If it were drawn, the few changes of tempo in a task could all go the same way.
            direction = -1 if place // len(edits) % 2 else 1
            return first_fit(_ATTEMPTS, lambda number: attempt(id_, kind, direction, number))

        return filled(self.items, kept, in_turn(context.task, edits), make, context)

    def _kept(
        self, made: MadeFrom, pieces: Sequence[MidiPiece], context: PlanContext
    ) -> list[PlannedItem]:
        """Without MIDI files, an item stays if it was made from no file either."""
        if pieces:
            valid = still_valid(made, {piece.identity for piece in pieces}, context)
            return [item for item in valid if item.audio[0].sources]
        unsourced = [item for item in context.pinned if not item.audio[0].sources]
        return still_valid(made, {s for i in unsourced for s in MadeFrom.of(i).stems}, context)

    def _soundfont_digest(self, context: PlanContext) -> str | None:
        if self.soundfont is None:
            return None
        if not self.soundfont.is_file():
            raise MissingCorpus(f"{self.soundfont} does not exist. Give the path of a SoundFont.")
        load_soundfont(str(self.soundfont), self.rate_hz)
        return context.services.sources.register(self.soundfont)

    def _from_recordings(self, pieces: Sequence[Piece], context: PlanContext) -> list[PlannedItem]:
        materials = [
            replace(recorded(p, "music", self.rate_hz, _LONGEST_HEARD_S), song=p.recording.group)
            for p in pieces
        ]
        self.note_names(materials, context)
        made = self._made_from()
        valid = still_valid(made, {material.identity for material in materials}, context)
        divided = by_split(pieces, materials, context).items()
        if not (bands := {s: b for s, each in divided if (b := self._bands(each, context))}):
            raise InputError(
                f"{context.task}: {self.path} has no two instruments that play together for "
                f"{SECTIONS * self.section_s:g} s. Give each instrument its own label and the "
                "stems of one song one group, or lower section_s."
            )
        splits = splits_in_turn(bands, self.items, context)
        names = {each.label: self.phrasing("", context).label(each) for each in materials}

        def attempt(
            id_: str, kind: str, songs: Mapping[str, Sequence[Track]], n: int
        ) -> PlannedItem:
            draw = context.random(id_, n)
            song = draw.choice(sorted(songs))
            if (music := arrange(songs[song], self.section_s, draw, context)) is None:
                raise Unfit("two instruments that play together")
            likely = draw.sample(sorted(names), len(names))
            edit = EDITS[kind](music, Request(draw, self.phrasing(id_, context), names, likely))
            # Items from one song are not independent.
            item = replace(edit, group=song).item(id_, context.task)
            return item.replace(
                assignment=made.replace(stems=[m.identity for m in music.materials])
            )

        def make(id_: str, kind: str, number: int) -> PlannedItem:
            return first_fit(_ATTEMPTS, lambda n: attempt(id_, kind, bands[splits[number]], n))

        kept = [item for item in valid if item.audio[0].sources]
        return filled(self.items, kept, in_turn(context.task, EDITS), make, context)

    def _bands(self, materials: Sequence[Material], context: PlanContext) -> dict[str, list[Track]]:
        """The songs and loops of which an arrangement can be made."""
        usable = {}
        for song, band in prepare_bands(materials, SECTIONS * self.section_s, context).items():
            if arrange(band, self.section_s, context.random("band", song), context):
                usable[song] = band
            else:
                reason = "no two of its instruments play together for a whole clip"
                context.leave_out(song or "the set of loops", reason, "unused")
        return usable
