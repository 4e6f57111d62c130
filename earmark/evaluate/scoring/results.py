"""One request of a run, and how it turned out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from earmark.benchmark.item import Clip, Item
from earmark.core.records import Record
from earmark.language.word_accuracy import WordErrors
from earmark.models.prompt import Prompt, Reply

Outcome = Literal["correct", "wrong", "unparsed", "cut_short", "failed", "missing", "answered"]
Scorer = Literal["strict", "official"]
#: A protocol computes the first two. `--reader` adds the third, and `--samples` the last.
AnyScorer = Literal[Scorer, "reader", "majority"]
#: How a reply's choice was found. "model" is the model of `--reader`, and the rest are strict.
Rule = Literal[
    "whole reply",
    "stated answer",
    "opening",
    "conclusion",
    "only option named",
    "short form",
    "model",
]
RubricState = Literal["passed", "failed", "not judged"]

_SCORERS: tuple[Scorer, ...] = get_args(Scorer)


class RubricOutcome(Record):
    """How a reply fared on one rubric."""

    title: str
    verdict: RubricState
    #: The rubric's question, and the judge's reasons.
    text: str


def rotation_variant(rotation: int) -> str:
    """The name of an item's trial with its options or clips rotated that many times."""
    return f"rotation {rotation}" if rotation else ""


def sample_variant(variant: str, sample: int) -> str:
    """The name of a trial when it is asked again. The samples are counted from 0."""
    return ", ".join(filter(None, [variant, f"sample {sample + 1}" if sample else ""]))


@dataclass(frozen=True, slots=True)
class Trial:
    """One way of asking one item."""

    item: Item
    prompt: Prompt
    #: The right option's text or the transcript. It differs from the item's if the audio does.
    answer: str | None
    #: What distinguishes it from the item's other trials, such as "rotation 1".
    variant: str = ""
    #: The benchmark's clips in the order played, if that is not the item's own.
    played: tuple[Clip, ...] | None = None
    #: The control that it belongs to, if any. The protocol's scores leave such trials out.
    control: str = ""
    #: With `--samples`, 1 when it is asked for the second time, and so on.
    sample: int = field(default=0, kw_only=True)

    def counts_for(self, scorer: Scorer) -> bool:
        """A protocol may make further requests that are no part of a scorer's main score."""
        return True

    @property
    def not_counted_by(self) -> tuple[Scorer, ...]:
        return tuple(scorer for scorer in _SCORERS if not self.counts_for(scorer))

    @property
    def first_variant(self) -> str:
        """The variant of its first sample."""
        return self.variant.rpartition(", ")[0] if self.sample else self.variant

    @property
    def clips(self) -> tuple[Clip, ...]:
        return self.item.audio if self.played is None else self.played

    @property
    def chance(self) -> float | None:
        """What picking any option at random would score."""
        choices = () if self.item.kind == "set" else self.prompt.choices
        return choices.count(self.answer or "") / len(choices) if choices else None

    def is_answer(self, option: str) -> bool:
        return option.strip() == (self.answer or "").strip()


@dataclass(frozen=True, slots=True)
class Result:
    trial: Trial
    #: None if a predictions file has nothing for it.
    reply: Reply | None
    outcome: Outcome
    #: The strict score, from 0 to 1.
    score: float = 0
    #: The option, number, span or set that the strict parser read.
    parsed: str | None = None
    #: The published scorer's score. None if there is no such scorer, or it drops this reply.
    official_score: float | None = None
    #: Further scores by metric name, such as token F1 or a judge's rating.
    further_scores: Mapping[str, float] = field(default_factory=dict)
    #: Texts for the report, by heading, such as a judge's reasons.
    remarks: Mapping[str, str] = field(default_factory=dict)
    #: Why judging failed, if it did. The evaluated model is not at fault for this.
    judge_error: str | None = None
    #: The rule that read the choice, or None if the reply is unread.
    rule: Rule | None = None
    #: The option that the model of `--reader` found, in a reply that was otherwise unread.
    parsed_by_model: str | None = None
    rubrics: tuple[RubricOutcome, ...] = ()
    #: Only a transcript has them.
    word_errors: WordErrors | None = None
    #: The values of the user's own metrics, by name.
    own_scores: Mapping[str, float] | None = None
    #: With `--samples`, whether this sample stands for its request in the majority vote.
    wins_vote: bool = False

    @property
    def has_reply(self) -> bool:
        return self.outcome not in ("failed", "missing")

    @property
    def item(self) -> Item:
        return self.trial.item

    @property
    def recorded_score(self) -> float | None:
        """An edit that awaits a judge has no score yet, which is not the same as 0."""
        awaits_judge = self.trial.prompt.is_edit and self.official_score is None
        return None if awaits_judge else self.score
