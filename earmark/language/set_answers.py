"""The kind `set`: `set_f1`.

A set is a list whose order and repeats do not count. Two entries are the same if they are an exact
match. The score is twice the number of shared entries, divided by the number of entries in both
lists. Two empty lists score 1. An item stores its set as a JSON array.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress

import regex

from earmark.language.short_answers import comparable, exact_match

_SEPARATOR = regex.compile(r"(\n|[;|，、；]|,(?!\d{3}\b)|(?<!\d),| and | & |和)", regex.IGNORECASE)
_BULLET = regex.compile(r"^\s*(?:[-*•]|\d\d?[.)])\s+", regex.MULTILINE)
_NUMBER_IN_LINE = regex.compile(r"(?<=^\s*1[.)] .*) (?=\d\d?[.)] )")
_INTRODUCTION = regex.compile(
    r"(?i)^(?:[^:\n]{0,80}:(?=\s)|(?:i (?:can )?hear|there (?:is|are)|it contains)\b)"
)
_NOTHING = regex.compile(r"(?i)\W*(?:none|nothing)(?: of (?:them|these|the \w+))?\W*|\s*\[\s*\]\s*")
_MOST_PIECES_OF_AN_ENTRY = 4


def set_f1(answer: Iterable[str], entries: Iterable[str]) -> float:
    wanted, said = ({comparable(each): each for each in texts} for texts in (answer, entries))
    shared = sum(
        key in said or any(exact_match(each, other) for other in said.values())
        for key, each in wanted.items()
    )
    return f1_of_counts(min(shared, len(said)), len(wanted), len(said))


def f1_of_counts(shared: int, wanted: int, said: int) -> float:
    return 2 * shared / (wanted + said) if wanted or said else 1.0


def stored_set(entries: Iterable[str]) -> str:
    return json.dumps(list(dict.fromkeys(entries)), ensure_ascii=False)


def parse_set(answer: str) -> list[str]:
    """Raises ValueError unless the answer is a JSON array of texts."""
    with suppress(ValueError, RecursionError):
        entries = json.loads(answer)
        if isinstance(entries, list) and all(isinstance(e, str) and e.strip() for e in entries):
            return entries
    raise ValueError(f'\'{answer:.60}\' is not a list; write it like ["dog", "cat"]')


def is_empty_list(reply: str) -> bool:
    return bool(_NOTHING.fullmatch(reply))


def read_set(reply: str, known: Sequence[str] = ()) -> list[str] | None:
    """The reply's entries. A `known` entry, such as "rock and roll", is not split."""
    if is_empty_list(reply) and not any(exact_match(each, reply) for each in known):
        return []
    if listed := regex.search(r"\[([^\[\]]*[\"'])\s*\]", reply):
        reply = listed[1]
    elif not any(reply.casefold().startswith(each.casefold()) for each in known):
        reply = _INTRODUCTION.sub("", reply)
    lines = _NUMBER_IN_LINE.sub("\n", reply)
    pieces, entries = _SEPARATOR.split(_BULLET.sub("", lines)), []
    compound = {comparable(each) for each in known if _SEPARATOR.search(each)}
    while pieces:
        joined = range(2 * _MOST_PIECES_OF_AN_ENTRY - 1, 1, -2)
        whole = (n for n in joined if compound and comparable("".join(pieces[:n])) in compound)
        length = next(whole, 1)
        entries.append("".join(pieces[:length]).strip(" .\"'[]{}"))
        del pieces[: length + 1]
    return [entry for entry in entries if regex.search(r"\w", entry)] or None
