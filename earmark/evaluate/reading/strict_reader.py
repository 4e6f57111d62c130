"""The strict reader: which option a reply chose, read as a careful person would. It never guesses.

It works in stages, each with a module in `earmark.evaluate.reading`:

1. Remove the thinking, the markup (`unwrapping`) and copies of the prompt (`echoes`).
2. Find the labels and options that the rest names (`mentions`, `terms`).
3. Decide whether each is stated, rejected, hedged or only named (`sentences`).
4. Find the statement that concludes the reply (`conclusion`).
"""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from earmark.evaluate.asking.option_labels import option_labels, without_own_letters
from earmark.evaluate.reading.conclusion import RULES, Discussion
from earmark.evaluate.reading.echoes import repeats_question, without_prompt
from earmark.evaluate.reading.mentions import find_mentions
from earmark.evaluate.reading.sentences import split_sentences
from earmark.evaluate.reading.unwrapping import plain, unwrap
from earmark.evaluate.scoring.results import Rule
from earmark.models.thinking import split_thinking


class Reading(NamedTuple):
    #: The index of the chosen option.
    option: int
    rule: Rule


def read_choice(
    reply: str,
    choices: Sequence[str],
    question: str = "",
    *,
    is_complete: bool = True,
    labels: Sequence[str] = (),
) -> Reading | None:
    """The option that the reply chose, or None if it chose none or several.

    In a reply that was cut short, merely naming an option is not choosing it. `labels` are the
    options' labels, if the prompt showed others than Earmark's.
    """
    labels = labels or option_labels(choices)
    options = [plain(choice).replace("\n", " ") for choice in without_own_letters(choices)]
    answer = split_thinking(reply)[0]
    if (option := _whole_reply(plain(answer), options, labels)) is not None:
        return Reading(option, "whole reply")
    question = plain(question)
    text = without_prompt(plain(unwrap(answer)), question, options, labels)
    if (option := _whole_reply(text, options, labels)) is not None:
        return Reading(option, "whole reply")

    if (option := _lettered_option(text, options, labels)) is not None:
        return Reading(option, "whole reply")

    asked = find_mentions(question, options, labels)
    mentions = [
        mention
        for mention in find_mentions(text, options, labels)
        if not repeats_question(mention, text, question, asked)
    ]
    discussion = Discussion(split_sentences(text, mentions), options, question, is_complete)
    for rule, find_choice in RULES.items():
        if (chosen := find_choice(discussion)) is not None:
            is_clear = len(chosen) == 1 and not _may_be_a_letter(min(chosen), discussion)
            return Reading(chosen.pop(), rule) if is_clear else None
    return None


def why_unread(reply: str, choices: Sequence[str], question: str = "") -> str:
    """A sentence about a reply in which `read_choice` found no choice."""
    labels = option_labels(choices)
    options = [plain(choice).replace("\n", " ") for choice in without_own_letters(choices)]
    if not (answer := split_thinking(reply)[0].strip()):
        return "The reply is empty."
    text = without_prompt(plain(unwrap(answer)), plain(question), options, labels)
    named = sorted({mention.option for mention in find_mentions(text, options, labels)})
    if not named:
        return "The reader found neither the text nor the label of an option in the reply."
    if len(named) == 1:
        return f"The reply names {labels[named[0]]}, but not clearly as its answer."
    listed = ", ".join(labels[option] for option in named)
    return f"The reply names several options ({listed}), and none clearly as its answer."


def parse_choice(
    reply: str, choices: Sequence[str], question: str = "", *, is_complete: bool = True
) -> int | None:
    """The index of the option that `read_choice` finds."""
    reading = read_choice(reply, choices, question, is_complete=is_complete)
    return None if reading is None else reading.option


def _lettered_option(text: str, options: list[str], labels: Sequence[str]) -> int | None:
    """As in "(C) Cm7", from a prompt that had letters although the chord C is an option too."""
    lettered = re.fullmatch(r"(?:.*answer(?: is)?:? )?\(?([A-Z])[.):] (.+?)\.?", text, re.I | re.S)
    if not lettered or lettered[1] in labels:
        return None
    index = ord(lettered[1].upper()) - ord("A")
    return index if options[index : index + 1] == [lettered[2]] else None


def _may_be_a_letter(option: int, reply: Discussion) -> bool:
    """Whether the option is a note such as C, and the reply also favours the third option."""
    if len(text := reply.options[option]) != 1 or text not in ascii_uppercase:
        return False
    by_letter = ascii_uppercase.index(text)
    phrases = (phrase for sentence in reply.sentences for phrase in sentence.open_phrases)
    return by_letter != option and any(by_letter in phrase.options for phrase in phrases)


def _whole_reply(text: str, options: list[str], labels: Sequence[str]) -> int | None:
    for simplify in (str, lambda words: words.casefold().strip(" .!\"'")):
        matches = [
            index for index, option in enumerate(options) if simplify(option) == simplify(text)
        ]
        if text and len({options[index] for index in matches}) == 1:
            return matches[0]
    lone_label = text.strip(" .:()[]<>\"'").upper()
    return labels.index(lone_label) if lone_label in labels else None
