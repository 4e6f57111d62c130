"""Spatial items from composed scenes: a few sounds from different directions, over a background."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.degradations import PinkNoise
from earmark.audio.edits import converted
from earmark.audio.geometry import Position
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.scenes.composer import Composer, Entry
from earmark.builders.scenes.naming import label_name
from earmark.builders.scenes.places import Direction
from earmark.builders.scenes.scene import Scene
from earmark.builders.scenes.stems import RawSound, Stem, continuous, make_stems
from earmark.core.errors import InputError
from earmark.language.wording import Wording
from earmark.suites.starbench.builder.perception.binaural_setup import (
    RATE_HZ,
    BinauralSetup,
    DrySource,
    Spot,
    recordings_in,
)
from earmark.suites.starbench.builder.spatial import direction_questions
from earmark.suites.starbench.builder.spatial.direction_questions import DirectionQuestion, Track
from earmark.suites.starbench.details import ASKED_SOUND, SceneDetails, stored_positions
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES, SpatialKind

#: Where a sound starts and ends.
_Path = tuple[Position, Position]

_ORDINALS = ("first", "second", "third")
_AZIMUTHS_DEG = (270, 285, 300, 315, 330, 0, 30, 45, 60, 75, 90)
_DISTANCES_M = (1, 1.5, 2)
_MEAN_PASSING_M = 1.6
_MOST_DRAWS = 2000
#: The loudness of every event at the ears, before the manifest's `gain_db`.
_EVENT_LUFS = -20
#: A scene is this much longer than its sounds together. It ends with a moment of background.
_SPARE_S, _ENDING_S = 2.0, 0.4
_NOISES = 3
#: A movement can be followed only if every fifth of the sound has this share of its usual power.
_LEAST_SUSTAINED_SHARE = 0.1
_SHARE_NAMED_BY_LABEL = 0.7


@dataclass
class SimulatedScenes:
    setup: BinauralSetup
    margin_deg: float
    snr_grades: Sequence[float]
    overlap_grades: Sequence[int]
    background: Path | None
    wording: Wording
    context: PlanContext

    def items(self, count: int) -> Iterator[PlannedItem]:
        """Alternate between the three kinds of question, and between each kind's three answers."""
        sounds = {
            RawSound(s.name, s.recipe, next(iter(s.files), None)): s for s in self.setup.sources
        }
        stems = {sounds[sound]: stem for sound, stem in make_stems(sounds, self.context).items()}
        if len({source.name for source in stems}) < 2:
            raise InputError(
                "spatial: a scene needs two sounds. Add one to the folder of `sources`."
            )
        kinds, backgrounds = list(SPATIAL_CATEGORIES), self._backgrounds()
        for index in range(count):
            number, kind = index // len(kinds), kinds[index % len(kinds)]
            answer_indexes = self.context.random("keys", kind, number // 3).sample(range(3), 3)
            id_ = f"spatial_{kind}_simulated_{number:03d}"
            yield self._item(id_, kind, answer_indexes[number % 3], stems, backgrounds)

    @property
    def _duration_s(self) -> float:
        return len(_ORDINALS) * self.setup.source_s + _SPARE_S

    def _backgrounds(self) -> list[Stem]:
        """Without recordings, noise that differs between the ears and so has no direction."""
        if self.background is None:
            frames = to_frames(self._duration_s, RATE_HZ)
            noises = (
                PinkNoise(rate_hz=RATE_HZ, frames=frames, channels=2, rms_dbfs=-30, seed=seed)
                for seed in range(_NOISES)
            )
            return list(make_stems([RawSound("noise", n) for n in noises], self.context).values())
        sounds = [
            RawSound(
                piece.recording.label or "background",
                converted(opening, RATE_HZ, 2),
                piece.recording.name,
            )
            for piece, opening in recordings_in(self.background, self.context)
        ]
        if not (stems := make_stems(sounds, self.context, self._duration_s)):
            raise InputError(f"All recordings in {self.background} are silent. Replace them.")
        return [continuous([stem], self._duration_s) for stem in stems.values()]

    def _item(
        self,
        id_: str,
        kind: SpatialKind,
        answer_index: int,
        stems: dict[DrySource, Stem],
        backgrounds: Sequence[Stem],
    ) -> PlannedItem:
        draw = self.context.random("scene", id_)
        by_name = {source.name: source for source in draw.sample(list(stems), len(stems))}
        sources = list(by_name.values())[: len(_ORDINALS)]
        # The room is drawn first and kept if at all possible. Otherwise, answers that need more
        # space would be in larger rooms, which sound different.
        for spot in draw.sample(self.setup.spots, len(self.setup.spots)):
            if found := self._paths(kind, answer_index, len(sources), spot, draw):
                break
        else:
            raise InputError(
                f"spatial: no {kind} scene fits the rooms and the head with a margin of "
                f"{self.margin_deg:g}°. Lower margin_deg, or change the `binaural` settings."
            )
        question, paths = found
        asked = [track.name for track in question.tracks]
        heard = [stems[source] for source in sources]
        scene = self._scene(kind, heard, paths, asked, spot, draw.choice(backgrounds), draw)
        words = self.context.random("wording", id_)
        is_by_label = words.random() < _SHARE_NAMED_BY_LABEL
        names = [self._name(scene, key, sources[int(key)], is_by_label) for key in asked]
        dry = {
            f"{ASKED_SOUND}{number}": ClipPlan(
                recipe=scene[key].stem.at(_EVENT_LUFS - 10), sources=scene[key].stem.sources
            )
            for number, key in enumerate(asked, 1)
        }
        item = question.item(
            id_,
            scene.clip(),
            "simulated",
            names,
            self.wording,
            words,
            references=dry,
            timeline=scene.timeline(),
            details=SceneDetails(
                paths=[stored_positions(paths[int(event.key)]) for event in scene.events],
                asks=" ".join(filter(None, [kind, question.side])),
            ),
        )
        return item.replace(tags=item.tags | scene.difficulty([scene[key] for key in asked]))

    def _paths(
        self, kind: SpatialKind, answer_index: int, count: int, spot: Spot, draw: random.Random
    ) -> tuple[DirectionQuestion, list[_Path]] | None:
        """Draw paths until the question has the wanted answer. A track's name is its number."""
        for _ in range(_MOST_DRAWS):
            paths = [_path(draw, may_move=kind == "trajectory") for _ in range(count)]
            places = [place for path in paths for place in path]
            tracks = [Track(str(number), path) for number, path in enumerate(paths)]
            question = _question(kind, tracks, self.margin_deg, draw)
            if (
                question
                and question.answer_index == answer_index
                and (kind == "trajectory" or spot.fits(places))
                and all(map(self.setup.is_measured, places))
            ):
                return question, paths
        return None

    def _scene(
        self,
        kind: SpatialKind,
        stems: Sequence[Stem],
        paths: Sequence[_Path],
        asked: Sequence[str],
        spot: Spot,
        background: Stem,
        draw: random.Random,
    ) -> Scene:
        snr_db, overlap_percent = draw.choice(self.snr_grades), draw.choice(self.overlap_grades)
        entries, head = [], self.setup.head_digest
        for number, (stem, (start, end)) in enumerate(zip(stems, paths, strict=True)):
            # Still sounds among moving ones get no room either, or the echo would tell the answer.
            if kind == "trajectory":
                stem, place = self._sustained(stem), Direction(start, end, head_digest=head)
            else:
                place = Direction(start, room=(spot.room, spot.listener_m), head_digest=head)
            starts_s = (Composer.lead_in_s, self._duration_s - _ENDING_S - stem.duration_s)
            wanted = overlap_percent if str(number) == asked[0] else None
            entries.append(Entry(str(number), stem, snr_db, starts_s, place, wanted))
        composer = Composer(background_lufs=_EVENT_LUFS + self.setup.gain_db() - snr_db)
        if (scene := composer.compose(background, entries, draw)) is None:
            raise InputError(
                "spatial: the sounds cannot all be made audible in one scene. Raise snr_db or "
                "binaural.source_s, or use a steadier `background`."
            )
        return scene

    def _sustained(self, stem: Stem) -> Stem:
        """A sound that is short or dies away is repeated, so that its movement can be followed."""
        source_s, powers = self.setup.source_s, stem.powers
        fifths = [powers[len(powers) * n // 5 :][: max(1, len(powers) // 5)] for n in range(5)]
        if (
            stem.duration_s >= source_s / 2
            and min(f.mean() for f in fifths) >= _LEAST_SUSTAINED_SHARE
        ):
            return stem
        attack = RawSound(stem.label, stem.recipe, next(iter(stem.sources), None))
        return continuous([make_stems([attack], self.context, source_s / 5)[attack]], source_s)

    def _name(self, scene: Scene, key: str, source: DrySource, is_by_label: bool) -> str:
        if is_by_label and (source.has_label or self.wording.has_name(source.name)):
            label = label_name(source.name, self.wording, is_synthesised=not source.files)
            return self.wording.say("sound", label=label)
        ordinal = _ORDINALS[[event.key for event in scene.events].index(key)]
        return self.wording.say("nth_sound", ordinal=self.wording.say(ordinal))


def _path(draw: random.Random, may_move: bool) -> _Path:
    distance_m = _MEAN_PASSING_M if may_move else draw.choice(_DISTANCES_M)
    start = Position(draw.choice(_AZIMUTHS_DEG), 0, distance_m)
    if not may_move or draw.random() < 1 / 3:
        return start, start
    # Far enough out that the straight line between the ends stays 1 m from the head.
    first, last = draw.sample([draw.choice((300, 315, 330)), draw.choice((30, 45, 60))], 2)
    return Position(first, 0, 2), Position(last, 0, 2)


def _question(
    kind: SpatialKind, tracks: list[Track], margin_deg: float, draw: random.Random
) -> DirectionQuestion | None:
    if kind == "relation":
        first, second = draw.sample(tracks, 2)
        return direction_questions.relation(
            first, second, draw.choice(("left", "right")), margin_deg
        )
    ask = (
        direction_questions.localisation
        if kind == "localisation"
        else direction_questions.trajectory
    )
    return ask(draw.choice(tracks), margin_deg)
