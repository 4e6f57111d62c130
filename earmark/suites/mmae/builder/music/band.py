"""Playing a score, with every instrument about equally loud."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from earmark.audio.edits import Layer, Mix, excerpt
from earmark.audio.notes import SYNTHESISED, Notes
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.builders.builder import PlanContext
from earmark.builders.scenes.scene import Element, Scene
from earmark.builders.scenes.stems import RawSound, make_stems, softened
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.music.scores import Score

_INSTRUMENT_LUFS = -28
#: The last notes ring on for this long.
_TAIL_S = 0.4


@dataclass(frozen=True)
class Player:
    rate_hz: int
    soundfont_digest: str | None
    context: PlanContext

    @property
    def programs(self) -> Collection[int]:
        return range(128) if self.soundfont_digest else SYNTHESISED

    def played(self, score: Score) -> Recipe:
        frames = to_frames(score.bars * score.bar_s + _TAIL_S, self.rate_hz)

        def at(beats: float) -> int:
            return to_frames(beats * 60 / score.bpm, self.rate_hz)

        voices = (
            Notes(
                rate_hz=self.rate_hz,
                frames=frames,
                program=program,
                soundfont_digest=self.soundfont_digest,
                notes=[
                    (at(note.beat), max(1, at(note.beats)), note.pitch, note.velocity)
                    for note in score.notes
                    if note.program == program
                ],
            )
            for program in dict.fromkeys(note.program for note in score.notes)
        )
        return softened(Mix(layers=[Layer(of=voice) for voice in voices]))


class Band:
    """The instruments of one score. Each keeps its gain, whatever it is later given to play."""

    def __init__(self, score: Score, player: Player, source: str | None) -> None:
        self.score, self.player, self._source = score, player, source
        scene = Scene(
            tuple(map(self.seated, map(score.part, score.instruments))), self._length_s(score)
        )
        self._seats = scene.turned_down(scene.excess_db)
        if not all(map(scene.is_audible, scene.elements)):
            raise Unfit("a passage in which every instrument is audible")

    def seated(self, part: Score, loudness_lufs: float = _INSTRUMENT_LUFS) -> Element:
        [instrument] = part.instruments
        sound = RawSound(instrument, self.player.played(part), self._source)
        # Silence says nothing against the file, so it is not reported as its fault.
        if not (stems := make_stems([sound], replace(self.player.context, left_out=[]))):
            raise Unfit("instruments that the SoundFont can play")
        return Element(instrument, stems[sound], loudness_lufs, is_background=True)

    def scene(self, score: Score) -> Scene:
        """One element for each instrument."""
        elements = (
            replace(seat, stem=replace(seat.stem, recipe=self.player.played(part)))
            for seat in self._seats.elements
            if (part := score.part(seat.key)).notes
        )
        return Scene(tuple(elements), self._length_s(score))

    def cut_on_bars(self, bars: int) -> list[ClipPlan]:
        """The music, cut on the bar lines."""
        whole = self.scene(self.score).clip()
        frames = to_frames(bars * self.score.bar_s, self.player.rate_hz)
        return [
            whole.replace(recipe=softened(excerpt(whole.recipe, number * frames, frames)))
            for number in range(self.score.bars // bars)
        ]

    def _length_s(self, score: Score) -> float:
        return score.bars * score.bar_s + _TAIL_S
