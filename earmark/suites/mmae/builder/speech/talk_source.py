"""Cutting talks from a corpus, where its speakers pause."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from earmark.audio.edits import Span, converted
from earmark.audio.samples import to_frames
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece
from earmark.builders.scenes.stems import softened
from earmark.corpora.corpus import Mark
from earmark.corpora.timed.meanings import is_fine_tier, is_word_tier
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.speech.aligning import Word, aligned
from earmark.suites.mmae.builder.speech.talks import PAUSE_S, Talk, Turn

_MARGIN_S = 0.25
_LEAST_WORDS = 4
#: Labels such as `<unk>` and `[noise]` stand for sound that is not a known word.
_NO_WORD = re.compile(r"[<\[{(].*[>\]})]|spn")


class TalkSource:
    """Cuts talks from recordings. It aligns only the transcripts that it needs."""

    def __init__(
        self, pieces: Sequence[Piece], max_s: float, rate_hz: int, context: PlanContext
    ) -> None:
        self._pieces, self._max_s, self._rate_hz, self._context = (
            list(pieces),
            max_s,
            rate_hz,
            context,
        )
        # A recording of a word or two would sound like a slip between two sentences.
        longer = [p for p in pieces if len((p.recording.text or "").split()) >= _LEAST_WORDS]
        self._pieces = longer or self._pieces
        self._uses, self._reported = Counter[str](), set[str]()

    def talk(self, draw: random.Random, has_speakers: bool) -> Talk:
        """An intact excerpt of a timed recording, or else short recordings one after another."""
        if (first := self._next(self._pieces, draw)) is None:
            raise Unfit("recordings whose words can be timed")
        if first.recording.timing:
            return self._excerpt(first, self._max_s, draw)
        talk = self._excerpt(first, self._max_s / (1 + has_speakers), draw)
        while True:
            left_s, last = self._max_s - talk.duration_s, talk.pieces[-1].recording.group
            others = [
                piece
                for piece in self._pieces
                if piece.span.shape.duration_s <= left_s
                and piece.recording.text not in {each.recording.text for each in talk.pieces}
                and (piece.recording.group != last) == has_speakers
            ]
            is_full = left_s < self._max_s / 3 and len(talk.pieces) > has_speakers
            if is_full or (following := self._next(others, draw)) is None:
                return talk
            talk = talk.followed_by(self._excerpt(following, left_s, draw))

    def _next(self, pieces: Sequence[Piece], draw: random.Random) -> Piece | None:
        """One that was used least. Longer ones are likelier, because they hold whole sentences."""
        while usable := [piece for piece in pieces if piece.key not in self._reported]:
            fewest = min(self._uses[piece.key] for piece in usable)
            unused = [piece for piece in usable if self._uses[piece.key] == fewest]
            weights = [min(piece.span.shape.duration_s, self._max_s) ** 2 for piece in unused]
            [piece] = draw.choices(unused, weights)
            self._uses[piece.key] += 1
            if piece.recording.timing or self._aligned(piece.span, piece.recording.text, piece.key):
                return piece
        return None

    def _excerpt(self, piece: Piece, most_s: float, draw: random.Random) -> Talk:
        words, turns, unknown = self._labels(piece, draw)
        length_s = piece.span.shape.duration_s
        blocks = _blocks([each[1:] for each in (*words, *(() if words else turns))] + unknown)
        edges_s = [0.0, *((a[1] + b[0]) / 2 for a, b in pairwise(blocks)), length_s]
        windows = []
        for first, (start_s, _) in enumerate(blocks):
            start_s, end_s = max(edges_s[first], start_s - _MARGIN_S), 0.0
            for last in range(first, len(blocks)):
                reached_s = min(edges_s[last + 1], blocks[last][1] + _MARGIN_S)
                if reached_s - start_s > most_s or any(
                    a < reached_s and start_s < b for a, b in unknown
                ):
                    break
                end_s = reached_s
            windows += [(start_s, end_s)] * (end_s > start_s)
        if not windows:
            raise Unfit("speech with a pause within max_s")
        longest_s = max(end_s - start_s for start_s, end_s in windows)
        start_s, end_s = draw.choice([(a, b) for a, b in windows if b - a >= 0.7 * longest_s])
        span = piece.span
        first, last = (min(to_frames(s, span.rate_hz), span.frames) for s in (start_s, end_s))
        return Talk(
            softened(converted(span.cut(first, last - first), self._rate_hz, 1)),
            [Word(text, a - start_s, b - start_s) for text, a, b in words if start_s <= a < end_s],
            [
                Turn(speaker, max(a, start_s) - start_s, min(b, end_s) - start_s)
                for speaker, a, b in turns
                if a < end_s and start_s < b
            ],
            [piece],
        )

    def _labels(
        self, piece: Piece, draw: random.Random
    ) -> tuple[list[Word], list[Turn], list[tuple[float, float]]]:
        """The words, the turns, and the stretches in which it is not known what is said."""
        recording, span = piece.recording, piece.span
        if not recording.timing:
            whole = self._aligned(span, recording.text, piece.key)
            turn = Turn(recording.group or "", whole[0].start_s, whole[-1].end_s)
            return whole, [turn], []
        marks = [mark for mark in recording.marks if mark.times_s[1] > mark.times_s[0]]
        turns = [Turn(mark.label, *mark.times_s) for mark in marks if mark.is_speaker]
        unknown = list(recording.timing.unlabelled)
        if timed := [mark for mark in marks if is_word_tier(mark.tier)]:
            unknown += [mark.times_s for mark in timed if _NO_WORD.fullmatch(mark.label)]
            words = [
                Word(m.label, *m.times_s) for m in timed if m.label and m.times_s not in unknown
            ]
            return words, turns, unknown
        said = [mark for mark in marks if mark.text and not is_fine_tier(mark.tier)]
        from_s, words = draw.choice(said).times_s[0] if said else 0, []
        for mark in said:
            is_near = from_s <= mark.times_s[0] < from_s + self._max_s
            words += (found := self._words_of(mark, span) if is_near else [])
            unknown += [] if found else [mark.times_s]
        return words, turns, unknown

    def _words_of(self, subtitle: Mark, span: Span) -> list[Word]:
        first, last = (min(to_frames(s, span.rate_hz), span.frames) for s in subtitle.times_s)
        if last <= first or subtitle.place in self._reported:
            return []
        found = self._aligned(span.cut(first, last - first), subtitle.text, subtitle.place)
        start_s = first / span.rate_hz
        return [Word(text, a + start_s, b + start_s) for text, a, b in found]

    def _aligned(self, span: Span, text: str | None, name: str) -> list[Word]:
        """No words if the text cannot be aligned, which is then reported."""
        if isinstance(found := aligned(span, text or "", self._context), str):
            self._reported.add(name)
            self._context.leave_out(name, found, "unused")
            return []
        return found


def _blocks(stretches: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The stretches, joined wherever there is no pause between them."""
    blocks: list[tuple[float, float]] = []
    for start_s, end_s in sorted(stretches):
        if blocks and start_s - blocks[-1][1] < PAUSE_S:
            blocks[-1] = blocks[-1][0], max(blocks[-1][1], end_s)
        else:
            blocks.append((start_s, end_s))
    return blocks
