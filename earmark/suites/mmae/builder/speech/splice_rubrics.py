"""The rubrics of a spliced talk. Each is measured as a fact about stretches of the input."""

import math
from collections.abc import Iterator, Sequence

from earmark.benchmark.rubrics.audio_references import OUTPUT, AudioReference
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, SignalCheck
from earmark.suites.mmae.builder.rubric_forms import WHOLE_OUTPUT, RubricWriter
from earmark.suites.mmae.builder.speech.aligning import Word
from earmark.suites.mmae.builder.speech.splices import (
    CLEAR_CHANGE_S,
    SHORTEST_S,
    Pause,
    Request,
    Splice,
    Stretch,
    content_words,
    is_clear,
    pauses_in,
)
from earmark.suites.mmae.builder.speech.talks import PAUSE_S, Words
from earmark.suites.mmae.details import SpliceFact

_MOST_WORDS_IN_AN_OPTION = 6
#: A pause within this of the right length has it.
_PAUSE_SLACK_S = 0.1


class SpliceRubrics:
    def __init__(self, splice: Splice, request: Request) -> None:
        self._splice, self._request, self._talk = splice, request, request.talk
        self.writer = RubricWriter(request.phrasing)
        self.facts: dict[str, SpliceFact] = {}
        self._edited = [
            *(words.times_s for words in (*splice.gone, *splice.swapped)),
            *((turn.start_s, turn.end_s) for turn in splice.silenced),
        ]
        self.parts = list(self._parts())

    def write(self) -> None:
        self._words()
        self._speakers()
        self._pauses()
        if swapped := self._splice.swapped:
            self._order(FOLLOWING, swapped)
        parts = self.parts
        for part in parts:
            self._kept(part, [other for other in parts if other != part])
        if swapped and len(parts) > 1:
            self._order(CONSISTENCY, sorted(self._request.draw.sample(parts, 2), key=_start))
        if not self._splice.silenced and parts and self._request.draw.random() < 0.5:
            self._voice(CONSISTENCY, parts[0].times_s, True)
        self.writer.quality()

    def _words(self) -> None:
        """For each word or sentence that is gone, one that stays is asked about in the same way."""
        splice, draw, asked = self._splice, self._request.draw, list[Words]()
        for gone in splice.gone:
            self._said(FOLLOWING, gone, False)
            alike = content_words(self._talk) if len(gone) == 1 else self._talk.sentences
            if not (kept := [each for each in alike if self._stays(each) and each not in asked]):
                continue
            self._said(CONSISTENCY, staying := draw.choice(kept), True)
            asked.append(staying)
            if splice.has_beeps:
                self._beep(FOLLOWING, gone, SpliceFact(beep_s=gone.times_s))
                self._beep(CONSISTENCY, staying, SpliceFact(heard_s=[staying.times_s]))

    def _speakers(self) -> None:
        for turn in self._talk.turns if self._splice.silenced else ():
            is_kept = turn not in self._splice.silenced
            self._voice(CONSISTENCY if is_kept else FOLLOWING, turn[1:], is_kept)

    def _pauses(self) -> None:
        changed = self._splice.pauses
        for pause in pauses_in(self._talk, PAUSE_S):
            if not (self._stays(pause.after) and self._stays(pause.before)):
                continue
            growth_s = changed.get(pause, pause.length_s) - pause.length_s
            if abs(growth_s) > CLEAR_CHANGE_S:
                self._pause(pause, 1 if growth_s > 0 else -1, changed[pause])
            elif not growth_s and self._request.draw.random() < (0.5 if changed else 0.05):
                self._pause(pause, 0, pause.length_s)

    def _parts(self) -> Iterator[Words]:
        """All that stays, in parts of a few words."""
        for phrase in self._talk.phrases:
            runs: list[list[Word]] = [[]]
            for word in phrase:
                if self._is_edited((word.start_s, word.end_s)):
                    runs.append([])
                else:
                    runs[-1].append(word)
            for run in filter(None, runs):
                size = math.ceil(len(run) / math.ceil(len(run) / _MOST_WORDS_IN_AN_OPTION))
                parts = (Words(run[n : n + size]) for n in range(0, len(run), size))
                yield from filter(self._stays, parts)

    def _kept(self, part: Words, others: Sequence[Words]) -> None:
        """The wrong options are said at other times. Without a window, they are not said at all."""
        window = self._window(part.times_s) if others else None
        texts = dict.fromkeys(
            map(self._request.quoted, others if window else self._request.elsewhere)
        )
        if not (wrong := self._request.draw.sample(list(texts), min(2, len(texts)))):
            self._said(CONSISTENCY, part, True)
            return
        check, right = self._check(SpliceFact(heard_s=[part.times_s])), self._request.quoted(part)
        self.writer.description(
            CONSISTENCY, "which_words", [right, *wrong], check, output=window or WHOLE_OUTPUT
        )

    def _said(self, category: str, words: Words, is_said: bool) -> None:
        times_s = words.times_s
        check = self._check(
            SpliceFact(heard_s=[times_s]) if is_said else SpliceFact(gone_s=times_s)
        )
        quoted = self._request.quoted(words)
        self.writer.yes_or_no(
            category, "is_said", is_said, check, words=quoted, output=WHOLE_OUTPUT
        )

    def _beep(self, category: str, word: Words, fact: SpliceFact) -> None:
        start_s, end_s = word.times_s
        window = AudioReference(OUTPUT, round(start_s, 2), round(end_s, 2))
        beep = self._request.phrasing.say("beep")
        self.writer.presence(category, beep, window, fact.beep_s is not None, self._check(fact))

    def _voice(self, category: str, times_s: Stretch, is_heard: bool) -> None:
        check = self._check(
            SpliceFact(heard_s=[times_s]) if is_heard else SpliceFact(gone_s=times_s)
        )
        sample = AudioReference("input1", *(round(each, 1) for each in times_s))
        self.writer.yes_or_no(
            category, "is_voice_heard", is_heard, check, input=sample, output=WHOLE_OUTPUT
        )

    def _order(self, category: str, parts: Sequence[Words]) -> None:
        check = self._check(SpliceFact(heard_s=[each.times_s for each in parts]))
        options = [self._request.quoted(each) for each in parts]
        self.writer.description(category, "which_first", options, check, output=WHOLE_OUTPUT)

    def _pause(self, pause: Pause, direction: int, length_s: float) -> None:
        bounds_s = (length_s - _PAUSE_SLACK_S, length_s + _PAUSE_SLACK_S)
        fact = SpliceFact(heard_s=[each.times_s for each in pause], pause_s=bounds_s)
        words = self._request.quoted(pause.after)
        self.writer.comparison("pause", direction, self._check(fact), words=words)

    def _window(self, times_s: Stretch) -> AudioReference | None:
        """Where it is both in the input and in the target: counted from the start or the end."""
        (start_s, end_s), played = times_s, self._splice.played
        first, last = math.floor(start_s * 10) / 10, math.ceil(end_s * 10) / 10
        if self._splice.has_beeps or end_s <= played[0][1] + SHORTEST_S / 10:
            return AudioReference(OUTPUT, first, last)
        if start_s >= played[-1][0] - SHORTEST_S / 10:
            first, last = (round(s - self._talk.duration_s, 1) for s in (start_s, end_s))
            return AudioReference(OUTPUT, first, last if last < 0 else None)
        return None

    def _is_edited(self, times_s: Stretch) -> bool:
        return any(a < times_s[1] - 0.01 and times_s[0] + 0.01 < b for a, b in self._edited)

    def _stays(self, words: Words) -> bool:
        return is_clear(words, self._talk) and not self._is_edited(words.times_s)

    def _check(self, fact: SpliceFact) -> SignalCheck:
        self.facts[name := f"fact{len(self.facts) + 1}"] = fact
        return SignalCheck(stems=(name,))


def _start(words: Words) -> float:
    return words.times_s[0]
