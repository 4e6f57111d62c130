"""Checks of one item's question, options and answer."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from pathlib import PureWindowsPath

from earmark.benchmark.answer_values import check_value
from earmark.benchmark.item import Item
from earmark.benchmark.option_order import movable_options, order_dependent_options
from earmark.core.errors import counted
from earmark.evaluate.asking.option_labels import option_labels
from earmark.evaluate.reading.mentions import find_mentions
from earmark.formats.value_cells import VALUE_KINDS
from earmark.language.span_answers import parse_span
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.subject import grouped
from earmark.qa.wording import holds_phrase, quoted, words

INVISIBLE = re.compile("[\u200b\u2060\ufeff\x00-\x08\x0b-\x1f]")
_SHORTEST_REVEALING_ANSWER = 4
_SLACK_OF_A_SPAN_S = 0.1
_LONGEST_CASE_SENSITIVE = 4
# "Is he drunk?" names the answer "Drunk" without giving it away, as does "rain or hail?".
_PROPOSES = re.compile(
    r"(?:^|[.,?] )(?:is|are|was|were|do|does|did|has|have|can|could|will|would)\b"
    r"|\b(?:or|if|whether)\b|还是|是否|吗",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？\n]")
_CONCLUDES = re.compile(
    r"\b(?:so|thus|hence|therefore|the (?:correct |final )?answer is)\b|所以|因此|答案是",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(
    r"n[’']t\b|\b(?:not|no|never|cannot|than|except|unlike|instead|but|rul\w+ out|exclud\w+"
    r"|eliminat\w+|wrong|incorrect|unlikely)\b|不|排除",
    re.IGNORECASE,
)
_MOST_WORDS_BESIDE_A_CONCLUSION = 6


class AnswerAmongOptions(Check):
    """An answer that is missing, is not among the options, or is not of its kind."""

    SEVERITY = "error"

    def findings(self) -> Iterator[Finding]:
        for task, items in self.subject.tasks.items():
            asked = [item for item in items if item.kind != "edit"]
            if asked and not any(item.answer for item in asked):
                message = (
                    f"None of the {counted(len(asked), 'item')} of {task} has an answer, so "
                    "answers were not checked. If they are not withheld on purpose, map the "
                    "answer column."
                )
                yield self.finding(message, severity="warning", task=task)
            else:
                yield from (self.finding(m, [item]) for item in asked for m in self.faults(item))

    def faults(self, item: Item) -> Iterator[str]:
        if not (item.answer or "").strip():
            yield "The item has no answer. Add one."
        elif item.kind in VALUE_KINDS:
            yield from self._faults_of_value(item)
        elif item.answer and item.choices and item.answer not in item.choices:
            nearest = difflib.get_close_matches(item.answer, item.choices, n=1)
            remedy = (
                f"Did you mean {quoted(nearest[0])}?"
                if nearest
                else "Add it as an option, or correct the answer."
            )
            yield f"The answer {quoted(item.answer)} is not among the options. {remedy}"

    def _faults_of_value(self, item: Item) -> Iterator[str]:
        try:
            check_value(item)
        except ValueError as error:
            yield f"The {item.kind} cannot be scored: {error}."
            return
        lengths_s = self.subject.durations_s(item) if item.kind == "span" else ()
        for answer in item.answers if lengths_s else ():
            if parse_span(answer).end_s > max(lengths_s) + _SLACK_OF_A_SPAN_S:
                yield (
                    f"The span {answer} ends after the clip, which lasts {max(lengths_s):.1f} s. "
                    "Give its times in seconds from the start of the clip."
                )


class OptionList(Check):
    """Options that are empty, repeated or too few, and an empty question."""

    SEVERITY = "error"

    def faults(self, item: Item) -> Iterator[str]:
        if not item.question.strip():
            yield "The question is empty. Write it."
        if len(item.choices) == 1:
            yield "The item has only one option. Add more."
        for number, choice in enumerate(item.choices, 1):
            if not choice.strip():
                yield f"Option {number} is empty. Write it, or remove it."
        for alike in grouped(filter(str.strip, item.choices), _as_read).values():
            if len(alike) > 1:
                yield f"The option {quoted(alike[0])} is offered {len(alike)} times. Replace one."


def _as_read(choice: str) -> str:
    """Short options keep their case: the chords `CM7` and `Cm7` differ, as do `IV` and `iv`."""
    text = " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", choice)).split()).rstrip(".")
    return " ".join(word if _may_be_notation(word) else word.casefold() for word in text.split(" "))


def _may_be_notation(word: str) -> bool:
    return bool(re.fullmatch(r"(?:[A-Ga-g][#b]?[Mm]?\d*|[IViv]+\d*|[-–,/])+", word)) and (
        len(word) <= _LONGEST_CASE_SENSITIVE or not word.isalpha()
    )


class Whitespace(Check):
    """Spaces, line breaks or invisible characters around a question or an option."""

    def faults(self, item: Item) -> Iterator[str]:
        texts = {"the question": item.question}
        texts |= {f"option {number}": choice for number, choice in enumerate(item.choices, 1)}
        stray = [
            f"{place} ({quoted(text)})"
            for place, text in texts.items()
            if text.strip() and (text != text.strip() or INVISIBLE.search(text))
        ]
        if stray:
            yield f"There is stray whitespace in {' and '.join(stray)}. Remove it."


class OrderDependentOption(Check):
    """Options such as "both A and B", which break when the options are moved."""

    def findings(self) -> Iterator[Finding]:
        for item in self.subject.items:
            if not (dependent := order_dependent_options(item.choices)):
                continue
            is_last = movable_options(item.choices) == len(item.choices) - 1
            risk = (
                "It is the last option and Earmark keeps it there, but a tool that shuffles "
                "options will move it."
                if is_last
                else "Its meaning depends on their order or their letters."
            )
            yield self.finding(
                f"The option {quoted(dependent[0])} refers to other options. {risk} Write out "
                "what it means.",
                [item],
                severity="note" if is_last else "warning",
            )


class AnswerInQuestion(Check):
    """A question that contains its answer, and none of the other options."""

    def faults(self, item: Item) -> Iterator[str]:
        if _gives_away(item.question, item) and not _PROPOSES.search(item.question):
            yield (
                f"The question {quoted(item.question)} contains the answer "
                f"{quoted(item.answer or '')} and no other option. Reword it."
            )


class AnswerInFileName(Check):
    """Paths of clips that contain the answer, and none of the other options."""

    def findings(self) -> Iterator[Finding]:
        for task, items in self.subject.tasks.items():
            revealing = [(item, path) for item in items for path in self._revealing_paths(item)]
            if revealing:
                (example, path), named = revealing[0], {item.id: item for item, _ in revealing}
                yield self.finding(
                    f"In {task}, the clip's path contains the answer of "
                    f"{counted(len(named), 'item')}, for example {quoted(path)} contains "
                    f"{quoted(example.answer or '')}. Earmark does not show paths to models, but "
                    "other tools may. Name the files by their digests.",
                    named.values(),
                )

    @staticmethod
    def _revealing_paths(item: Item) -> Iterator[str]:
        for clip in item.audio:
            path = clip.published_path or clip.path
            # Every clip is in audio/, and ends in .wav, whatever its answer.
            stem = str(PureWindowsPath(path)).removeprefix("audio\\").rpartition(".")[0]
            if clip.recipe_sha256 is None and _gives_away(stem, item, shortest=3):
                yield path


def _gives_away(text: str, item: Item, shortest: int = _SHORTEST_REVEALING_ANSWER) -> bool:
    answer = item.answer or ""
    return (
        answer in item.choices
        and len(re.sub(r"[\W\d_]", "", answer).encode()) >= shortest
        and holds_phrase(text, answer)
        and not any(holds_phrase(text, choice) for choice in item.choices if choice != answer)
    )


class ReasoningConclusion(Check):
    """Reference reasoning that concludes with an option other than the answer."""

    def faults(self, item: Item) -> Iterator[str]:
        if not item.thinking or item.answer not in item.choices:
            return
        last = [part for part in _SENTENCE_END.split(item.thinking) if words(part)][-1:]
        *reasons, conclusion = _CONCLUDES.split("".join(last))
        if not reasons or _QUALIFIES.search(conclusion):
            return
        mentions = find_mentions(conclusion, item.choices, option_labels(item.choices))
        named = {item.choices[m.option] for m in mentions if not m.is_label}
        if len(named) != 1 or item.answer in named:
            return
        option = named.pop()
        if len(words(conclusion)) - len(words(option)) <= _MOST_WORDS_BESIDE_A_CONCLUSION:
            yield (
                f"The reasoning ends on {quoted(option)}, but the answer is "
                f"{quoted(item.answer)}: {quoted(last[0])}. Listen, and correct one of the two."
            )
