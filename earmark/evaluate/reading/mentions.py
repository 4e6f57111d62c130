"""Finding the places where a reply names an option, by its label or by its text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from earmark.evaluate.reading.patterns import lazy_pattern
from earmark.evaluate.reading.terms import Term, find_terms, is_number, terms_of
from earmark.evaluate.reading.words import CJK, LETTER, WORDS

_MOST_ADDED_WORDS = 3
_FEWEST_WORDS_AROUND_ADDED_ONES = 5
_SHORTEST_GLUED_WORD = 3
#: One wrong letter in a word of nine is this similar.
_LEAST_SIMILAR_SPELLING = 0.88

_STARTS = rf"(?<!{LETTER})(?<!{LETTER}['.#/-])"
_TEXT_STARTS = lazy_pattern(rf"{_STARTS}|(?<=\b[ld]')")
_TEXT_ENDS = lazy_pattern(rf"(?!{LETTER}|[#♯♭]|['.:-]{LETTER})")
_LABEL_ENDS = rf"(?!{LETTER}|[#♯♭+]|['/-]{LETTER}|[.:][a-z0-9]\b|:m(?:aj|in))"
_AFTER_A_LABEL = lazy_pattern(
    rf"\s*(?:$|\n|[^\w\s\"']|[{CJK}])"
    rf"| (?:{WORDS.follows_a_label.pattern}|{WORDS.either.pattern}|{WORDS.both.pattern})",
    re.IGNORECASE,
)
_AFTER_A_BOUND = lazy_pattern(rf"{WORDS.bounds.pattern} ?\Z", re.IGNORECASE)
_NUMBER_OF_A_STEP = lazy_pattern(r"^\d\d?\. [A-Z][\w']* \w+ \w", re.MULTILINE)
_CONTINUES_A_NUMBER = lazy_pattern(r" ?%| percent")
_NO_AS_AN_ARTICLE = lazy_pattern(r"no [a-z]", re.IGNORECASE)
_LEADING_WORDS = lazy_pattern(
    r"^(?:(?:in|at|on|to|by|from|having|(?:it|he|she|they)(?: (?:is|are|was|were))?) )?"
    r"(?:(?:an?|the|their|his|her) )?",
    re.IGNORECASE,
)
_OWN_NUMBER = lazy_pattern(r"^\d[.)] ")
_BASS_OF_A_CHORD = lazy_pattern(r"^([A-G][#b]?:(?:maj|min))/\w+$")
_CHANGES_SENSE = lazy_pattern(
    rf"{WORDS.negations.pattern}|{WORDS.either.pattern}|{WORDS.rejects_next.pattern}"
    rf"|{WORDS.hedges.pattern}|but\b"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NTH_OPTION = lazy_pattern(rf"\b({'|'.join(_ORDINALS)}) (?:option|choice)\b", re.IGNORECASE)
_LIST = lazy_pattern(rf",|{WORDS.both.pattern}|{WORDS.either.pattern}", re.IGNORECASE)


@dataclass(frozen=True)
class Mention:
    option: int
    start: int
    end: int
    is_label: bool
    #: Written as "(B)" or "option B", so that it must be a label.
    is_marked: bool = False


def find_mentions(text: str, choices: Sequence[str], labels: Sequence[str]) -> list[Mention]:
    """In reading order. Where mentions overlap, the longest is kept: "front left", not "left"."""
    terms = find_terms(text)
    numbers = {at: term for term in terms if term.is_number for at in range(term.start, term.end)}
    candidates = [*_labels(text, choices, labels), *_texts(text, choices)]
    candidates.sort(key=lambda m: (not m.is_label, choices[m.option] != text[m.start : m.end]))
    candidates += _respelled_texts(text, terms, choices)
    taken = bytearray(len(text))
    kept = []
    for mention in sorted(candidates, key=lambda mention: mention.start - mention.end):
        if not any(taken[mention.start : mention.end]) and not _misleads(mention, text, numbers):
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def option_shortened_to(words: str, choices: Sequence[str]) -> int | None:
    """The only option that has these words in it, as "Frédéric Chopin" has "Chopin".

    The words must keep the option's numbers and negations. One entry of a list is not the list.
    """
    if not (short := terms_of(words)):
        return None
    fitting = {choice for choice in choices if set(short) <= set(terms_of(choice))}
    if not fitting:
        return _option_misspelled_as(words.strip(" .!\"'\n").casefold(), choices)
    if len(fitting) != 1:
        return None
    choice = fitting.pop()
    remaining = iter(terms_of(choice))
    is_in_order = all(term in remaining for term in short)
    left_out = set(terms_of(choice)) - set(short)
    if any(is_number(term) or WORDS.negations.fullmatch(term) for term in left_out):
        return None
    return choices.index(choice) if is_in_order and not _LIST.search(choice) else None


def _option_misspelled_as(word: str, choices: Sequence[str]) -> int | None:
    # The start must be right, because "unstressed" is no misspelling of "stressed".
    spellings = {c.casefold(): choices.index(c) for c in choices if c[:3].casefold() == word[:3]}
    close = get_close_matches(word, spellings, cutoff=_LEAST_SIMILAR_SPELLING)
    return spellings[close[0]] if len(close) == 1 and word.isalpha() else None


def _misleads(mention: Mention, text: str, numbers: Mapping[int, Term]) -> bool:
    """Whether the words are part of something else: "8" in "-8", or "one" in "at least one".

    `numbers` has the number, if any, at each position of the text.
    """
    start, end = mention.start, mention.end
    if end - start == len("no") and _NO_AS_AN_ARTICLE.match(text, start):
        return True
    for number in filter(None, map(numbers.get, (start, end - 1))):
        if number.start < start or end < number.end:
            return True
        if number.start == start and _AFTER_A_BOUND.search(text, max(0, start - 20), start):
            return True
        is_alone = (number.start, number.end) == (start, end)
        if is_alone and (not is_number(number.text) or _is_no_count(mention, text)):
            return True
    return False


def _is_no_count(mention: Mention, text: str) -> bool:
    is_step = not mention.is_label and _NUMBER_OF_A_STEP.match(text, mention.start)
    return bool(is_step or _CONTINUES_A_NUMBER.match(text, mention.end))


def _texts(text: str, choices: Sequence[str]) -> Iterator[Mention]:
    # Plain search: compiling a pattern for every option would take fifty times as long.
    folded = _folded(text)
    for choice in choices:
        for form in map(_folded, _forms(choice, choices)):
            start = -1
            while (start := folded.find(form, start + 1)) >= 0:
                if _is_whole_words(text, start, start + len(form)):
                    yield Mention(choices.index(choice), start, start + len(form), is_label=False)


def _respelled_texts(text: str, terms: list[Term], choices: Sequence[str]) -> Iterator[Mention]:
    """Options with other spacing, punctuation, word endings, small words or number words."""
    owners: dict[tuple[str, ...], set[int]] = {}
    for choice in choices:
        for wording in _forms(choice, choices):
            owners.setdefault(terms_of(wording), set()).add(choices.index(choice))
    term_sets = [set(terms_of(choice)) for choice in choices]
    distinctive = set[str]().union(*term_sets) - set.intersection(*term_sets or [set()])
    for form, (option, *others) in owners.items():
        if others or not form or (len(form) == len(form[0]) == 1 and form[0].isalpha()):
            continue
        for index, first in enumerate(terms):
            if first.text[:1] != form[0][:1]:
                continue
            following = terms[index : index + len(form) + _MOST_ADDED_WORDS]
            last = _end_with_other_spaces(form, following) or _end_with_added_words(
                form, following, distinctive
            )
            if last and _is_whole_words(text, first.start, last.end):
                yield Mention(option, first.start, last.end, is_label=False)


def _end_with_other_spaces(form: tuple[str, ...], terms: list[Term]) -> Term | None:
    """The last of the terms that spell the form, if "lawn mower" is the same as "lawnmower"."""

    def glued(term: str) -> str:
        return f" {term} " if is_number(term) or len(term) < _SHORTEST_GLUED_WORD else term

    wanted, spelled = "".join(map(glued, form)), ""
    for term in terms:
        spelled += glued(term.text)
        if not wanted.startswith(spelled):
            return None
        if spelled == wanted:
            return term
    return None


def _end_with_added_words(
    form: tuple[str, ...], terms: list[Term], distinctive: set[str]
) -> Term | None:
    """The same for a long form, between whose words stand a few that favour no option."""
    if len(form) < _FEWEST_WORDS_AROUND_ADDED_ONES or terms[0].text != form[0]:
        return None
    wanted = list(form)
    for term in terms:
        if term.text == wanted[0]:
            del wanted[0]
        elif term.text in distinctive or not term.text.isalpha() or _CHANGES_SENSE.match(term.text):
            return None
        if not wanted:
            return term
    return None


def _is_whole_words(text: str, start: int, end: int) -> bool:
    starts = text[start] >= "\u2e80" or _TEXT_STARTS.match(text, start)
    return bool(starts and (text[end - 1] >= "\u2e80" or _TEXT_ENDS.match(text, end)))


def _folded(text: str) -> str:
    """Lower case on one line, with every character at its original index."""
    return text.replace("İ", "I").lower().replace("\n", " ")


def _forms(choice: str, choices: Sequence[str]) -> set[str]:
    """An option's text, and the shorter ways of writing it that fit no other option."""
    whole = choice.rstrip(".!") or choice
    shorter = {re.sub(r" \([^()]*\)$", "", whole), whole.replace("_", " ")}
    shorter |= {_OWN_NUMBER.sub("", whole), _BASS_OF_A_CHORD.sub(r"\1", whole)}
    if not WORDS.musical_keys.match(core := _LEADING_WORDS.sub("", whole)):
        shorter.add(core)
    if range_ := re.fullmatch(r"([\d.:]+ ?s?) ?(?:-|to) ?([\d.:]+ ?\w*)", whole):
        shorter |= {f"{range_[1]} {word} {range_[2]}" for word in ("to", "and")}
    else:
        shorter.update(whole.split(" - "))
    others = [other.casefold() for other in choices if other != choice]
    distinctive = {
        form for form in shorter if len(form) > 2 and not any(form.casefold() in o for o in others)
    }
    return {whole, *distinctive} - {""}


