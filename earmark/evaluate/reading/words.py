"""The words of all languages in `words.toml`, as one pattern for each role that they play."""

import re
import tomllib
from dataclasses import dataclass, fields
from importlib import resources
from typing import Any

from earmark.evaluate.reading.patterns import lazy_pattern

#: Chinese, Japanese and Korean characters, which may touch a label or an option without a space.
CJK = r"\u2e80-\u9fff\uac00-\ud7af"
#: A character that continues a word. Ignoring case in so wide a range is slow to compile.
LETTER = rf"(?-i:[^\W{CJK}])"


@dataclass(frozen=True)
class Words:
    #: "The answer is", before an option.
    states_answer: re.Pattern[str]
    #: "Clearly the", between such words and the option.
    fillers: re.Pattern[str]
    #: "Is correct", after an option.
    called_right: re.Pattern[str]
    #: "Therefore".
    concludes: re.Pattern[str]
    #: "Most likely", which marks a conclusion only in a sentence that names an option.
    prefers: re.Pattern[str]
    #: "Wait", at the start of a sentence.
    second_thoughts: re.Pattern[str]
    #: "Not", a few words before an option.
    rejects_next: re.Pattern[str]
    #: "Is wrong", after an option.
    rejects_last: re.Pattern[str]
    #: "But", after which an earlier "not" no longer applies.
    ends_rejection: re.Pattern[str]
    #: "Maybe" and "if".
    hedges: re.Pattern[str]
    #: "I cannot tell".
    declines: re.Pattern[str]
    #: "Because", after which a conclusion only explains itself.
    reasons: re.Pattern[str]
    either: re.Pattern[str]
    both: re.Pattern[str]
    #: "Option", before a label.
    option_nouns: re.Pattern[str]
    #: Words that follow a label, but never the article "A" or the pronoun "I".
    follows_a_label: re.Pattern[str]
    #: "Minor", which makes the letter before it a note.
    musical_keys: re.Pattern[str]
    #: "At least" or "step", after which a number is not a count.
    bounds: re.Pattern[str]
    #: Words that a reply may add to an option, or leave out.
    small_words: re.Pattern[str]
    #: Words that a short form of an option must keep.
    negations: re.Pattern[str]


def _pattern(role: str, languages: dict[str, Any]) -> re.Pattern[str]:
    spaced: list[str] = []
    unspaced: list[str] = []
    for language in languages.values():
        (spaced if language.get("has_spaces", True) else unspaced).extend(language.get(role, ()))
    whole_words = rf"(?<!{LETTER})(?:{'|'.join(spaced)})(?!(?<={LETTER}){LETTER})"
    return lazy_pattern(f"(?:{'|'.join([whole_words, *unspaced])})", re.IGNORECASE | re.MULTILINE)


_LANGUAGES = tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))
LANGUAGES = tuple(_LANGUAGES)
WORDS = Words(**{role.name: _pattern(role.name, _LANGUAGES) for role in fields(Words)})
