"""Finding where a reply makes its choice. Each rule is tried only if those before it do not apply.

A rule returns None if it does not apply. Otherwise it returns the options that the reply settles
on, which are none or several if the reply does not choose.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from earmark.evaluate.reading.mentions import option_shortened_to
from earmark.evaluate.reading.patterns import lazy_pattern
from earmark.evaluate.reading.sentences import MASK, STATES_ANSWER, Phrase, Sentence
from earmark.evaluate.reading.terms import is_number, terms_of
from earmark.evaluate.reading.words import WORDS
from earmark.evaluate.scoring.results import Rule

#: Imported replies do not say whether they were cut short. A long one without an end was.
_LONG_REPLY = 300
_AFTER_AN_OPENING = lazy_pattern(r"[\"']?(?:[.,:;!)\n]| -| \(| because| since|$)")
_BEFORE_A_LONE_LETTER = lazy_pattern(
    r"(?:^|[:,是]|\b(?:so|but|is|it's|be|thus|hence|therefore|probably|likely|think|leaves"
    r"|ist|sondern|est|mais|es|la|sino))\s*$|[\u2e80-\ud7af] ?$",
    re.IGNORECASE,
)
_ONLY_EXPLAINS = lazy_pattern(r"(?:this|that) is because\b", re.IGNORECASE)
#: A conclusion that adds nothing to a choice that was made before it.
_ONLY_CONFIRMS = lazy_pattern(
    r"\w+,? the (?:(?:other|remaining) (?:options|choices) (?:can be|are) "
    r"(?:ruled out|eliminated|excluded|incorrect|wrong)|(?:\w+ )?answer is (?:clear|evident))\W*",
    re.IGNORECASE,
)
_GIVES_A_REASON = lazy_pattern(r"\breason is (?:that )?(.+)", re.IGNORECASE)
_END_OF_ANSWER = lazy_pattern(
    rf"[,;\n(]|\.(?!\d)|です|입니다|{WORDS.reasons.pattern}", re.IGNORECASE
)


@dataclass(frozen=True)
class Discussion:
    """A reply's sentences, from which the prompt's own words have been removed."""

    all_sentences: Sequence[Sentence]
    options: Sequence[str]
    question: str
    is_complete: bool

    @cached_property
    def sentences(self) -> list[Sentence]:
        """A sentence that only rejects options has no effect on which rule applies."""
        return [
            sentence
            for sentence in self.all_sentences
            if not (sentence.only_rejects or _ONLY_CONFIRMS.fullmatch(sentence.own_words))
        ]

    @property
    def is_finished(self) -> bool:
        is_long = sum(len(sentence.text) for sentence in self.sentences) > _LONG_REPLY
        ending = self.sentences[-1].own_words.rstrip("\"') \n") if self.sentences else ""
        is_conclusion = ending.endswith(MASK) and (
            WORDS.concludes.search(ending) or WORDS.prefers.search(ending)
        )
        has_end = ending.endswith((".", "!")) or is_conclusion or _ONLY_EXPLAINS.match(ending)
        return self.is_complete and bool(has_end or not is_long)

    def stands(self, options: set[int], since: Sentence) -> set[int]:
        """The options, unless the reply takes them back or starts to think again later."""
        for later in (each for each in self.all_sentences if each.start > since.start):
            if not later.only_rejects and WORDS.second_thoughts.match(later.own_words):
                rest = [each for each in self.sentences if each.start >= later.start]
                if _options_in(rest) != options:
                    return set()
            for phrase in later.phrases:
                is_plain = phrase.mentions[0].is_label or len(later.text.split()) <= 8
                if phrase.attitude == "rejected" and phrase.options == options and is_plain:
                    return set()
        return options


def _stated_answer(reply: Discussion) -> set[int] | None:
    """As in "The answer is B", or "B is correct". The last such statement counts."""
    for sentence in reversed(reply.sentences):
        if stated := [phrase for phrase in sentence.phrases if phrase.attitude == "stated"]:
            doubts = [
                p for p in sentence.phrases if p.attitude == "hedged" and p.start > stated[-1].start
            ]
            options = stated[-1].options.union(*(phrase.options for phrase in doubts))
            return reply.stands(options, sentence)
        if not (words := _words_stated_in(sentence)) or MASK in words:
            continue
        if (option := _shortened(words, reply)) is not None:
            return reply.stands({option}, sentence)
        if WORDS.declines.search(words) or any(map(is_number, terms_of(words)[:1])):
            return set()
    return None


def _opening(reply: Discussion) -> set[int] | None:
    """As in "B. It cannot be C", but not a reply that goes through the options in turn."""
    if not reply.sentences or not (opening := _opening_phrase(first := reply.sentences[0])):
        return None
    for sentence in reply.sentences:
        for phrase in sentence.open_phrases:
            is_entry = phrase is _opening_phrase(sentence) or len(phrase.mentions) > 1
            if phrase.options != opening.options and (is_entry or phrase.attitude == "hedged"):
                return None
    if (concluded := _conclusion(reply)) and concluded != opening.options:
        return None
    return reply.stands(opening.options, first)


def _conclusion(reply: Discussion) -> set[int] | None:
    """As in "So it is most likely a bell", after a discussion of the options."""
    if not reply.is_finished:
        return None
    for sentence in reversed(reply.sentences):
        concludes = WORDS.concludes.search(sentence.own_words)
        states = _words_stated_in(sentence) is not None
        if not (
            concludes or states or (sentence.phrases and WORDS.prefers.search(sentence.own_words))
        ):
            continue
        if WORDS.declines.search(sentence.own_words):
            return set()
        if phrases := _main_phrases(sentence, concludes.end() if concludes else 0):
            later = [each for each in reply.sentences if each.start > sentence.start]
            if not (concludes or states) and _options_in(later) - _certain(phrases):
                return None
            return reply.stands(_certain(phrases), sentence)
        reason = None if sentence.phrases else _GIVES_A_REASON.search(sentence.text)
        if reason and (option := _shortened(reason[1], reply)) is not None:
            return reply.stands({option}, sentence)
        # The conclusion is something else, so options that were named on the way are not chosen.
        return set() if states or not _options_in(reply.sentences[:1]) else None
    return None


def _only_option_named(reply: Discussion) -> set[int] | None:
    """The reply names one option that it does not rule out."""
    if not reply.is_finished or any(WORDS.declines.search(s.own_words) for s in reply.sentences):
        return set()
    named = [(s, phrase) for s in reply.sentences for phrase in _without_stray_letters(s)]
    if not named:
        return None
    is_question_negative = WORDS.negations.search(reply.question)
    if is_question_negative and any(len(s.open_phrases) < len(s.phrases) for s, _ in named):
        return set()  # To "which is not heard?", the option that is denied may be the choice.
    return reply.stands(_certain([phrase for _, phrase in named]), named[-1][0])


def _short_form(reply: Discussion) -> set[int] | None:
    """The reply is a part of one option, such as a surname."""
    if len(reply.sentences) != 1 or reply.sentences[0].text.rstrip().endswith("?"):
        return None
    words = re.sub(r"^it(?:'s| is) ", "", reply.sentences[0].text, flags=re.IGNORECASE)
    option = _shortened(words, reply)
    return None if option is None else {option}


RULES: dict[Rule, Callable[[Discussion], set[int] | None]] = {
    "stated answer": _stated_answer,
    "opening": _opening,
    "conclusion": _conclusion,
    "only option named": _only_option_named,
    "short form": _short_form,
}


def _words_stated_in(sentence: Sentence) -> str | None:
    """What follows "the answer is", if the sentence says that and means it."""
    statements = list(STATES_ANSWER.finditer(sentence.own_words))
    if not statements or WORDS.hedges.search(sentence.own_words) or "?" in sentence.own_words:
        return None
    rest = re.sub(r"(?<=\d),(?=\d)", "", sentence.own_words[statements[-1].end() :])
    return _END_OF_ANSWER.split(rest)[0]


def _shortened(words: str, reply: Discussion) -> int | None:
    if set(terms_of(words)) <= set(terms_of(reply.question)):
        return None
    return option_shortened_to(words, reply.options)


def _opening_phrase(sentence: Sentence) -> Phrase | None:
    for phrase in sentence.phrases[:1]:
        is_apart = _AFTER_AN_OPENING.match(sentence.after(phrase))
        is_labelled = phrase.mentions[0].is_marked or len(phrase.mentions) > 1
        if not sentence.before(phrase).strip("\"'[") and (is_apart or is_labelled):
            return phrase if phrase.attitude == "named" else None
    return None


def _main_phrases(sentence: Sentence, start: int) -> list[Phrase]:
    """The phrases after `start` that are not rejected, without those in the reasons that follow."""
    phrases = [p for p in _without_stray_letters(sentence) if p.start - sentence.start >= start]
    if not phrases:
        return []
    reason = WORDS.reasons.search(sentence.own_words, phrases[0].end - sentence.start)
    end = sentence.start + (reason.start() if reason else len(sentence.text))
    return [phrase for phrase in phrases if phrase.start < end or phrase.attitude == "hedged"]


def _without_stray_letters(sentence: Sentence) -> Iterator[Phrase]:
    """A lone capital in running prose, as in "model B", is weak evidence."""
    for phrase in sentence.open_phrases:
        first, *others = phrase.mentions
        is_lone_letter = first.is_label and not (first.is_marked or others)
        is_doubt = phrase.attitude == "hedged"
        if not is_lone_letter or is_doubt or _BEFORE_A_LONE_LETTER.search(sentence.before(phrase)):
            yield phrase


def _certain(phrases: Sequence[Phrase]) -> set[int]:
    """All the options in the phrases, or none if the phrases only hedge."""
    if all(phrase.attitude == "hedged" for phrase in phrases):
        return set()
    return set[int]().union(*(phrase.options for phrase in phrases))


def _options_in(sentences: Sequence[Sentence]) -> set[int]:
    return {
        o for each in sentences for phrase in _without_stray_letters(each) for o in phrase.options
    }
