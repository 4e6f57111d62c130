"""A reply as sentences, with the options that each one names and its attitude to them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from earmark.evaluate.reading.mentions import Mention
from earmark.evaluate.reading.patterns import lazy_pattern
from earmark.evaluate.reading.words import CJK, WORDS

Attitude = Literal["named", "stated", "hedged", "rejected"]

#: Stands for each character of an option, whose own words ("not sure") must not be interpreted.
MASK = "\ue000"
STATES_ANSWER = lazy_pattern(
    rf"{WORDS.states_answer.pattern}(?:[\s:=,\"'(\[]|-(?![\d.])|\.\.\.|{WORDS.fillers.pattern})*",
    re.IGNORECASE | re.MULTILINE,
)

_CONTEXT = 100
_MOST_WORDS_IN_A_REJECTION = 6
_EITHER, _BOTH, _FILLER = WORDS.either.pattern, WORDS.both.pattern, WORDS.fillers.pattern
_SENTENCE_END = lazy_pattern(r"(?:(?<!\.)[.!?]+[\"')]*(?:\s+|$)|[!?]+|(?<!:)\n)")
_LISTED = lazy_pattern(
    rf"[ ,()\"']*(?:(?:{_EITHER}|{_BOTH}|[/&|]|;)(?:[ ,\"']|{WORDS.hedges.pattern}|{_FILLER})*"
    r"|(?:an?|the) )?",
    re.IGNORECASE,
)
_LABEL_TO_TEXT = lazy_pattern(r"[.):,\"'( -]*(?:an? |the )?", re.IGNORECASE)
_GAP = lazy_pattern(r"[)\"']*[:?]? ?(?:- )?")
_CLAUSE_END = lazy_pattern(r"[,;:.!?\n(]| - ")
_OR_BEFORE = lazy_pattern(rf"\w,? {_EITHER} (?:{_FILLER} )*[\"']?\Z", re.IGNORECASE)
_HEDGE_AFTER = lazy_pattern(
    rf"[\"')]*(?:,? \(?{_EITHER}| to [\d{MASK}]"
    rf"|,? ?\(?(?!if\b){WORDS.hedges.pattern}(?=[\W]*$|[{CJK}]))",
    re.IGNORECASE,
)
_END_OF_A_RANGE = lazy_pattern(rf"[\d{MASK}] to \Z")
_PLURAL_VERB = lazy_pattern(r"\)? ?(?:(?:are|were|do|sind)\b|都)")
# A question mark in a quotation that begins after the option does not make it a question.
_ASKED = lazy_pattern(r"(?:(?! [\"'])[^,;:])*\?[\"')\s]*")
_ONLY_FILLERS = lazy_pattern(
    rf"(?:\W|no\b|{WORDS.second_thoughts.pattern}|{_FILLER})*", re.IGNORECASE
)


@dataclass(frozen=True)
class Phrase:
    """Mentions that belong together: "B. Rain", or "A or B"."""

    mentions: tuple[Mention, ...]
    attitude: Attitude

    @property
    def start(self) -> int:
        return self.mentions[0].start

    @property
    def end(self) -> int:
        return self.mentions[-1].end

    @property
    def options(self) -> set[int]:
        return {mention.option for mention in self.mentions}


@dataclass(frozen=True)
class Sentence:
    start: int
    text: str
    #: The text with `MASK` in place of the options.
    own_words: str
    phrases: tuple[Phrase, ...]

    @property
    def only_rejects(self) -> bool:
        return {phrase.attitude for phrase in self.phrases} == {"rejected"}

    @property
    def open_phrases(self) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase.attitude != "rejected"]

    def before(self, phrase: Phrase) -> str:
        return self.own_words[: phrase.start - self.start]

    def after(self, phrase: Phrase) -> str:
        return self.own_words[phrase.end - self.start :]


def split_sentences(text: str, mentions: Sequence[Mention]) -> list[Sentence]:
    runs = list(_runs(text, mentions))
    characters = list(text)
    for run in runs:
        characters[run[0].start : run[-1].end] = MASK * (run[-1].end - run[0].start)
    masked = "".join(characters)
    stated_at = {statement.end() for statement in STATES_ANSWER.finditer(masked)}
    run_starts = [run[0].start for run in runs]
    ends = (match.end() for match in _SENTENCE_END.finditer(masked))
    edges = sorted({0, *(end for end in ends if end not in stated_at), len(text)})
    return [
        Sentence(
            start,
            text[start:end],
            masked[start:end],
            tuple(
                Phrase(run, _attitude(run, masked, range(start, end), run[0].start in stated_at))
                for run in runs[bisect_left(run_starts, start) : bisect_left(run_starts, end)]
            ),
        )
        for start, end in pairwise(edges)
    ]


def _runs(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[Mention, ...]]:
    run: list[Mention] = []
    for mention in mentions:
        if run and not _continues(run, mention, text):
            yield tuple(run)
            run = []
        run.append(mention)
    if run:
        yield tuple(run)


def _continues(run: list[Mention], mention: Mention, text: str) -> bool:
    last = run[-1]
    between = text[last.end : mention.start]
    if last.is_label != mention.is_label and _LABEL_TO_TEXT.fullmatch(between):
        is_joined = last.is_label or last.option == mention.option
    else:
        is_joined = bool(_LISTED.fullmatch(between))
    return is_joined and not _starts_a_clause(run, mention, text)


def _starts_a_clause(run: list[Mention], mention: Mention, text: str) -> bool:
    """As the second option does in "B, and A is wrong" and in "Not A, B", but not in a list."""
    between = text[run[-1].end : mention.start]
    # One option has at most two mentions, its label and its text. More are a list.
    is_list = len(run) > 2 or run[0].option != run[-1].option
    if is_list or run[0].option == mention.option:
        return ";" in between and not mention.is_label
    if ";" in between and text[mention.end : mention.end + 1] not in ("", ".", ";", "\n"):
        return True
    if _is_rejected_after(text, mention.end):
        return bool(re.search("[,.]", between)) and not _PLURAL_VERB.match(text, mention.end)
    ends_sentence = text[mention.end : mention.end + 1] in ("", ".", "\n")
    is_apart = "." in between or ";" in between or (between.strip() == "," and ends_sentence)
    before = text[max(0, run[0].start - _CONTEXT) : run[0].start]
    return is_apart and _is_rejected_before(before.rpartition("\n")[2], is_stated=False)


def _attitude(run: tuple[Mention, ...], masked: str, sentence: range, is_stated: bool) -> Attitude:
    start, end = run[0].start, run[-1].end
    before, after = (
        masked[max(sentence.start, start - _CONTEXT) : start],
        masked[end : sentence.stop],
    )
    if _is_rejected_after(masked, end) or _is_rejected_before(before, is_stated):
        return "rejected"
    if _is_hedged(before, after):
        return "hedged"
    is_corrected = WORDS.second_thoughts.match(before) and _ONLY_FILLERS.fullmatch(before)
    is_called_right = WORDS.called_right.match(after[_gap_end(after, 0) :])
    return "stated" if is_stated or is_corrected or is_called_right else "named"


def _gap_end(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _is_rejected_after(text: str, end: int) -> bool:
    position = _gap_end(text, end)
    return bool(WORDS.rejects_last.match(text[position : position + _CONTEXT]))


def _is_rejected_before(before: str, is_stated: bool) -> bool:
    clause = _CLAUSE_END.split(before.rstrip(":( \n"))[-1]
    if not (rejections := list(WORDS.rejects_next.finditer(clause))):
        return False
    between = clause[rejections[-1].end() :]
    if is_stated and not re.match(r" (?:think|believe|say) |$", between):
        return False
    is_near = len(between.split()) <= _MOST_WORDS_IN_A_REJECTION
    return is_near and MASK not in between and not WORDS.ends_rejection.search(between)


def _is_hedged(before: str, after: str) -> bool:
    """Whether the option is asked about, supposed, or offered beside something else."""
    clause_before = _CLAUSE_END.split(before.rstrip(":( "))[-1]
    return bool(
        _ASKED.fullmatch(after)
        or WORDS.hedges.search(clause_before)
        or _HEDGE_AFTER.match(after)
        or _OR_BEFORE.search(before)
        or _END_OF_A_RANGE.search(before)
    )
