"""Which kind of answer a row of a table has, and what its accepted answers are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from earmark.benchmark.item import Item
from earmark.formats.columns import Source
from earmark.formats.questions.columns import KINDS
from earmark.formats.value_cells import VALUE_KINDS, number_fields, typed_value
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row, cell_text

_PLURAL_COLUMNS = ("answers", "references", "captions")
_PAIR_OF_NUMBERS = re.compile(r"[\[(]\s*(\d+(?:\.\d+)?)\s*[, ]\s*(\d+(?:\.\d+)?)\s*[\])]")
#: Such as "[laughter] and applause", or "[noise]".
_BRACKETED_WORDS = re.compile(r"\[[^\W\d][^\"',\[\]]*\].*", re.DOTALL)


class AnswerCells:
    """Every method raises ValueError, with a sentence that says how to correct the row."""

    def __init__(self, sources: Mapping[str, Sequence[Source]], stated_kind: str | None) -> None:
        self._sources = sources
        #: The kind of the rows that have no options and no kind of their own.
        self._stated_kind = stated_kind

    def kind(self, row: Row, choices: Sequence[str]) -> str:
        stated = self._cell(row, "kind").casefold()
        if stated not in ("", *KINDS):
            raise ValueError(f"the kind '{stated}' is unknown; write one of {', '.join(KINDS)}")
        if stated not in ("", "set") and (stated == "choice") != bool(choices):
            has = "has options" if choices else "has no options"
            raise ValueError(f"its kind is {stated}, but it {has}; correct one of the two")
        if stated:
            return stated
        if choices:
            return "set" if self._stated_kind == "set" else "choice"
        if self._stated_kind:
            return self._stated_kind
        if self._cell(row, "tolerance"):
            return "number"
        self._refuse_unmarked_span(row)
        return "open" if self._sources["question"] else "transcript"

    def fields(
        self, row: Row, kind: str, choices: Sequence[str], first_index: int | None
    ) -> dict[str, Any]:
        """The item's answer and what belongs to it. An option's answer is not resolved yet."""
        given, others = self._cell(row, "answer"), list(self._others(row, kind))
        if others and kind in ("choice", "transcript", "set"):
            raise ValueError(
                f"the kind {kind} has no other_answers; empty '{self._filled_other(row)}', or add "
                "--option other_answers=none"
            )
        if (tolerance := self._cell(row, "tolerance")) and kind != "number":
            raise ValueError(
                "only a number has a tolerance; empty that cell, or add --option tolerance=none"
            )
        if kind in ("choice", "transcript"):
            return {"answer": given or None}
        answers = [*self._listed(row, kind, given), *others] if given else others
        if kind in VALUE_KINDS:
            answers = [typed_value(row, kind, each, choices, first_index) for each in answers]
        first, *rest = dict.fromkeys(answers or [""])
        fields = {
            "answer": first or None,
            "other_answers": tuple(rest) or None,
            "answer_kind": kind,
        }
        if kind == "number":
            return fields | number_fields(row, answers, self._cell(row, "unit"), tolerance)
        return fields

    def _cell(self, row: Row, field: str) -> str:
        return "".join(source.text(row) for source in self._sources[field])

    def _filled_other(self, row: Row) -> str:
        return next(source.name for source in self._sources["other_answers"] if source.text(row))

    def _refuse_unmarked_span(self, row: Row) -> None:
        pair = _PAIR_OF_NUMBERS.fullmatch(self._cell(row, "answer"))
        is_plural = any(source.name in _PLURAL_COLUMNS for source in self._sources["answer"])
        if pair and not is_plural and float(pair[1]) < float(pair[2]):
            raise ValueError(
                f"{pair[0]} may be a span or two accepted answers; write span or open in a column "
                "kind, or add --option answers=span"
            )

    def _listed(self, row: Row, kind: str, given: str) -> list[str]:
        (source,) = self._sources["answer"]
        if kind == "set" or source.is_pattern:
            return [given]
        if kind == "span":
            return list(map(str.strip, given.split("|")))
        return _texts(row, source.columns[0], is_list=source.name in _PLURAL_COLUMNS)

    def _others(self, row: Row, kind: str) -> Iterator[str]:
        for source in self._sources["other_answers"]:
            if not (text := source.text(row)):
                continue
            # `reference_2` is one answer, even if it has a semicolon.
            is_list = not source.name[-1].isdigit()
            if kind == "span" and _PAIR_OF_NUMBERS.fullmatch(text):
                yield text
            else:
                yield from _texts(row, source.columns[0], is_list)


def with_references_joined(items: Sequence[Item], has_ids: bool) -> list[Item]:
    """Rows that ask one open question about one clip become one item with several answers."""
    alike: dict[object, list[Item]] = defaultdict(list)
    for number, item in enumerate(items):
        is_known = item.kind == "open" and item.answer and (item.audio or has_ids)
        clips = tuple(clip.path for clip in item.audio)
        asked = (has_ids and item.id, item.question, clips, item.task, item.split)
        alike[asked if is_known else number].append(item)
    return [_joined(each) if each[1:] else each[0] for each in alike.values()]


def _joined(items: list[Item]) -> Item:
    counts = Counter(answer for item in items for answer in item.answers)
    votes = Counter(answer.casefold().rstrip(".") for answer in counts.elements())
    # If both yes and no were accepted, no reply could be wrong.
    if votes["yes"] and votes["yes"] == votes["no"]:
        raise ValueError(
            f"the rows of {items[0].id} answer '{items[0].question:.60}' with yes as often as with "
            "no; remove one"
        )
    outvoted = min("yes", "no", key=votes.__getitem__)
    first, *others = (a for a, _ in counts.most_common() if a.casefold().rstrip(".") != outvoted)
    return items[0].replace(answer=first, other_answers=tuple(others) or None)


def _texts(row: Row, column: str, is_list: bool) -> list[str]:
    text = row[column]
    if _BRACKETED_WORDS.fullmatch(text) or not (
        looks_like_a_list(text) or text.startswith(('{"', "{'"))
    ):
        separator = next((each for each in "\n|" if each in text), ";") if is_list else "|"
        return list(filter(None, map(str.strip, text.split(separator))))
    return list(filter(None, _nested_texts(row.nested(column), column)))


def _nested_texts(value: object, column: str) -> Iterator[str]:
    """As in SQuAD's `{"text": ["dog"]}` and VQA's `[{"answer": "dog"}]`."""
    if isinstance(value, dict):
        if not (field := next((name for name in ("text", "answer") if name in value), None)):
            raise ValueError(
                f"{column} holds the fields {', '.join(map(str, value)):.60}; write the answer as "
                "a text or a list, or give the row its kind"
            )
        yield from _nested_texts(value[field], column)
    elif isinstance(value, list):
        if any(isinstance(each, list) for each in value):
            raise ValueError(f'{column} is not a list of texts; write it as ["one", "two"]')
        yield from (text for each in value for text in _nested_texts(each, column))
    else:
        yield cell_text(value)
