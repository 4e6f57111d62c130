"""What is said in a spoken item and by which voice, and the rubrics that follow from that."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earmark.benchmark.rubrics.audio_references import AudioReference
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, RubricQuestion, SignalCheck
from earmark.models.speech.synthesiser import SpeechRequest
from earmark.suites.mmae.builder.made_edits import first_fit
from earmark.suites.mmae.builder.phrasing import Phrasing
from earmark.suites.mmae.builder.rubric_forms import WHOLE_INPUT, WHOLE_OUTPUT, RubricWriter
from earmark.suites.mmae.builder.speech.sentences import (
    WORD_EDITS,
    Frame,
    Sentence,
    WordEdit,
    WordEditor,
)
from earmark.suites.mmae.details import FOREGROUND_CHANGE, SpeechDetails, SpeechFact

CHANGE_VOICE = "change-voice"

_ATTEMPTS = 20
_MOST_WORDS_IN_AN_OPTION = 3


@dataclass(frozen=True)
class SpeechScript:
    instructions: Sequence[str]
    complexity: str
    inputs: Sequence[SpeechRequest]
    target: SpeechRequest
    rubrics: Sequence[RubricQuestion]
    details: SpeechDetails
    frame: Frame

    @property
    def requests(self) -> list[SpeechRequest]:
        return [*self.inputs, self.target]


def write_script(
    kind: str,
    frames: Sequence[Frame],
    voices: Sequence[str],
    draw: random.Random,
    phrasing: Phrasing,
) -> SpeechScript:
    """The first voice speaks. A change of voice turns it into the second."""

    def sentence() -> Sentence:
        return Sentence.drawn(draw.choice(frames), draw)

    if kind == CHANGE_VOICE:
        complexity, said = "multi-audio", sentence()
        edit = WordEdit(said, said, [phrasing.sentence("change_voice")], [FOREGROUND_CHANGE])
        examples = [SpeechRequest(voices[1], sentence().text)]
    else:
        (complexity, write), examples = WORD_EDITS[kind], []
        edit = first_fit(_ATTEMPTS, lambda _: write(WordEditor(draw, phrasing), sentence()))
    inputs = [SpeechRequest(voices[0], edit.before.text), *examples]
    target = SpeechRequest(inputs[-1].voice, edit.after.text)
    claims = _Claims(edit, phrasing)
    claims.changed_words()
    claims.other_words([sentence() for _ in range(_ATTEMPTS)], draw)
    claims.voice(has_changed=bool(examples))
    claims.writer.quality()
    details = SpeechDetails(
        operations=edit.operations,
        input_texts=[request.text for request in inputs],
        target_text=target.text,
        facts=claims.facts,
    )
    return SpeechScript(
        edit.instructions,
        complexity,
        inputs,
        target,
        claims.writer.rubrics,
        details,
        edit.before.frame,
    )


class _Claims:
    """Writes rubrics, each with the fact that makes its right option true."""

    def __init__(self, edit: WordEdit, phrasing: Phrasing) -> None:
        self._edit, self._phrasing = edit, phrasing
        self.writer = RubricWriter(phrasing)
        self.facts: dict[str, SpeechFact] = {}

    def changed_words(self) -> None:
        before, after = self._edit.before, self._edit.after
        for slot in self._edit.changed_slots:
            if old := before.words[slot]:
                self._said(FOLLOWING, old, False, SpeechFact(omits=old))
            if new := after.words[slot]:
                # An inserted word is asked about with its neighbour, which fixes its place.
                words = new if old else f"{new} {next(filter(None, after.words[slot + 1 :]))}"
                self._said(FOLLOWING, words, True, SpeechFact(says=words))

    def other_words(self, others: Sequence[Sentence], draw: random.Random) -> None:
        """All that stays is asked about in parts, among parts of other sentences."""
        before, after, changed = self._edit.before, self._edit.after, self._edit.changed_slots
        absent = [p for s in others for p in _parts(s, ()) if not (before.has(p) or after.has(p))]
        for part in dict.fromkeys(_parts(before, changed)):
            alike = sorted({each for each in absent if each.count(" ") == part.count(" ")})
            if wrong := draw.sample(alike, min(2, len(alike))):
                options = [self._phrasing.say("quoted", text=each) for each in (part, *wrong)]
                check = self._check(SpeechFact(says=part))
                self.writer.description(
                    CONSISTENCY, "which_words", options, check, output=WHOLE_OUTPUT
                )
            else:
                self._said(CONSISTENCY, part, True, SpeechFact(says=part))

    def voice(self, has_changed: bool) -> None:
        check = self._check(SpeechFact(voice_of_input=int(has_changed)))
        asked = [(WHOLE_INPUT, not has_changed), *[(AudioReference("input2"), True)] * has_changed]
        for sample, is_heard in asked:
            category = FOLLOWING if has_changed else CONSISTENCY
            self.writer.yes_or_no(
                category, "is_voice_heard", is_heard, check, input=sample, output=WHOLE_OUTPUT
            )

    def _said(self, category: str, words: str, is_said: bool, fact: SpeechFact) -> None:
        quoted, check = self._phrasing.say("quoted", text=words), self._check(fact)
        self.writer.yes_or_no(
            category, "is_said", is_said, check, words=quoted, output=WHOLE_OUTPUT
        )

    def _check(self, fact: SpeechFact) -> SignalCheck:
        self.facts[name := f"fact{len(self.facts) + 1}"] = fact
        return SignalCheck(stems=(name,))


def _parts(sentence: Sentence, changed: Sequence[int]) -> Iterator[str]:
    """The words between the changed slots, a few at a time."""
    for is_changed, slots in itertools.groupby(range(len(sentence.words)), changed.__contains__):
        if not is_changed and (run := [word for slot in slots if (word := sentence.words[slot])]):
            size = math.ceil(len(run) / math.ceil(len(run) / _MOST_WORDS_IN_AN_OPTION))
            yield from (" ".join(run[n : n + size]) for n in range(0, len(run), size))
