"""Joining a corpus's recordings into long clips, and keeping those clips across rebuilds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, JsonValue, PositiveFloat, model_validator

from earmark.audio.edits import Join, converted
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Encoding, to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Event, Tag, item_id
from earmark.benchmark.planned import PlannedItem
from earmark.builders.audiomarathon.packing import pack
from earmark.builders.builder import PlanContext, Task
from earmark.builders.pieces import Piece, usable_pieces
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import ManifestPath
from earmark.corpora.corpus import TEXT, CorpusName, read_corpus

Pool = tuple[str, ...]

# Changing one of these asks for other clips, so it releases the pinned ones.
_SETTINGS_THAT_SHAPE_CLIPS = {"min_s", "max_s", "order", "join_across_groups"}


@dataclass(frozen=True)
class JoinedClip:
    id: str
    pieces: Sequence[Piece]
    #: The item that this clip was in the last build, if it was one.
    pinned: PlannedItem | None = None


class JoiningTask(Task):
    """The settings and steps that all joined tasks share."""

    corpus: CorpusName
    path: ManifestPath
    question: str
    min_s: PositiveFloat = 90
    max_s: PositiveFloat = 300
    order: Literal["name", "random"] = "random"
    join_across_groups: bool = False
    rate_hz: int = Field(16000, ge=1000, le=384000)
    channels: int = Field(1, ge=1, le=8)
    encoding: Encoding = "pcm16"

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(f"min_s ({self.min_s:g}) is above max_s ({self.max_s:g}); lower it")
        return self

    def join(self, annotation: str, context: PlanContext) -> list[JoinedClip]:
        """Every clip of the task. No recording is used twice."""
        recordings = read_corpus(self.corpus, self.path, annotation)
        usable = usable_pieces(recordings, annotation, context)
        pieces = {piece.key: piece for piece in self._fitted(usable, annotation, context)}
        clips = list(self._take_pinned(pieces, annotation, context))
        pools: dict[Pool, list[Piece]] = defaultdict(list)
        for piece in pieces.values():
            pools[self._pool_of(piece, annotation)].append(piece)
        for pool in pools.values():
            clips += self._pack(pool, context)
        if usable and not clips:
            context.leave_out("the whole task", self._why_no_clips(usable), "undone")
        return sorted(clips, key=lambda clip: clip.id)

    def item(self, clip: JoinedClip, context: PlanContext, answer: str) -> PlannedItem:
        parts = [self._part(piece) for piece in clip.pieces]
        sources = tuple(piece.recording.name for piece in clip.pieces)
        groups = {piece.recording.group for piece in clip.pieces}
        keys: list[JsonValue] = [piece.key for piece in clip.pieces]
        return PlannedItem(
            id=clip.id,
            task=context.task,
            question=self.question,
            answer=answer,
            audio=(ClipPlan(recipe=Join(parts=parts), encoding=self.encoding, sources=sources),),
            tags=_shared_tags(clip.pieces),
            group=(groups.pop() if len(groups) == 1 else None) or clip.id,
            timeline=tuple(_timeline(clip.pieces, parts)),
            assignment={"rule": self._rule, "pieces": keys},
        )

    @property
    def _rule(self) -> str:
        return digest_of(self.model_dump(include=_SETTINGS_THAT_SHAPE_CLIPS))[:16]

    @property
    def _limits_frames(self) -> tuple[int, int]:
        return to_frames(self.min_s, self.rate_hz) or 1, to_frames(self.max_s, self.rate_hz)

    def _part(self, piece: Piece) -> Recipe:
        return converted(piece.span, self.rate_hz, self.channels)

    def _frames(self, piece: Piece) -> int:
        return self._part(piece).shape.frames

    def _pool_of(self, piece: Piece, annotation: str) -> Pool:
        """Pieces may share a clip only if they share this."""
        recording = piece.recording
        label = () if annotation == TEXT else (recording.label or "",)
        if self.join_across_groups:
            return label
        return (*label, recording.group or "", recording.sequence or "")

    def _fitted(
        self, pieces: list[Piece], annotation: str, context: PlanContext
    ) -> Iterator[Piece]:
        """The pieces, with any that is longer than a clip cut down or left out."""
        excerpts = 0
        for piece in pieces:
            span = piece.span
            if self._frames(piece) <= self._limits_frames[1]:
                yield piece
            elif annotation == TEXT:
                reason = f"it lasts over {self.max_s:g} s, and a cut would spoil its transcript"
                context.leave_out(piece.key, reason, "unused")
            else:
                frames = int(self.max_s * span.rate_hz)
                start_frame = context.random("excerpt", piece.key).randint(0, span.frames - frames)
                excerpts += 1
                yield Piece(piece.recording, span.cut(start_frame, frames))
        if excerpts:
            context.note(f"{counted(excerpts, 'recording')} cut to an excerpt of {self.max_s:g} s")

    def _take_pinned(
        self, pieces: dict[str, Piece], annotation: str, context: PlanContext
    ) -> Iterator[JoinedClip]:
        """Last build's clips that still obey the rules. Their pieces are taken out of `pieces`."""
        shortest, longest = self._limits_frames
        for item in context.pinned:
            match item.assignment:
                case {"rule": self._rule, "pieces": list(keys)}:
                    kept = [pieces[key] for key in map(str, keys) if key in pieces]
                case _:
                    continue
            pools = {self._pool_of(piece, annotation) for piece in kept}
            if len(pools) == 1 and shortest <= sum(map(self._frames, kept)) <= longest:
                for piece in kept:
                    del pieces[piece.key]
                yield JoinedClip(item_id(context.task, kept[0].key), kept, pinned=item)

    def _pack(self, pool: list[Piece], context: PlanContext) -> Iterator[JoinedClip]:
        if self.order == "random":
            pool = sorted(pool, key=lambda piece: context.rank("order", piece.key))
        runs, left_over = pack(
            [self._frames(piece) for piece in pool],
            *self._limits_frames,
            draw=lambda first: context.random("length", pool[first].key).random(),
        )
        for index in left_over:
            reason = f"too little is left to join it with for a clip of {self.min_s:g} s"
            context.leave_out(pool[index].key, reason, "unused")
        for run in runs:
            yield JoinedClip(item_id(context.task, pool[run[0]].key), [pool[i] for i in run])

    def _why_no_clips(self, pieces: Sequence[Piece]) -> str:
        is_grouped = not self.join_across_groups and any(piece.recording.group for piece in pieces)
        return (
            f"no recordings that may be joined add up to {self.min_s:g}-{self.max_s:g} s. "
            "Add recordings or change min_s and max_s"
            + (", or set join_across_groups: true." if is_grouped else ".")
        )


def _shared_tags(pieces: Sequence[Piece]) -> dict[str, Tag]:
    return {
        name: value
        for name, value in pieces[0].recording.tags.items()
        if all(piece.recording.tags.get(name) == value for piece in pieces)
    }


def _timeline(pieces: Sequence[Piece], parts: Sequence[Recipe]) -> Iterator[Event]:
    start_frame = 0
    for piece, part in zip(pieces, parts, strict=True):
        rate_hz, _, frames = part.shape
        yield Event(
            start_s=start_frame / rate_hz,
            end_s=(start_frame + frames) / rate_hz,
            label=piece.recording.label,
            source=piece.key,
        )
        start_frame += frames
