"""Spatial items from STARSS23: its labels give the questions, and its ambisonics the clips."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from earmark.audio.ambisonics import FromAmbisonics
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import item_id
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece
from earmark.core.errors import InputError, counted
from earmark.corpora.starss23 import FRAME_S, Sighting, read_sightings
from earmark.language.wording import Wording
from earmark.suites.starbench.builder.spatial import direction_questions
from earmark.suites.starbench.builder.spatial.direction_questions import DirectionQuestion, Track

_LEAST_FRAMES = 10  # a sound must be heard for a second to be asked about


def labelled_items(
    piece: Piece,
    clip_s: float,
    margin_deg: float,
    head_digest: str | None,
    wording: Wording,
    context: PlanContext,
) -> Iterator[PlannedItem]:
    """For each stretch of the recording, up to one question of each kind."""
    recording, span = piece.recording, piece.span
    try:
        if span.channels != 4:
            raise InputError(f"it has {counted(span.channels, 'channel')}, and ambisonics has 4")
        frame_labels = read_sightings(recording.path)
    except InputError as error:
        context.leave_out(piece.key, " ".join(str(error).split()), "unusable")
        return
    label_frames = round(clip_s / FRAME_S)
    frames = to_frames(label_frames * FRAME_S, span.rate_hz)
    stretches: dict[int, list[Sighting]] = defaultdict(list)
    for frame_label in frame_labels:
        stretches[frame_label.frame // label_frames].append(frame_label)
    for index, start in enumerate(range(0, span.frames, frames)):
        name = f"{piece.key} at {start / span.rate_hz:g} s"
        excerpt = span.cut(start, min(frames, span.frames - start))
        heard_until = (start + excerpt.frames) / span.rate_hz / FRAME_S
        tracks = _tracks([each for each in stretches[index] if each.frame < heard_until])
        questions = list(_questions(tracks, margin_deg, name, context))
        if not questions:
            context.leave_out(name, "no question about it has a clear answer", "unused")
        recipe = FromAmbisonics(of=excerpt, head_digest=head_digest)
        for question in questions:
            anchor = f"{recording.path.stem} {index * label_frames}"
            id_ = item_id(f"spatial_{question.kind}", anchor)
            yield question.item(
                id_,
                ClipPlan(recipe=recipe, sources=(recording.name,)),
                "starss23",
                [wording.say("sound", label=wording.name(t.name)) for t in question.tracks],
                wording,
                context.random("wording", id_),
                group=recording.group or recording.name,
            )


def _tracks(frame_labels: Sequence[Sighting]) -> list[Track]:
    """Find the sounds that last long enough and are the only source of their class."""
    by_sound: dict[str, list[Sighting]] = defaultdict(list)
    for frame_label in sorted(frame_labels, key=lambda each: each.frame):
        by_sound[frame_label.sound].append(frame_label)
    return [
        Track(sound, [each.position for each in seen])
        for sound, seen in by_sound.items()
        if len({each.source for each in seen}) == 1
        and len({each.frame for each in seen}) == len(seen) >= _LEAST_FRAMES
    ]


def _questions(
    tracks: Sequence[Track], margin_deg: float, name: str, context: PlanContext
) -> Iterator[DirectionQuestion]:
    side = context.random("side", name).choice(("left", "right"))
    pairs = itertools.combinations(tracks, 2)
    for possible in (
        [direction_questions.localisation(track, margin_deg) for track in tracks],
        [direction_questions.relation(first, second, side, margin_deg) for first, second in pairs],
        [direction_questions.trajectory(track, margin_deg) for track in tracks],
    ):
        if clear := [question for question in possible if question]:
            # Most sounds do not move, so a question about a moving one is preferred.
            yield min(
                clear,
                key=lambda q: (
                    q.is_about_a_still_sound,
                    context.rank(name, *(t.name for t in q.tracks)),
                ),
            )
