"""What the review commands print."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.cli.output import percent, print_table, say, say_notes
from earmark.core.errors import EarmarkError, counted, listing
from earmark.core.times import describe_duration

if TYPE_CHECKING:
    from earmark.annotation.label_studio.pulling import PullSummary
    from earmark.annotation.label_studio.pushing import PushSummary
    from earmark.annotation.workflow.status import ReviewStatus
    from earmark.annotation.workflow.waiting import WaitingItems


def print_push(summary: PushSummary) -> None:
    if summary.pulled.new or summary.pulled.notes or summary.pulled.label_files:
        print_pull(summary.pulled)
    withdrawn = f", and withdrew {summary.withdrawn:,} no longer needed" * bool(summary.withdrawn)
    say(f"Created {counted(summary.created, 'task')}{withdrawn}.")
    if summary.queues:
        rows = ([q.title, q.link, f"{q.created:,}", f"{q.waiting:,}"] for q in summary.queues)
        print_table(["queue", "link", "new", "waiting"], rows, text_columns=2)
        if summary.link:
            say(f"This link leads each annotator to their next task: {summary.link}")
    for line in (*_waiting_lines(summary.waiting), *_warnings(summary)):
        say(line)


def print_watch(rounds: Iterable[PushSummary | EarmarkError | None]) -> None:
    """Print the first push in full, and after that only what is new."""
    said: list[str] = []
    is_first = True
    for outcome in filter(None, rounds):
        if isinstance(outcome, EarmarkError):
            standing = [f"Trying again until this passes: {outcome}"]
        else:
            blocked = [group for group in outcome.waiting if group.obstacle]
            standing = [*_waiting_lines(blocked), *_warnings(outcome)]
            standing += [f"Note: {note}" for note in outcome.pulled.notes]
            if is_first:
                print_push(outcome)
                is_first, said = False, list(standing)
            else:
                _print_round(outcome)
            if not (outcome.waiting or outcome.queues):
                standing.append("The policy is met, and no task is open.")
        for line in standing:
            if line not in said:
                say(line)
        said = standing


def print_labelling(path: Path, *, as_json: bool = False) -> None:
    """How far the queue `label` is, for each folder of recordings that has one."""
    from earmark.api.labelling import labelling_progress, started_folders

    for folder in started_folders(path):
        found = labelling_progress(folder, path)
        faults = [*found.unplayable, *found.mislabelled]
        if as_json:
            waiting = [part.title for part, _ in found.open_parts]
            print(json.dumps({"finished": found.finished, "open": waiting, "faults": faults}))
            continue
        total = counted(found.finished + len(found.open_parts), "part")
        say(f"label: {found.finished:,} of {total} of the recordings in {folder.root} are done.")
        if faults:
            say(listing("These cannot be labelled", faults, most=20))


def _print_label_files(summary: PullSummary) -> None:
    if files := summary.label_files:
        say(f"Wrote {counted(len(files), 'label file')}, such as {files[0]}. Build to use them.")


def _print_round(summary: PushSummary) -> None:
    _print_label_files(summary.pulled)
    if summary.pulled.new or summary.created:
        pending = sum(len(group.items) for group in summary.waiting)
        say(
            f"{time.strftime('%H:%M:%S')} Pulled {counted(len(summary.pulled.new), 'verdict')} and "
            f"created {counted(summary.created, 'task')}. Items pending: {pending:,}."
        )
        _print_invalid(summary.pulled)
    for queue in summary.queues:
        if not summary.link and queue.created and not queue.waiting:
            say(f"  {queue.title}: {queue.link}")


def _warnings(summary: PushSummary) -> list[str]:
    lines = [f"Note: {note}" for note in summary.notes]
    if summary.unplayable:
        headline = f"Not sent, because the audio cannot be played ({len(summary.unplayable):,})"
        lines.append(listing(headline, summary.unplayable, most=20))
    if summary.mislabelled:
        headline = f"Not sent, because the labels have a fault ({len(summary.mislabelled):,})"
        lines.append(listing(headline, summary.mislabelled, most=20))
    return lines


def _waiting_lines(groups: Sequence[WaitingItems]) -> list[str]:
    """One line for each obstacle, and one for each stage with how many items each person can do."""
    lines = []
    for stage in dict.fromkeys(group.stage for group in groups):
        open_groups = [group for group in groups if group.stage == stage and group.people]
        total = sum(len(group.items) for group in open_groups)
        counts = Counter(p for group in open_groups for p in group.people * len(group.items))
        people = (p if n == total else f"{p} ({n:,} of them)" for p, n in sorted(counts.items()))
        if total:
            lines.append(f"{stage}: {counted(total, 'item')} can be done by {', '.join(people)}.")
    for group in groups:
        if group.obstacle:
            items = f"{counted(len(group.items), 'item')}, such as {group.items[0]}"
            lines.append(f"{group.stage}: nobody can do {items}. {group.obstacle}")
    return lines


def print_status(found: ReviewStatus) -> None:
    _print_counts(found)
    _print_stages(found)
    for line in (*_waiting_lines(found.waiting), *found.departures):
        say(line)
    _print_annotators(found)
    _print_findings(found)


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def print_pull(summary: PullSummary) -> None:
    kinds = _listed(Counter(verdict.decision for verdict in summary.new))
    scripted = sum(verdict.scripted for verdict in summary.new)
    origin = f" ({scripted:,} scripted)" if scripted else ""
    if summary.new or not summary.label_files:
        say(f"Pulled {counted(len(summary.new), 'new verdict')}{origin}{kinds and ': '}{kinds}.")
    _print_label_files(summary)
    if summary.corrected_items:
        say(f"Corrected {counted(summary.corrected_items, 'item')}.")
    _print_invalid(summary)
    for sheet in summary.sheets:
        say(f"The collected rows are in {sheet}.")
    say_notes(summary.notes)


def _print_invalid(summary: PullSummary) -> None:
    if invalid := [
        f"{verdict.step.item or 'a form'}, {verdict.annotator}: {verdict.problem}"
        for verdict in summary.new
        if verdict.problem
    ]:
        say(listing("Not counted (a push asks again if necessary)", invalid, most=20))


def print_states(found: ReviewStatus) -> None:
    _print_counts(found)
    for line in _waiting_lines([group for group in found.waiting if group.obstacle]):
        say(line)


def _print_counts(found: ReviewStatus) -> None:
    if found.states:
        counts = _listed({str(state): count for state, count in found.counts.items()})
        say(f"Items: {counts}. The policy is {'met' if found.is_met else 'not met yet'}.")


def _print_stages(found: ReviewStatus) -> None:
    print_table(
        ["stage", "passed", "waiting", "rejected", "verdicts", "agreement"],
        (
            [
                stage.name,
                "" if stage.due is None else f"{stage.passed:,} of {stage.due:,}",
                f"{stage.waiting:,}",
                f"{stage.rejected:,}",
                f"{stage.verdicts:,}",
                "" if stage.alpha is None else f"alpha {stage.alpha:.2f} on {stage.shared:,}",
            ]
            for stage in found.stages
        ),
    )


def _print_annotators(found: ReviewStatus) -> None:
    if not found.annotators:
        return
    say()
    print_table(
        ["annotator", "verdicts", "skips", "right when blind", "median time", "total time"],
        (
            [
                f"{account} ({each.pseudonym}{', scripted' if each.scripted else ''})",
                f"{each.verdicts:,}",
                f"{each.skips:,}",
                f"{percent(each.accuracy)} % of {each.answers:,}" if each.answers else "",
                "" if each.median_s is None else describe_duration(each.median_s),
                describe_duration(each.total_s) if each.total_s else "",
            ]
            for account, each in zip(found.pseudonyms, found.annotators, strict=True)
        ),
    )
    say()


def _print_findings(found: ReviewStatus) -> None:
    from earmark.annotation.verdicts.verdict import shown_reason

    if found.corrected_items:
        say(f"Corrected: {counted(found.corrected_items, 'item')}.")
    if found.reasons:
        reasons = {shown_reason(reason): count for reason, count in found.reasons.items()}
        say(f"Reasons against items: {_listed(reasons)}.")
    for run, kinds in found.error_kinds.items():
        say(f"Errors of {run}: {_listed(kinds)}.")
    if baseline := found.baseline:
        say(
            f"{baseline.listeners.capitalize()} baseline: {percent(baseline.accuracy)} % right "
            f"({percent(baseline.low)}-{percent(baseline.high)}) on "
            f"{counted(baseline.items, 'item')}."
        )
    say_notes(found.notes)
