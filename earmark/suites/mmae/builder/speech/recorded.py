"""Speech items from real recordings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from earmark.audio.loudness import measure_level
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Event
from earmark.benchmark.planned import PlannedItem, group_digest
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.builders.timed_pieces import timed_recordings
from earmark.core.digests import digest_of
from earmark.corpora.corpus import TEXT, load_corpus
from earmark.suites.mmae.builder.made_edits import (
    MadeEdit,
    MadeEdits,
    MadeFrom,
    Unfit,
    filled,
    first_fit,
    in_turn,
    splits_in_turn,
    still_valid,
)
from earmark.suites.mmae.builder.speech.splice_rubrics import SpliceRubrics
from earmark.suites.mmae.builder.speech.splices import REMOVE_SPEAKER, SPLICES, Request
from earmark.suites.mmae.builder.speech.talk_source import TalkSource
from earmark.suites.mmae.builder.speech.talks import Talk, Words
from earmark.suites.mmae.details import SplicedDetails

_ATTEMPTS = 20
_MOST_REMEMBERED = 100
_LOUDEST_BEEP_DBFS = -6


@dataclass
class RecordedSpeech:
    task: MadeEdits
    max_s: float
    context: PlanContext
    #: The words of the items so far, from which wrong options are taken.
    _said: list[Words] = field(default_factory=list)

    def items(self, count: int) -> list[PlannedItem]:
        task, context, pieces = self.task, self.context, self._pieces()
        if not pieces:
            return []
        made = MadeFrom(form=[task.DESIGN, self.max_s, task.rate_hz], style=task.style())
        identities = {piece.key: _identity(piece) for piece in pieces}
        divided = defaultdict(list)
        # Each piece is listed twice to say that several items may use it.
        sides = context.splits.sides([*pieces, *pieces])
        for piece in pieces:
            divided[sides[piece.key]].append(piece)
        sources = {s: TalkSource(p, self.max_s, task.rate_hz, context) for s, p in divided.items()}
        splits = splits_in_turn(sources, count, context)

        def attempt(id_: str, kind: str, source: TalkSource, number: int) -> PlannedItem:
            talk = source.talk(draw := context.random(id_, number), kind == REMOVE_SPEAKER)
            elsewhere = [
                words for words in self._said[-_MOST_REMEMBERED:] if not talk.says_part_of(words)
            ]
            item = self._item(
                id_, kind, Request(talk, draw, task.phrasing(id_, context), elsewhere)
            )
            stems = [identities[piece.key] for piece in talk.pieces]
            return item.replace(assignment=made.replace(stems=stems))

        def make(id_: str, kind: str, number: int) -> PlannedItem:
            return first_fit(_ATTEMPTS, lambda n: attempt(id_, kind, sources[splits[number]], n))

        kinds = [kind for kind in SPLICES if kind != REMOVE_SPEAKER or _has_speakers(pieces)]
        if REMOVE_SPEAKER not in kinds:
            context.note("no item removes a speaker, because no labels or groups tell two apart")
        kept = still_valid(made, set(identities.values()), context)
        return filled(count, kept, in_turn(context.task, kinds), make, context)

    def _pieces(self) -> list[Piece]:
        task = self.task
        assert task.corpus
        assert task.path
        if load_corpus(task.corpus).read_timed:
            return timed_recordings(task.corpus, task.path, task.only, self.context, task)
        return corpus_pieces(task.corpus, task.path, TEXT, task.only, self.context, task)

    def _item(self, id_: str, kind: str, request: Request) -> PlannedItem:
        talk, splice = request.talk, SPLICES[kind](request)
        loudness_lufs, _ = measure_level(talk.recipe, self.context.services.sources.locations)
        if loudness_lufs is None:
            raise Unfit("recordings that are not silent")
        rubrics = SpliceRubrics(splice, request)
        rubrics.write()
        sources = tuple(piece.recording.name for piece in talk.pieces)
        target = splice.target(talk.recipe, min(round(loudness_lufs), _LOUDEST_BEEP_DBFS))
        groups = [piece.recording.group or piece.recording.name for piece in talk.pieces]
        edit = MadeEdit(
            instructions=[splice.instruction],
            inputs=[ClipPlan(recipe=talk.recipe, sources=sources)],
            target=ClipPlan(recipe=target, sources=sources),
            rubrics=rubrics.writer.rubrics,
            details=SplicedDetails(operations=[splice.operation], splices=rubrics.facts),
            modality="speech",
            complexity=splice.complexity,
            group=groups[0],
        )
        self._said += rubrics.parts
        return edit.item(id_, self.context.task).replace(
            timeline=_timeline(talk),
            source_groups=sorted(map(group_digest, set(groups) - {groups[0]})),
        )


def _timeline(talk: Talk) -> tuple[Event, ...]:
    """A speaker's id may be private, so it is replaced by a number."""
    speakers = list(dict.fromkeys(turn.speaker for turn in talk.turns))
    stretches = [(phrase.text, *phrase.times_s) for phrase in talk.phrases] or [
        (f"speaker {speakers.index(speaker) + 1}", a, b) for speaker, a, b in talk.turns
    ]
    return tuple(Event(label=t, start_s=round(a, 3), end_s=round(b, 3)) for t, a, b in stretches)


def _identity(piece: Piece) -> str:
    recording = piece.recording
    marks = [mark[:6] for mark in recording.marks]
    return digest_of([piece.key, piece.span.model_dump(), recording.text, recording.group, marks])


def _has_speakers(pieces: Sequence[Piece]) -> bool:
    recordings = [piece.recording for piece in pieces]
    groups = {recording.group for recording in recordings if not recording.timing} - {None}
    labelled = ({mark.label for mark in each.marks if mark.is_speaker} for each in recordings)
    return len(groups) > 1 or any(len(speakers) > 1 for speakers in labelled)
