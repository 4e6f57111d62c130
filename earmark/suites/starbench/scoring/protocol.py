"""The `starbench` protocol."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import ascii_uppercase

from earmark.benchmark.item import Item
from earmark.benchmark.variants import scored_items
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.prompt import Reply
from earmark.report.blocks import Section
from earmark.suites.starbench.scoring.averaging import TABLE, star_metrics
from earmark.suites.starbench.scoring.notes import caveats
from earmark.suites.starbench.scoring.official import official_letter
from earmark.suites.starbench.scoring.sections import star_sections
from earmark.suites.starbench.scoring.trials import StarBenchOptions, trials_of
from earmark.suites.starbench.taxonomy import order_text

_NUMBER = r"(?:clip ?)?([123])"
_THEN = r"(?:[\s,]*(?:-+>?|[→>⇒–]|(?:and )?then)\s*|,\s*|\s)"
_ORDER = re.compile(rf"\b{_NUMBER}{_THEN}{_NUMBER}{_THEN}{_NUMBER}\b", re.IGNORECASE)


class StarBenchProtocol(Protocol):
    OPTIONS = StarBenchOptions
    ROTATES = True
    TABLE = TABLE
    REPLY_COLUMN = "model_response"  # In its results, `prediction` is the letter that was read.

    options: StarBenchOptions

    def trials(self, item: Item, playback: Playback) -> Iterable[Trial]:
        return trials_of(item, self.options, playback)

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        result = super().grade(trial, reply)
        if reply and trial.item.task == "temporal" and result.outcome == "unparsed":
            # An order may be spelt `2-1-3`, or with other arrows than the options have.
            text = _ORDER.sub(lambda match: order_text(tuple(map(int, match.groups()))), reply.text)
            respelt = super().grade(trial, reply.replace(text=text))
            return replace(respelt, reply=reply, official_score=result.official_score)
        return result

    def official_score(self, trial: Trial, text: str | None) -> float | None:
        choices = trial.prompt.choices
        if text is None or trial.answer not in choices[: len(ascii_uppercase)]:
            return 0
        return float(official_letter(text, choices) == ascii_uppercase[choices.index(trial.answer)])

    def metrics(self, results: Sequence[Result]) -> Iterable[Metric]:
        return star_metrics(results)

    def notes(self, results: Sequence[Result]) -> Iterable[str]:
        return caveats(scored_items(self.benchmark.items), results, self.options)

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterable[Section]:
        return star_sections(results, metrics)
