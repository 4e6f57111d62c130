"""What is said in a speech item and by which voice, and the rubrics that follow from that."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, RubricQuestion, SignalCheck
from earmark.models.speech.synthesiser import SpeechRequest
from earmark.suites.mmae.builder.derived_rubrics import quality_rubric, rubric
from earmark.suites.mmae.builder.operations import FOREGROUND
from earmark.suites.mmae.builder.speech.sentences import WORD_EDITS, Sentence, WordEdit
from earmark.suites.mmae.details import SpeechDetails, SpeechFact

CHANGE_VOICE = "change-voice"

_NO_SPEECH = "Nobody speaks in <audio output>"


class _Claim(NamedTuple):
    """A rubric, and the fact that makes its first choice right."""

    category: str
    question: str
    choices: Sequence[str]
    fact: SpeechFact


@dataclass(frozen=True)
class SpeechScript:
    edit: WordEdit
    complexity: str
    inputs: Sequence[SpeechRequest]
    target: SpeechRequest

    @property
    def requests(self) -> list[SpeechRequest]:
        return [*self.inputs, self.target]

    @property
    def details(self) -> SpeechDetails:
        return SpeechDetails(
            operations=self.edit.operations,
            input_texts=[request.text for request in self.inputs],
            target_text=self.target.text,
            facts={name: claim.fact for name, claim in self._claims.items()},
        )

    @property
    def rubrics(self) -> list[RubricQuestion]:
        claimed = (
            rubric(claim.category, claim.question, claim.choices, SignalCheck(stems=(name,)))
            for name, claim in self._claims.items()
        )
        return [*claimed, quality_rubric()]

    @property
    def _claims(self) -> dict[str, _Claim]:
        claims = [*_changed_words(self.edit), _other_words(self.edit), self._voice]
        return {f"fact{number}": claim for number, claim in enumerate(claims, 1)}

    @property
    def _voice(self) -> _Claim:
        if len(self.inputs) > 1:
            choices = ["The voice of <audio input2>", "The voice of <audio input1>", _NO_SPEECH]
            question = "Which voice speaks in <audio output>?"
            return _Claim(FOLLOWING, question, choices, SpeechFact(voice_of_input=1))
        return _Claim(
            CONSISTENCY,
            "Does the same voice speak in <audio input1> as in <audio output>?",
            ["Yes, it is the same voice", "No, it is another voice", _NO_SPEECH],
            SpeechFact(voice_of_input=0),
        )


def write_script(kind: str, voices: Sequence[str], generator: random.Random) -> SpeechScript:
    """The first voice speaks. A change of voice turns it into the second."""
    sentence = Sentence.drawn(generator)
    if kind != CHANGE_VOICE:
        complexity, write = WORD_EDITS[kind]
        edit = write(sentence, generator)
        before, after = (SpeechRequest(voices[0], each.text) for each in (edit.before, edit.after))
        return SpeechScript(edit, complexity, [before], after)
    instruction = (
        "Change the voice in the first clip to the voice of the second clip. "
        "Keep the words of the first clip."
    )
    example = SpeechRequest(voices[1], Sentence.drawn(generator).text)
    return SpeechScript(
        WordEdit(sentence, sentence, [instruction], [FOREGROUND]),
        "multi-audio",
        [SpeechRequest(voices[0], sentence.text), example],
        SpeechRequest(voices[1], sentence.text),
    )


def _changed_words(edit: WordEdit) -> Iterator[_Claim]:
    for slot in edit.changed_slots:
        if old := edit.before.words[slot]:
            yield _Claim(
                FOLLOWING,
                f'Is the word "{old}" said in <audio output>?',
                ["No, the sentence is said without it", "Yes, it is said", _NO_SPEECH],
                SpeechFact(omits=old),
            )
        if new := edit.after.words[slot]:
            following = edit.after.words_after(slot)
            yield _Claim(
                FOLLOWING,
                f'Is "{new}" said directly before "{following}" in <audio output>?',
                ["Yes, it is said there", "No, it is said elsewhere", "No, it is not said"],
                SpeechFact(says=f"{new} {following}"),
            )


def _other_words(edit: WordEdit) -> _Claim:
    slots = edit.changed_slots
    edited = [word for s in slots for each in (edit.before, edit.after) if (word := each.words[s])]
    named = " and ".join(f'"{word}"' for word in edited)
    opening = f"Apart from {named}, does" if edited else "Does"
    return _Claim(
        CONSISTENCY,
        f"{opening} <audio output> have the same words as <audio input1>?",
        ["Yes, in the same order", "No, words are missing, added, changed or moved", _NO_SPEECH],
        SpeechFact(keeps=" ".join(w for s, w in edit.before.words.items() if s not in slots)),
    )
