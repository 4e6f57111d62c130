"""The user's own metrics: functions from a reply and its item to a number."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, Self, TypeAlias, get_args

import numpy as np

from earmark.benchmark.item import Item
from earmark.benchmark.suite import MetricDescription, Suite
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted
from earmark.core.own_code import described_error, load_own_code
from earmark.core.records import Record
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.metrics import Metric, sliced_means, slicing_tags
from earmark.evaluate.scoring.results import AnyScorer, Result
from earmark.models.function import definition_of
from earmark.models.thinking import split_thinking

MetricFunction: TypeAlias = Callable[[str, Item], float | None]


class MetricRecord(Record):
    """What a run keeps of one of these metrics. It is never code that could run."""

    meaning: str
    unit: str
    lower_is_better: bool
    #: Two runs with the same digest used the same function.
    code_digest: str

    def described(self, name: str) -> MetricDescription:
        meaning = f"{self.meaning} {'Lower' if self.lower_is_better else 'Higher'} is better."
        return MetricDescription(
            name, meaning.strip(), lower_is_better=self.lower_is_better, unit=self.unit
        )


@dataclass(frozen=True)
class OwnMetric:
    function: MetricFunction
    lower_is_better: bool = False
    unit: str = ""

    def __call__(self, reply: str, item: Item) -> float | None:
        return self.function(reply, item)

    @classmethod
    def of(cls, given: MetricFunction | str) -> Self:
        """From a function, or from its address `FILE.py:NAME`."""
        found: Any = load_own_code(given).target if isinstance(given, str) else given
        own = found if isinstance(found, cls) else cls(found)
        try:
            inspect.signature(own.function).bind("", None)
        except (TypeError, ValueError):
            raise InputError(
                f"The metric {getattr(found, '__name__', given)} must be a function that takes "
                "two arguments: the reply and its item."
            ) from None
        if not own.name.isidentifier():
            raise InputError("A metric is named after its function. Write it with `def`.")
        return own

    @property
    def name(self) -> str:
        return str(getattr(self._unwrapped, "__name__", ""))

    @property
    def record(self) -> MetricRecord:
        first_paragraph = (inspect.getdoc(self._unwrapped) or "").partition("\n\n")[0]
        return MetricRecord(
            meaning=" ".join(first_paragraph.split()),
            unit=self.unit,
            lower_is_better=self.lower_is_better,
            code_digest=digest_of(definition_of(self.function))[:16],
        )

    @property
    def _unwrapped(self) -> object:
        return self.function.func if isinstance(self.function, partial) else self.function

    def value_for(self, result: Result) -> float | None:
        """A request without a reply is scored as an empty reply, if the function takes one."""
        reply, trial, item = result.reply, result.trial, result.item
        text = reply.audio or split_thinking(reply.text)[0] if reply and result.has_reply else ""
        if (trial.answer, trial.prompt.choices) != (item.answer, item.choices):
            item = item.replace(answer=trial.answer, choices=trial.prompt.choices)
        try:
            value: object = self.function(text, item)
        except Exception as error:
            if not result.has_reply:
                return None
            raise self._refusal(described_error(error), text, item) from error
        if value is None:
            return None
        if not (isinstance(value, Real | np.bool_) and math.isfinite(number := float(value))):
            raise self._refusal(f"it returned {value!r:.60}, which is no number", text, item)
        return number

    def _refusal(self, reason: str, text: str, item: Item) -> InputError:
        return InputError(
            f"The metric {self.name} failed on the reply {text!r:.80} to {item.id}: {reason}. It "
            "must return a number for any reply, or None to leave the item out. Correct it and "
            "run the command again. The replies are kept."
        )


def metric(
    *, lower_is_better: bool = False, unit: str = ""
) -> Callable[[MetricFunction], OwnMetric]:
    """A decorator that gives the direction and the unit of your own metric."""
    return partial(OwnMetric, lower_is_better=lower_is_better, unit=unit)


def check_names(metrics: Sequence[OwnMetric], suite: Suite) -> None:
    names = [each.name for each in metrics]
    for name in names:
        if name in get_args(AnyScorer) or describe_metric(name, suite).meaning:
            raise InputError(f"Earmark has a score called '{name}'. Rename your function.")
        if names.count(name) > 1:
            raise InputError(f"Two metrics are called '{name}'. Rename one, or give it only once.")


def with_own_scores(results: Sequence[Result], metrics: Sequence[OwnMetric]) -> Sequence[Result]:
    def scored(result: Result) -> Result:
        values = ((each.name, each.value_for(result)) for each in metrics)
        return replace(result, own_scores={name: v for name, v in values if v is not None})

    return list(map(scored, results)) if metrics else results


def own_means(results: Sequence[Result], metrics: Iterable[OwnMetric]) -> Iterator[Metric]:
    results = [result for result in results if result.trial.counts_for("strict")]
    for own in metrics:
        score_of = partial(_own_score, own.name)
        is_signed = any((score_of(result) or 0) < 0 for result in results)
        for mean in sliced_means(own.name, "strict", results, score_of, slicing_tags(results)):
            yield mean.replace(unit=own.unit, low=mean.low if is_signed else max(mean.low, 0))


def own_metric_notes(results: Sequence[Result], metrics: Iterable[OwnMetric]) -> Iterator[str]:
    for own in metrics:
        if left := [result for result in results if _own_score(own.name, result) is None]:
            yield (
                f"{own.name} gave no number for {counted(len(left), 'request')}, such as "
                f"'{left[0].item.id}', and leaves them out."
            )


def _own_score(name: str, result: Result) -> float | None:
    return (result.own_scores or {}).get(name)
