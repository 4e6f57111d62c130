"""Who is offered each step, so that the team can still finish the item afterwards."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import Accounts, VerdictLog
from earmark.annotation.workflow.independence import Check, Encounter
from earmark.annotation.workflow.standings import ItemState, Need
from earmark.annotation.workflow.team_process import Process
from earmark.benchmark.settings.policy import REVISION, is_editing_queue

#: How long a task is kept for its author, or from somebody who left it. After that anybody may
#: take it, so that one absent person cannot hold up an item.
RESERVATION = timedelta(days=1)

_Known = frozenset[tuple[str, Encounter]]
#: Anybody can correct and adjudicate, but then cannot check.
_EDITOR = Check("", is_blind=False, people=1, by=None)


def is_recent(verdict: Verdict) -> bool:
    return verdict.created_at > (datetime.now(UTC) - RESERVATION).isoformat()


class Staffing:
    def __init__(self, process: Process, verdict_log: VerdictLog, accounts: Accounts) -> None:
        self.process = process
        self._verdict_log = verdict_log
        logged = frozenset(verdict.annotator for verdict in verdict_log.entries)
        self._accounts = frozenset(accounts.emails) or logged
        self._active = logged & self._accounts
        #: The maintainer is one of them only after a first verdict.
        self.annotators = self._accounts - ({accounts.maintainer} - logged)
        #: Those whom we count on. Once the stated team is at work, unused accounts are not.
        self.members = self.annotators
        if (team := process.policy.team) and len(self._active) >= team:
            self.members = self._active

    def offered(self, need: Need, state: ItemState | None = None) -> frozenset[str]:
        """The accounts that may take the step now. A form has no `state`."""
        people = frozenset(filter(need.admits, self._accounts))
        attempts = [each for each in self._verdict_log.attempts(need.step) if is_recent(each)]
        if attempts and attempts[-1].is_returned and attempts[-1].annotator in people:
            return frozenset({attempts[-1].annotator})
        if state and self.process.independence == "required":
            people = self._without_stranding(people, need, state)
        # When all of them have left it to the others, it comes back to all of them.
        left = (each for each in attempts if each.decision == "skipped" or each.is_second_thought)
        skips = Counter({each.annotation: each.annotator for each in left}.values())
        people = _best(people, skips.__getitem__, self.members)
        if state and self.process.independence == "preferred":
            people = _best(people, _familiarity(need, state), self.members)
        return people

    def _without_stranding(
        self, people: frozenset[str], need: Need, state: ItemState
    ) -> frozenset[str]:
        """Those whose taking the step leaves the fewest places in the item's checks unfilled."""
        known = frozenset((each.annotator, Encounter.of(each)) for each in state.encounters)
        settled = {*state.passed, *(cause.step.stage for cause in need.causes)}
        remaining = tuple(
            check
            for check in state.checks
            if need.step.stage == REVISION or check.stage not in settled
        )
        # A later correction would make every check necessary again.
        after_correction = (*state.checks, _EDITOR)
        taken = Encounter.at(need.step)
        for checks, team in (
            (remaining, self.members),
            (after_correction, self.members),
            (after_correction, self._active),  # an account that was never used may never be
        ):
            people = _least_harmful(people, taken, checks, known, team)
        return people


@lru_cache(maxsize=4096)
def _least_harmful(
    people: frozenset[str],
    taken: Encounter,
    checks: tuple[Check, ...],
    known: _Known,
    team: frozenset[str],
) -> frozenset[str]:
    newcomers = team - {person for person, _ in known}
    if len(newcomers) > sum(check.people for check in checks) and not any(c.by for c in checks):
        return people  # a large team needs no search

    def unfilled(person: str) -> int:
        return _unfilled_places(checks, known | {(person, taken)}, team | {person})

    return _best(people, unfilled, team)


def _unfilled_places(checks: Sequence[Check], known: _Known, team: Collection[str]) -> int:
    """How many places stay empty if each person takes at most one."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    encounters: dict[str, list[Encounter]] = defaultdict(list)
    for person, encounter in known:
        encounters[person].append(encounter)

    def fits(person: str, check: Check) -> bool:
        is_ruled_out = any(each.rules_out(check) for each in encounters[person])
        return check is _EDITOR or (not is_ruled_out and (not check.by or person in check.by))

    places = [[fits(p, check) for p in team] for check in checks for _ in range(check.people)]
    table = np.array(places, dtype=int).reshape(len(places), len(team))
    return len(places) - int(table[linear_sum_assignment(table, maximize=True)].sum())


def _familiarity(need: Need, state: ItemState) -> Callable[[str], tuple[bool, ...]]:
    """For a team that is too small to be independent: the lower, the better a person suits."""
    others = [each for each in state.encounters if each.step.stage != need.step.stage]
    met = {each.annotator for each in others if each.is_usable}
    edited = {e.annotator for e in others if e.is_usable and is_editing_queue(e.step.queue)}
    saw_answer = {each.annotator for each in state.encounters if not each.step.is_blind}
    if need.step.is_blind:
        return lambda person: (person in saw_answer, person in met)
    if need.step.queue == "verify":
        return lambda person: (person in edited, person in met)
    # Corrections and rulings stay with the same people, so that the others can still check.
    ruled = {each.annotator for each in state.encounters if each.step.queue == "adjudicate"}
    edited = {e.annotator for e in state.encounters if is_editing_queue(e.step.queue)}
    return lambda person: (person not in edited | ruled,)


def _best(
    people: frozenset[str], cost: Callable[[str], Any], team: Collection[str]
) -> frozenset[str]:
    """The people who suit at least as well as the best of those who belong to the team."""
    costs = {person: cost(person) for person in people}
    if not (in_team := [costs[person] for person in people if person in team]):
        return people
    return frozenset(person for person in people if costs[person] <= min(in_team))
