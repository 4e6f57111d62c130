"""Joining a corpus's recordings into long clips, and keeping those clips across rebuilds."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from pydantic import JsonValue, NonNegativeFloat, model_validator

from earmark.audio.edits import Span, converted
from earmark.benchmark.item import Tag, item_id
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.selection import in_turns
from earmark.builders.builder import PlanContext
from earmark.builders.class_balance import Balance, largest_class
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.corpora.corpus import load_corpus
from earmark.suites.audiomarathon.builder.assignments import Joined
from earmark.suites.audiomarathon.builder.concatenation import Splice, groups_in, prepared_parts
from earmark.suites.audiomarathon.builder.packing import pack, pack_greedily
from earmark.suites.audiomarathon.builder.settings import CorpusTask, Extent
from earmark.suites.audiomarathon.details import JoinedDetails

Pool = tuple[str, ...]
#: A file's digest, and the first frame and the number of frames that are taken from it.
_Stretch = tuple[str, int, int]

# If one of these settings changes, the clips of the last build are not kept.
_SETTINGS_THAT_SHAPE_CLIPS = {
    "min_s",
    "max_s",
    "order",
    "packing",
    "join_across_groups",
    "join_across_sequences",
}


@dataclass(frozen=True)
class JoinedClip:
    id: str
    pieces: Sequence[Piece]
    #: The item that this clip was in the last build, if it was one.
    previous: PlannedItem | None = None

    @property
    def group(self) -> str:
        groups = {piece.recording.group for piece in self.pieces}
        return (groups.pop() if len(groups) == 1 else None) or self.id

    def leave_out(self, reason: str, context: PlanContext) -> None:
        for piece in self.pieces:
            context.leave_out(piece.key, reason, "unused")


class JoiningTask(Extent, CorpusTask):
    """The settings and steps that all joined tasks share."""

    #: What the corpus loader is asked for: transcripts, or a kind of label.
    ANNOTATION: ClassVar[str]
    #: Whether all pieces of a clip have one label. That label then also holds for any excerpt.
    HAS_CLASSES: ClassVar[bool] = False

    #: The order of the pieces. If it is not set, it is `name` for a corpus whose file names are in
    #: time order, and otherwise `random`.
    order: Literal["name", "random"] | None = None
    #: `drawn` varies the clips' lengths and wastes little audio. `greedy` fills each clip up to
    #: `max_s`.
    packing: Literal["drawn", "greedy"] = "drawn"
    #: Allows several speakers or locations in a clip. They are then all from one split.
    join_across_groups: bool = False
    #: Allows several chapters or devices of one group in a clip.
    join_across_sequences: bool = False
    #: Silence between pieces. It counts towards the clip's length.
    gap_s: NonNegativeFloat = 0
    #: Overlap between pieces, instead of a gap.
    crossfade_s: NonNegativeFloat = 0

    @model_validator(mode="after")
    def _one_kind_of_joint(self) -> Self:
        if self.gap_s and self.crossfade_s:
            raise ValueError(
                "pieces cannot have both a gap and a crossfade; remove gap_s or crossfade_s"
            )
        if max(self.gap_s, 2 * self.crossfade_s) >= self.min_s:
            raise ValueError(f"the gap or crossfade is too long for clips of {self.min_s:g} s")
        return self

    def join(self, context: PlanContext) -> list[JoinedClip]:
        """Every clip that the corpus yields. No recording is used twice."""
        usable = corpus_pieces(self.corpus, self.path, self.ANNOTATION, self.only, context)
        pieces = {piece.key: piece for piece in self._fitted(usable, context)}
        clips = list(self._take_previous(pieces, context))
        pools: dict[Pool, list[Piece]] = defaultdict(list)
        # A clip of one group simply follows that group. Any other could tie two splits together.
        mixed = [p for p in pieces.values() if self.join_across_groups or not p.recording.group]
        sides = context.splits.sides(mixed)
        for piece in pieces.values():
            pools[*self._pool_of(piece), sides.get(piece.key, "")].append(piece)
        for pool in pools.values():
            clips += self._pack(pool, context)
        if usable and not clips:
            context.give_up(self._why_no_clips(usable))
        return clips

    def select(
        self, clips: Sequence[JoinedClip], context: PlanContext, balance: Balance = "none"
    ) -> list[JoinedClip]:
        """Choose up to `count` clips, alternating between classes, and within a class between
        groups.
        """
        ranked = sorted(clips, key=lambda clip: context.rank("selection", clip.id))
        ranked = in_turns(ranked, lambda clip: (self.class_of(clip), clip.group))
        ranked.sort(key=lambda clip: clip.previous is None)
        most = largest_class(Counter(map(self.class_of, clips)).values(), balance)
        taken: Counter[str] = Counter()
        chosen: list[JoinedClip] = []
        for clip in in_turns(ranked, self.class_of):
            if len(chosen) == self.count:
                clip.leave_out(f"the task already has its count of {self.count:,} items", context)
            elif taken[label := self.class_of(clip)] == most:
                clip.leave_out(f"'{label}' has its share of {counted(most, 'clip')}", context)
            else:
                taken[label] += 1
                chosen.append(clip)
        if len(chosen) < len(clips) and len(chosen) != self.count:
            context.note(
                f"{counted(len(clips) - len(chosen), 'clip')} left out to balance the classes; "
                "`balance: none` keeps them"
            )
        if self.count and 0 < len(chosen) < self.count:
            context.note(f"the corpus yields {len(chosen):,} of the {self.count:,} items asked for")
        return sorted(chosen, key=lambda clip: clip.id)

    def items(
        self, clips: Sequence[JoinedClip], question: str, context: PlanContext
    ) -> Iterator[tuple[JoinedClip, PlannedItem]]:
        """Yield each clip with its item. The caller adds the answer."""
        spans = (piece.span for clip in clips for piece in clip.pieces)
        prepared = prepared_parts(spans, self, context)
        for clip in clips:
            splice = Splice(clip.pieces, prepared, self._joint_frames)
            sources: list[JsonValue] = [piece.key for piece in clip.pieces]
            marks = splice.marks()
            item = PlannedItem(
                id=clip.id,
                task=context.task,
                question=question,
                audio=(splice.clip(self),),
                tags=_shared_tags(clip.pieces),
                group=clip.group,
                source_groups=groups_in(clip.pieces, besides=clip.group),
                timeline=splice.timeline(),
                details=JoinedDetails(marks=marks) if marks else None,
                assignment=Joined(rule=self._settings_digest, pieces=sources),
            )
            yield clip, item

    def class_of(self, clip: JoinedClip) -> str:
        return self._pool_of(clip.pieces[0])[0]

    @property
    def _settings_digest(self) -> str:
        return digest_of(self.model_dump(include=_SETTINGS_THAT_SHAPE_CLIPS))[:16]

    @property
    def _joint_frames(self) -> int:
        return self.frames_in(self.gap_s) - self.frames_in(self.crossfade_s)

    @property
    def _limits(self) -> tuple[int, int]:
        """The least and greatest sum of strides.

        Such a sum counts one joint more than the clip has.
        """
        joint = self._joint_frames
        return (self.frames_in(self.min_s) or 1) + joint, self.frames_in(self.max_s) + joint

    def _stride(self, span: Span) -> int:
        """The number of frames from the start of a piece to the start of the next one."""
        return converted(span, self.rate_hz, self.channels).shape.frames + self._joint_frames

    def _pool_of(self, piece: Piece) -> Pool:
        """Two pieces may be joined in one clip only if this value is the same for both."""
        recording = piece.recording
        label = (recording.label or "") if self.HAS_CLASSES else ""
        if self.join_across_groups:
            return (label,)
        sequence = None if self.join_across_sequences else recording.sequence
        return label, recording.group or "", sequence or ""

    def _fitted(self, pieces: list[Piece], context: PlanContext) -> Iterator[Piece]:
        """Yield the pieces. One that is longer than a clip is shortened or left out."""
        excerpts = 0
        for piece in pieces:
            span, stride = piece.span, self._stride(piece.span)
            if stride < self.frames_in(self.crossfade_s):
                context.leave_out(piece.key, "it is shorter than its two crossfades", "unused")
            elif stride <= self._limits[1]:
                yield piece
            elif not self.HAS_CLASSES or piece.recording.marks:
                reason = (
                    f"it lasts over {self.max_s:g} s, and a cut would make its annotation wrong"
                )
                context.leave_out(piece.key, reason, "unused")
            else:
                frames = int(self.max_s * span.rate_hz)
                start_frame = context.random("excerpt", piece.key).randint(0, span.frames - frames)
                excerpts += 1
                yield Piece(piece.recording, span.cut(start_frame, frames))
        if excerpts:
            context.note(f"{counted(excerpts, 'recording')} cut to an excerpt of {self.max_s:g} s")

    def _take_previous(
        self, pieces: dict[str, Piece], context: PlanContext
    ) -> Iterator[JoinedClip]:
        """Yield the last build's clips that are still valid, and remove them from `pieces`."""
        (shortest, longest), rule = self._limits, self._settings_digest
        previous = [
            (item, list(joined.pieces))
            for item in context.pinned
            if (joined := Joined.of(item)).rule == rule
        ]
        taken = {name for _, names in previous for name in names}
        new_names = {_stretch(piece.span): key for key, piece in pieces.items() if key not in taken}
        for item, names in previous:
            for keys in (_renamed(names, item, pieces, new_names), names):
                kept = [pieces[key] for key in keys if key in pieces]
                length = sum(self._stride(piece.span) for piece in kept)
                if len(set(map(self._pool_of, kept))) == 1 and shortest <= length <= longest:
                    for piece in kept:
                        del pieces[piece.key]
                    yield JoinedClip(item_id(context.task, kept[0].key), kept, previous=item)
                    break

    def _pack(self, pool: list[Piece], context: PlanContext) -> Iterator[JoinedClip]:
        if self.order == "random" or not (self.order or load_corpus(self.corpus).is_chronological):
            pool = sorted(pool, key=lambda piece: context.rank("order", piece.key))
        strides = [self._stride(piece.span) for piece in pool]
        if self.packing == "greedy":
            runs, left_over = pack_greedily(strides, *self._limits)
        else:
            runs, left_over = pack(
                strides,
                *self._limits,
                draw=lambda first: context.random("length", pool[first].key).random(),
            )
        for index in left_over:
            reason = f"too few recordings remain to join it into a clip of {self.min_s:g} s"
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


def _stretch(span: Span) -> _Stretch:
    return span.digest, span.start_frame, span.frames


def _renamed(
    names: list[str], item: PlannedItem, present: Container[str], new_names: Mapping[_Stretch, str]
) -> list[str]:
    """A renamed recording stays in its clip, so that what was decided about the clip holds."""
    if all(name in present for name in names):
        return names
    spans = dict.fromkeys(map(_stretch, item.audio[0].recipe.find(Span)))
    if len(spans) != len(names):
        return names
    pairs = zip(names, spans, strict=True)
    return [name if name in present else new_names.get(span, name) for name, span in pairs]


def _shared_tags(pieces: Sequence[Piece]) -> dict[str, Tag]:
    return {
        name: value
        for name, value in pieces[0].recording.tags.items()
        if all(piece.recording.tags.get(name) == value for piece in pieces)
    }
