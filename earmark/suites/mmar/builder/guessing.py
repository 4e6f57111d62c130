"""Drafting wrong options again while a model can find the answer without the audio."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

from earmark.builders.builder import PlanContext
from earmark.builders.planning.drafting import Drafter, DraftRequest
from earmark.core.errors import counted
from earmark.models.prompt import Prompt
from earmark.models.structured import ModelSection
from earmark.suites.mmar.builder import prompts
from earmark.suites.mmar.builder.sheet import QuestionRow

_STEP = "guessing"
#: The guesser succeeds if it is right in a larger share of the rotations than this.
_MOST_RIGHT = 0.5

Options = Sequence[str]
#: Takes a row and the sets of wrong options that have failed. Asks for another set.
Redraft = Callable[[QuestionRow, Sequence[Options]], DraftRequest[prompts.Distractors]]


class _Outcome(BaseModel):
    #: The wrong options with which the guesser did worst.
    distractors: list[str]
    #: The share of the rotations in which it was right, with the first draft and with these.
    before: float
    after: float


@dataclass(frozen=True)
class Guessing:
    guesser: ModelSection | None
    writer: ModelSection | None
    redrafts: int
    drafter: Drafter
    context: PlanContext

    def hardened(
        self, rows: Mapping[str, QuestionRow], first: Mapping[str, Options], redraft: Redraft
    ) -> dict[str, Options]:
        """The wrong options to use for each row. The outcome is stored like a draft."""
        requests = {
            id_: DraftRequest(_Outcome, Prompt(()), [rows[id_].question, rows[id_].answer, wrong])
            for id_, wrong in first.items()
        }
        outcomes = self.drafter.draft(_STEP, requests, None)
        untried = {id_: wrong for id_, wrong in first.items() if id_ not in outcomes}
        if self.guesser and self.context.services.dry_run:
            self.context.note(f"would let {self.guesser.model} guess each new drafted question")
        elif self.guesser:
            for id_, outcome in self._tried(rows, untried, redraft).items():
                outcomes[id_] = outcome
                self.drafter.keep(id_, _STEP, requests[id_], outcome, self.guesser.model)
        if outcomes:
            self.context.note(_summary(list(outcomes.values())))
        return dict(first) | {id_: outcome.distractors for id_, outcome in outcomes.items()}

    def _tried(
        self, rows: Mapping[str, QuestionRow], first: Mapping[str, Options], redraft: Redraft
    ) -> dict[str, _Outcome]:
        outcomes = {
            id_: _Outcome(distractors=list(first[id_]), before=score, after=score)
            for id_, score in self._scores(rows, first).items()
        }
        failed = {id_: [first[id_]] for id_ in outcomes}
        for _ in range(self.redrafts):
            requests = {
                id_: redraft(rows[id_], failed[id_])
                for id_, outcome in outcomes.items()
                if outcome.after > _MOST_RIGHT and not prompts.is_yes_or_no(rows[id_])
            }
            # Only the outcome is stored, so the rounds have a drafter of their own.
            drafts = Drafter(self.context).draft("new distractors", requests, self.writer)
            new = {id_: draft.distractors for id_, draft in drafts.items()}
            scores = self._scores(rows, new)
            for id_, wrong in new.items():
                failed[id_].append(wrong)
                if id_ not in scores:  # The next build takes the row up again.
                    del outcomes[id_]
                elif scores[id_] < outcomes[id_].after:
                    before = outcomes[id_].before
                    outcomes[id_] = _Outcome(distractors=wrong, before=before, after=scores[id_])
        return outcomes

    def _scores(
        self, rows: Mapping[str, QuestionRow], wrong: Mapping[str, Options]
    ) -> dict[str, float]:
        """The share of the rotations in which the guesser is right. A failed row has none."""
        requests = {}
        for id_, others in wrong.items():
            options = [rows[id_].answer, *others]
            for place in range(len(options)):
                rotated = options[-place:] + options[:-place]
                requests[f"{place} {id_}"] = prompts.guess(rows[id_].question, rotated)
        asker, scores = Drafter(self.context), {}
        guesses = asker.draft("guesses", requests, self.guesser)
        for id_, others in wrong.items():
            names = [f"{place} {id_}" for place in range(len(others) + 1)]
            if faults := [fault for name in names for fault in asker.failures[name].values()]:
                self.drafter.failures[id_][_STEP] = faults[0]
            else:
                scores[id_] = fmean(guesses[n].place == place for place, n in enumerate(names))
        return scores


def _summary(outcomes: Sequence[_Outcome]) -> str:
    before, after = fmean(o.before for o in outcomes), fmean(o.after for o in outcomes)
    chance = fmean(1 / (len(each.distractors) + 1) for each in outcomes)
    still = sum(each.after > _MOST_RIGHT for each in outcomes)
    return (
        f"without the audio, the guesser scored {before:.0%} on the first wrong options of "
        f"{counted(len(outcomes), 'question')}, and {after:.0%} on the final ones; chance is "
        f"{chance:.0%}" + (f". It still finds {counted(still, 'answer')}" if still else "")
    )
