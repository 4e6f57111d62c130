"""The progress and statistics of a review, computed from the verdict log without a server."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import replace
from statistics import fmean, median
from typing import TypeVar, get_args

from pydantic import Field

from earmark.annotation.verdicts.agreement import krippendorff_alpha
from earmark.annotation.verdicts.blind_answers import first_answers, listeners_of
from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.annotation.workflow.policies import policy_of, usual_stages
from earmark.annotation.workflow.staffing import Staffing
from earmark.annotation.workflow.standings import ItemState, State, item_states
from earmark.annotation.workflow.team_process import Process
from earmark.annotation.workflow.waiting import WaitingItems, waiting_items
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.settings.policy import Policy, is_editing_queue
from earmark.core.errors import counted
from earmark.core.records import Record
from earmark.evaluate.scoring.statistics import estimate_fraction

LabelT = TypeVar("LabelT", bound=Hashable)


class StageStatus(Record):
    name: str
    #: The items that must pass it, and those that have. None for a stage outside the policy.
    due: int | None
    passed: int | None
    waiting: int
    rejected: int
    verdicts: int
    #: Krippendorff's alpha, over the `shared` tasks that several people took.
    alpha: float | None
    shared: int


class AnnotatorStatus(Record):
    pseudonym: str
    verdicts: int
    skips: int
    #: Blind answers to items that have an answer, and the share of them that is correct.
    answers: int
    accuracy: float | None
    median_s: float | None
    total_s: float
    scripted: bool


class HumanBaseline(Record):
    #: "human", or "scripted" if programs gave the answers.
    listeners: str
    items: int
    accuracy: float
    low: float
    high: float


class ReviewStatus(Record):
    format_version: int = 1
    policy: Policy
    #: Whether no item is pending. Rejected items stay in the folder, but no command counts them.
    is_met: bool
    counts: dict[State, int]
    states: dict[str, State]
    stages: tuple[StageStatus, ...]
    annotators: tuple[AnnotatorStatus, ...]
    #: Each account's pseudonym. It is never written out, so that the rest can be published.
    pseudonyms: dict[str, str] = Field(exclude=True)
    verdicts: int
    scripted_verdicts: int
    corrected_items: int
    reasons: dict[str, int]
    #: For each run, how many of its mistakes were of each kind.
    error_kinds: dict[str, dict[str, int]]
    baseline: HumanBaseline | None
    notes: tuple[str, ...]
    #: Sentences on how the team's process differs from the one in the suite's paper.
    departures: tuple[str, ...] = ()
    #: Every pending item, with who can do its next step or why nobody can.
    waiting: tuple[WaitingItems, ...] = ()


def status_of(benchmark: Benchmark) -> ReviewStatus:
    folder, policy = ReviewFolder(benchmark.root), policy_of(benchmark)
    verdict_log = VerdictLog(folder.verdicts.read())
    by_item = item_states(benchmark, policy, verdict_log)
    states = {id_: each.state for id_, each in by_item.items()}
    counts = Counter(states.values())
    # The log only grows, so a pseudonym never passes to somebody else.
    accounts = dict.fromkeys(verdict.annotator for verdict in verdict_log.entries)
    pseudonyms = {account: f"annotator-{n:02}" for n, account in enumerate(accounts, 1)}
    labelled = (verdict for verdict in verdict_log.effective if verdict.decision == "labelled")
    process = Process(policy)
    kept = tuple(item for item in benchmark if states[item.id] != "rejected")
    return ReviewStatus(
        policy=policy,
        is_met=not counts["pending"],
        counts={state: counts[state] for state in get_args(State)},
        states=states,
        stages=tuple(_stages(policy, by_item.values(), verdict_log)),
        annotators=tuple(
            _annotator(account, name, verdict_log) for account, name in pseudonyms.items()
        ),
        pseudonyms=pseudonyms,
        verdicts=len(verdict_log.effective),
        scripted_verdicts=sum(verdict.scripted for verdict in verdict_log.effective),
        corrected_items=sum(bool(item.corrections) for item in benchmark.items),
        reasons=_tally(fault for verdict in verdict_log.effective for fault in verdict.faults),
        error_kinds={
            run: _tally(verdict.reasons[0] for verdict in verdicts)
            for run, verdicts in _grouped(labelled, lambda verdict: verdict.step.about).items()
        },
        baseline=_baseline(replace(benchmark, items=kept), verdict_log),
        notes=(
            *_uncounted_notes(benchmark, verdict_log, by_item),
            *(f"held back: {each}" for each in benchmark.decisions.held),
        ),
        departures=tuple(process.departures(usual_stages(benchmark))),
        waiting=waiting_items(
            benchmark, by_item, Staffing(process, verdict_log, folder.accounts())
        ),
    )


def _stages(
    policy: Policy, states: Collection[ItemState], verdict_log: VerdictLog
) -> Iterable[StageStatus]:
    ineligible = {verdict.id for each in states for verdict in each.ineligible}
    eligible = (verdict for verdict in verdict_log.effective if verdict.id not in ineligible)
    given = _grouped(eligible, lambda verdict: verdict.step.stage)
    stopped = Counter((each.stage, each.state) for each in states if each.stage)
    planned = [stage.name for stage in policy.stages or ()]
    for name in dict.fromkeys([*planned, *(stage for stage, _ in stopped), *given]):
        comparable = (v for v in given.get(name, ()) if _comparable_value(v) is not None)
        units = [
            list(map(_comparable_value, vs))
            for vs in _grouped(comparable, lambda v: v.step).values()
        ]
        yield StageStatus(
            name=name,
            due=sum(name in each.due for each in states) if name in planned else None,
            passed=sum(name in each.passed for each in states) if name in planned else None,
            waiting=stopped[name, "pending"],
            rejected=stopped[name, "rejected"],
            verdicts=len(given.get(name, ())),
            alpha=krippendorff_alpha(units),
            shared=sum(len(unit) > 1 for unit in units),
        )


def _comparable_value(verdict: Verdict) -> Hashable:
    """The value on which two people can agree.

    For an answer this is its position. Texts differ between items, so chance agreement on them
    would seem to be zero.
    """
    if verdict.decision == "answered":
        return verdict.position
    if is_editing_queue(verdict.step.queue) or not verdict.step.item:
        return None
    return verdict.reasons[0] if verdict.decision == "labelled" else verdict.decision


def _annotator(account: str, pseudonym: str, verdict_log: VerdictLog) -> AnnotatorStatus:
    own = [verdict for verdict in verdict_log.effective if verdict.annotator == account]
    logged = [verdict for verdict in verdict_log.entries if verdict.annotator == account]
    results = [verdict.is_right for verdict in own if verdict.is_right is not None]
    seconds = [verdict.seconds for verdict in own if verdict.seconds is not None]
    return AnnotatorStatus(
        pseudonym=pseudonym,
        verdicts=len(own),
        skips=len({verdict.annotation for verdict in logged if verdict.decision == "skipped"}),
        answers=len(results),
        accuracy=fmean(results) if results else None,
        median_s=median(seconds) if seconds else None,
        total_s=sum(seconds),
        scripted=all(verdict.scripted for verdict in logged),
    )


def _baseline(benchmark: Benchmark, verdict_log: VerdictLog) -> HumanBaseline | None:
    answers = first_answers(benchmark, verdict_log)
    if not (graded := [(i, v) for i, v in answers if v.is_right is not None]):
        return None
    estimate = estimate_fraction(
        [float(bool(verdict.is_right)) for _, verdict in graded], [item.group for item, _ in graded]
    )
    return HumanBaseline(
        listeners=listeners_of(answers),
        items=len(graded),
        accuracy=estimate.value,
        low=estimate.low,
        high=estimate.high,
    )


def _uncounted_notes(
    benchmark: Benchmark, verdict_log: VerdictLog, by_item: Mapping[str, ItemState]
) -> Iterable[str]:
    current = {verdict.id for item in benchmark.items for verdict in verdict_log.history(item)}
    groups = {
        "invalid": [verdict for verdict in verdict_log.entries if verdict.decision == "invalid"],
        "a blind answer was changed later, and the first one stands": verdict_log.changed_answers,
        "the same person had already done the task": verdict_log.repeats,
        "the annotator had seen the item before, or is not listed for the stage": [
            verdict for each in by_item.values() for verdict in each.ineligible
        ],
        "the item has since changed or been removed": [
            verdict
            for verdict in verdict_log.effective
            if verdict.step.item and verdict.id not in current
        ],
    }
    for why, verdicts in groups.items():
        if verdicts:
            example = verdicts[0].step.item or "a form"
            yield f"{counted(len(verdicts), 'verdict')} not counted, such as on {example}: {why}"


def _grouped(
    verdicts: Iterable[Verdict], label_of: Callable[[Verdict], LabelT]
) -> dict[LabelT, list[Verdict]]:
    groups = defaultdict(list)
    for verdict in verdicts:
        groups[label_of(verdict)].append(verdict)
    return groups


def _tally(words: Iterable[str]) -> dict[str, int]:
    return dict(Counter(words).most_common())