def _labels(text: str, choices: Sequence[str], labels: Sequence[str]) -> Iterator[Mention]:
    label = "|".join(sorted(labels, key=len, reverse=True))
    noun = rf"{WORDS.option_nouns.pattern} ?"
    pattern = (
        rf"(?:{noun})?[(\[<{{\"'] ?(?P<marked>{label}) ?[)\]>}}\"']"
        rf"|{noun}(?P<named>{label}){_LABEL_ENDS}"
        rf"|{_STARTS}(?P<bare>{label}){_LABEL_ENDS}"
    )
    for match in re.finditer(pattern, text, re.IGNORECASE):
        written = match["marked"] or match["named"] or match["bare"]
        is_bare = bool(match["bare"]) or (match["named"] or "").islower()
        if written.upper() in labels and (not is_bare or _is_label(written, text, match.end())):
            option = choices.index(choices[labels.index(written.upper())])
            yield Mention(option, *match.span(), is_label=True, is_marked=not match["bare"])
    for match in _NTH_OPTION.finditer(text):
        for choice in choices[_ORDINALS.index(match[1].lower()) :][:1]:
            yield Mention(choices.index(choice), *match.span(), is_label=True, is_marked=True)


def _is_label(written: str, text: str, end: int) -> bool:
    if WORDS.musical_keys.match(text, end + text.startswith(" ", end)):
        return False
    could_be_a_word = written in "AI" or not written.isupper()
    return not could_be_a_word or bool(_AFTER_A_LABEL.match(text, end))
