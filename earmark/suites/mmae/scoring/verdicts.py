"""The judge's verdict on each rubric, and the scores that follow from the verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, RubricQuestion
from earmark.evaluate.scoring.results import Scorer

METRICS = ("ifr", "cr", "emr")


@dataclass(frozen=True)
class Attempt:
    """One reply of the judge. The fields are those of MMAE's `attempts_detail`."""

    choices: list[str]
    right_letter: str
    model_choice: str | None
    #: None if the reply chose no option that was offered.
    score: int | None
    raw_response: str


@dataclass
class RubricVerdict:
    rubric_id: str
    rubric: RubricQuestion
    #: How many valid votes are needed. It is zero if there is no clip, and the rubric then fails.
    due: int
    attempts: int = 0
    details: list[Attempt] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def votes(self) -> list[int]:
        return [each.score for each in self.details if each.score is not None]

    def score(self, scorer: Scorer) -> int | None:
        """Return 1 or 0, or None while the missing votes could still change the result."""
        if not self.due:
            return 0
        needed = self.due // 2 + 1 if scorer == "strict" else min(2, self.due)
        if sum(self.votes) >= needed:
            return 1
        return 0 if self.votes.count(0) > self.due - needed else None

    @property
    def is_settled(self) -> bool:
        return None not in (self.score("strict"), self.score("official"))


def item_scores(verdicts: Sequence[RubricVerdict], scorer: Scorer) -> dict[str, float]:
    """Compute "ifr", "cr" and "emr" where possible. A rubric without a verdict is not counted."""
    scores = [(verdict.rubric.category, verdict.score(scorer)) for verdict in verdicts]
    found = {
        name: fmean(known)
        for name, category in (("ifr", FOLLOWING), ("cr", CONSISTENCY))
        if (known := [score for of, score in scores if of == category and score is not None])
    }
    # Partly judged items are skipped, because counting only their failures would lower the rate.
    if scores and all(score is not None for _, score in scores):
        found["emr"] = float(all(score for _, score in scores))
    return found
