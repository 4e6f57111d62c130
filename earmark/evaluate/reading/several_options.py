"""Which options a reply chose, if several may be right."""

import re
from collections.abc import Sequence
from itertools import pairwise

from earmark.evaluate.asking.option_labels import option_labels, without_own_letters
from earmark.evaluate.reading.echoes import without_prompt
from earmark.evaluate.reading.mentions import find_mentions
from earmark.evaluate.reading.sentences import Phrase, split_sentences
from earmark.evaluate.reading.unwrapping import plain
from earmark.evaluate.reading.words import WORDS
from earmark.language.set_answers import is_empty_list


def read_options(reply: str, choices: Sequence[str], question: str = "") -> list[str] | None:
    """The options that the reply names and does not reject. None if it is unsure or names none."""
    labels, options = option_labels(choices), list(map(plain, without_own_letters(choices)))
    text = without_prompt(plain(reply), plain(question), (), ())
    listed = re.findall(r"\w+", re.sub(r"\band\b", "", text))
    if len(listed) == 1 and labels[0] == "A" and listed[0].isupper() and listed[0] not in options:
        listed = list(listed[0])  # as in "ACD"
    if listed and {each.upper() for each in listed} <= set(labels) - set(options):
        return [choices[index] for index in sorted({labels.index(e.upper()) for e in listed})]
    sentences = split_sentences(text, find_mentions(text, options, labels))
    phrases = [phrase for sentence in sentences for phrase in sentence.phrases]
    if not phrases:
        return [] if is_empty_list(text) else None
    if any(WORDS.declines.search(sentence.own_words) for sentence in sentences) or any(
        p.attitude == "hedged" or WORDS.either.search(_between_mentions(text, p)) for p in phrases
    ):
        return None
    named = {o for phrase in phrases if phrase.attitude != "rejected" for o in phrase.options}
    rejected = {o for phrase in phrases if phrase.attitude == "rejected" for o in phrase.options}
    return [choices[index] for index in sorted(named - rejected)] or None


def _between_mentions(text: str, phrase: Phrase) -> str:
    """The "or" of a rejection, as in "not A or B", is no sign of doubt."""
    pairs = pairwise(phrase.mentions if phrase.attitude != "rejected" else ())
    return " ".join(text[first.end : second.start] for first, second in pairs)
