"""The published rule of MMAR and MMAU for a right answer, reproduced with its faults."""

import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

from earmark.benchmark.item import Item
from earmark.core.errors import counted
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, numbered
from earmark.evaluate.scoring.metrics import Metric, sliced_means
from earmark.evaluate.scoring.population import item_count
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.prompt import Prompt


class WordMatchProtocol(Protocol):
    """A protocol whose official score is `official_match`."""

    #: The tags by which the scores are broken down.
    SLICES: ClassVar[tuple[str, ...]] = ()

    def request(self) -> str:
        """The last line of the prompt."""
        return "Reply with the exact text of one option and nothing else."

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        """The options have no letters, because the official rule gives a letter no credit."""
        text = "\n".join([item.question, *(f"- {choice}" for choice in choices), self.request()])
        audio = numbered([playback.original(clip) for clip in item.audio])
        return Prompt((*audio, text), tuple(choices))

    def official_score(self, trial: Trial, text: str | None) -> float | None:
        if text is None or trial.answer is None:
            return None
        return float(official_match(text, trial.answer, trial.prompt.choices))

    def explain_official_score(self, result: Result) -> str:
        text, trial = self.official_text(result.reply) if result.reply else "", result.trial
        explanation = explain_match(text, trial.answer or "", trial.prompt.choices)
        if result.official_score and result.parsed is None:
            return f"{explanation} The strict reader found no single choice in it."
        return explanation

    def metrics(self, results: Sequence[Result]) -> Iterable[Metric]:
        tags = self.SLICES
        yield from sliced_means("accuracy", "strict", results, lambda r: r.score, tags)
        yield from sliced_means("accuracy", "official", results, lambda r: r.official_score, tags)

    def notes(self, results: Sequence[Result]) -> Iterable[str]:
        for sentence, members in self.noted_cases(results).items():
            if members:
                count = counted(item_count(members), "item")
                yield f"{sentence.format(count)}, such as '{members[0].item.id}'."

    def noted_cases(self, results: Sequence[Result]) -> dict[str, list[Result]]:
        """Sentences with a place for a count, each with the results that it is about."""
        return {
            "The official scores leave out {} without a reply or an answer": [
                r for r in results if r.official_score is None
            ],
            "The official rule rejects the right option on {}": [
                r for r in results if r.score and r.official_score == 0
            ],
            "The official rule accepts a reply that chose a wrong option on {}": [
                r for r in results if r.official_score and r.outcome == "wrong"
            ],
            "The official rule accepts a reply in which the strict reader found no single choice "
            "on {}": [r for r in results if r.official_score and r.parsed is None],
        }


def official_match(reply: str, answer: str, choices: Sequence[str]) -> bool:
    """Whether the reply has all the answer's words, and none that only other options have."""
    said, wanted = _words(reply), _words(answer)
    forbidden = set[str]().union(*map(_words, choices)) - wanted
    return bool(said) and wanted <= said and said.isdisjoint(forbidden)


def explain_match(reply: str, answer: str, choices: Sequence[str]) -> str:
    """Why `official_match` accepts or rejects the reply."""
    said, wanted = _words(reply), _words(answer)
    if missing := sorted(wanted - said):
        return f"The official rule needs every word of the answer, and '{missing[0]}' is missing."
    for choice in choices:
        if foreign := sorted(said & _words(choice) - wanted):
            return f"The word '{foreign[0]}' belongs to another option, '{choice}'."
    return "The reply has all the words of the answer, and the official rule asks for no more."


def wrongly_accepted(answer: str, choices: Sequence[str]) -> list[str]:
    """Return the wrong options that the rule accepts because it ignores word order."""
    return [each for each in choices if each != answer and official_match(each, answer, choices)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
