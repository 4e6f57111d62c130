"""Finding the parts of a reply that only repeat the prompt."""

import re
from collections.abc import Sequence
from itertools import takewhile

from earmark.evaluate.reading.mentions import Mention
from earmark.evaluate.reading.patterns import lazy_pattern
from earmark.evaluate.reading.terms import is_number, terms_of
from earmark.evaluate.reading.words import CJK, WORDS

_WORD = lazy_pattern(rf"[{CJK}]|[^\W{CJK}]+")
_FEWEST_QUESTION_WORDS = 3
_CONTEXT = 40


def without_prompt(text: str, question: str, options: Sequence[str], labels: Sequence[str]) -> str:
    """Remove whole copies of the question and of the list of options."""
    wording = question.rstrip("?. ").lower()
    is_distinct = not any(wording in option.lower() for option in options)
    if is_distinct and len(_words(wording)) >= _FEWEST_QUESTION_WORDS and wording in text.lower():
        copy = rf"(?:question: ?)?{re.escape(wording)}(?: ?[?.]|$)"
        text = re.sub(copy, "\n", text, flags=re.IGNORECASE | re.MULTILINE)
    if len(options) > 1 and all(option and option in text for option in options):
        # Two options in a row, as in "Yes, No", are a list only if they have lines of their own.
        between = r"[\W_]+(?:(?:and|or)\W+)?" if len(options) > 2 else r"[^\w\n]*\n\W*"
        listed = between.join(
            rf"(?:\(?(?i:{label})[.):] ?)?{re.escape(option)}"
            for label, option in zip(labels, options, strict=True)
        )
        text = re.sub(rf"(?<!\w){listed}(?!\w)['\"\].]*", "\n", text)
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def repeats_question(mention: Mention, text: str, question: str, asked: Sequence[Mention]) -> bool:
    """Whether the mention has the same words around it as one of `asked` has in the question."""
    if len({each.option for each in asked}) > 1 and WORDS.either.search(question):
        return False  # A reply to "is it a dog or a cat?" may use the question's words.
    is_count = any(map(is_number, terms_of(text[mention.start : mention.end])))
    before, after = _surroundings(mention, text)
    for each in (each for each in asked if each.option == mention.option):
        asked_before, asked_after = _surroundings(each, question)
        shared = [*_common_start(before, asked_before), *_common_start(after, asked_after)]
        if len(terms_of(" ".join(shared))) >= (1 if is_count else 2):
            return True
    return False


def _surroundings(mention: Mention, text: str) -> tuple[list[str], list[str]]:
    """The words before and after the mention, the nearest first."""
    before = text[max(0, mention.start - _CONTEXT) : mention.start].rpartition("\n")[2]
    after = text[mention.end : mention.end + _CONTEXT].partition("\n")[0]
    return _words(before)[::-1], _words(after)


def _common_start(first: list[str], second: list[str]) -> list[str]:
    pairs = zip(first, second, strict=False)
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
