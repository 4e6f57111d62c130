"""The strict reader: which option a reply chose, read as a careful person would. It never guesses.

It works in stages, each with a module in `earmark.evaluate.reading`:

1. Remove the thinking, the markup (`unwrapping`) and copies of the prompt (`echoes`).
2. Find the labels and options that the rest names (`mentions`, `terms`).
3. Decide whether each is stated, rejected, hedged or only named (`sentences`).
4. Find the statement that concludes the reply (`conclusion`).
"""

from collections.abc import Sequence
from typing import NamedTuple

from earmark.evaluate.asking.option_labels import option_labels
from earmark.evaluate.reading.conclusion import RULES, Discussion
from earmark.evaluate.reading.echoes import repeats_question, without_prompt
from earmark.evaluate.reading.mentions import find_mentions
from earmark.evaluate.reading.sentences import split_sentences
from earmark.evaluate.reading.unwrapping import plain, unwrap
from earmark.evaluate.scoring.results import Rule
from earmark.models.thinking import split_thinking

# Of a very long reply only the start and the end are read, because answers appear there.
_LONGEST_READ = 20_000


class Reading(NamedTuple):
    #: The index of the chosen option.
    option: int
    rule: Rule


def read_choice(
    reply: str, choices: Sequence[str], question: str = "", *, is_complete: bool = True
) -> Reading | None:
    """The option that the reply chose, or None if it chose none or several.

    In a reply that was cut short, merely naming an option is not choosing it.
    """
    labels = option_labels(choices)
    options = [plain(choice).replace("\n", " ") for choice in choices]
    answer = _shortened(split_thinking(reply)[0])
    if (option := _whole_reply(plain(answer), options, labels)) is not None:
        return Reading(option, "whole reply")
    question = plain(question)
    text = without_prompt(plain(unwrap(answer)), question, options, labels)
    if (option := _whole_reply(text, options, labels)) is not None:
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
            return Reading(chosen.pop(), rule) if len(chosen) == 1 else None
    return None


def parse_choice(
    reply: str, choices: Sequence[str], question: str = "", *, is_complete: bool = True
) -> int | None:
    """The index of the option that `read_choice` finds."""
    reading = read_choice(reply, choices, question, is_complete=is_complete)
    return None if reading is None else reading.option


def _shortened(answer: str) -> str:
    if len(answer) <= _LONGEST_READ:
        return answer
    return f"{answer[: _LONGEST_READ // 2]}\n{answer[-_LONGEST_READ // 2 :]}"


def _whole_reply(text: str, options: list[str], labels: Sequence[str]) -> int | None:
    for simplify in (str, lambda words: words.casefold().strip(" .!\"'")):
        matches = [
            index for index, option in enumerate(options) if simplify(option) == simplify(text)
        ]
        if text and len({options[index] for index in matches}) == 1:
            return matches[0]
    lone_label = text.strip(" .:()[]<>\"'").upper()
    return labels.index(lone_label) if lone_label in labels else None
