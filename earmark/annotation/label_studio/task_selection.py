"""Choosing the work that a push sends."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from earmark.annotation.queues import LABEL_QUEUE, form_names, load_queue, queue_names
from earmark.annotation.queues.queue import Data, passage
from earmark.annotation.verdicts.verdict import Step
from earmark.annotation.verdicts.verdict_log import VerdictLog
from earmark.annotation.workflow.standings import ItemState, Need
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.selection import filter_items, sampled
from earmark.benchmark.settings.policy import EXTRA
from earmark.core.errors import InputError, counted, suggestion
from earmark.core.json_text import parse_json
from earmark.core.text import read_text
from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.runs.reply_lines import ReplyLine

_DEFAULT_FORMS = 20


@dataclass(frozen=True)
class PushSelection:
    """What to push. By default, whatever each item needs next."""

    queue: str | None = None
    #: The accepted values of an item's task, split, group, id or tags. See `filter_items`.
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: A file in the layout of `earmark qa --json`.
    flagged: Path | None = None
    sample: float = 1
    people: int | None = None
    #: For `errors`: the run whose wrong answers are labelled.
    run: Path | None = None
    #: For the collecting queues: how many forms there should be in all.
    #: For `label`: the most tasks that should be open.
    count: int | None = None
    #: For `label`: the labels to offer besides those that the recordings have.
    labels: Sequence[str] = ()

    def __post_init__(self) -> None:
        known = [*queue_names(), *form_names(), LABEL_QUEUE]
        if self.queue and self.queue not in known:
            raise InputError(f"there is no queue '{self.queue}'. {suggestion(self.queue, known)}")
        is_collecting = self.queue in form_names()
        faults = {
            "--sample must be above 0 and at most 1": not 0 < self.sample <= 1,
            "--queue errors and --run must be given together": (self.queue == "errors")
            != bool(self.run),
            "--count is for the collecting queues and for --queue label": self.count
            and not (is_collecting or self.queue == LABEL_QUEUE),
            "--label is for --queue label": self.labels and self.queue != LABEL_QUEUE,
            "--queue label chooses its recordings with --filter alone": self.queue == LABEL_QUEUE
            and (self.flagged or self.sample < 1),
            "--people needs --queue answer, verify or errors": self.people
            and self.queue not in ("answer", "verify", "errors"),
            "a collecting queue has no items to choose from": is_collecting
            and (self.filters or self.flagged or self.sample < 1),
        }
        if found := [message for message, applies in faults.items() if applies]:
            raise InputError("; ".join(found) + ".")


@dataclass(frozen=True)
class WorkItem:
    need: Need
    #: None for a blank form.
    item: Item | None = None
    #: What the annotator should read first.
    context: tuple[Data, ...] = ()
    #: The annotation that it continues, if an update is sent back to its author.
    revises: str | None = None


def extra_need(step: Step, people: int, item: Item | None, verdict_log: VerdictLog) -> Need | None:
    """What a request beside the policy still needs. A form has no `item`."""
    done = verdict_log.on(step)
    maker = verdict_log.last_correction(item) if item else None
    if len(done) >= people or (maker and maker.step.stage == step.stage):
        return None
    barred = {verdict.annotator for verdict in done}
    if item and step.is_blind:
        barred |= {v.annotator for v in verdict_log.encounters(item) if not v.step.is_blind}
    return Need(step, people, frozenset(barred))


def is_left_out(queue: str, state: ItemState) -> bool:
    """Extra work on a rejected item is wasted, but an adjudicator may overrule the rejection."""
    return state.state == "rejected" and queue != "adjudicate"


class TaskSelector:
    """Reads the selection's files at once, so that bad input stops a push before it begins."""

    def __init__(self, benchmark: Benchmark, selection: PushSelection) -> None:
        self._selection = selection
        self._findings = _read_findings(selection.flagged) if selection.flagged else {}
        self._run, self._mistakes = _read_mistakes(selection.run) if selection.run else ("", {})
        items = filter_items(benchmark.items, selection.filters)
        self.notes: list[str] = []
        ids = {item.id for item in benchmark.items}
        for path, named in ((selection.flagged, self._findings), (selection.run, self._mistakes)):
            if path is None:
                continue
            if unknown_ids := sorted(named.keys() - ids):
                found = f"{path} names {counted(len(unknown_ids), 'item')} that {benchmark.name} "
                found += f"does not have, such as '{unknown_ids[0]}'"
                if len(unknown_ids) == len(named):
                    raise InputError(
                        f"{found}. Give a file or run that was made from this benchmark."
                    )
                self.notes.append(found)
            items = [item for item in items if item.id in named]
        self._chosen = {item.id for item in sampled(items, selection.sample, "review")}
        #: The ids of the items that cannot be pushed, by the reason.
        self.refused: dict[str, set[str]] = defaultdict(set)

    def wanted(
        self, items: Sequence[Item], states: Mapping[str, ItemState], verdict_log: VerdictLog
    ) -> Iterator[WorkItem]:
        if (queue := self._selection.queue or "") in form_names():
            for number in range(1, (self._selection.count or _DEFAULT_FORMS) + 1):
                if not verdict_log.on(step := Step(stage=queue, queue=queue, round=number)):
                    yield WorkItem(Need(step))
            return
        for item in items:
            if item.id in self._chosen and (need := self._need(item, states[item.id], verdict_log)):
                yield self.work_item(item, need, verdict_log)

    def work_item(self, item: Item, need: Need, verdict_log: VerdictLog) -> WorkItem:
        return WorkItem(need, item, tuple(self._context(item, need, verdict_log)))

    def _need(self, item: Item, current: ItemState, verdict_log: VerdictLog) -> Need | None:
        queue, people, need = self._selection.queue, self._selection.people, current.need
        if need and queue in (None, need.step.queue) and people in (None, need.people):
            return need
        if queue is None:
            if not self._findings or current.state not in ("approved", "unsampled"):
                return None
            queue = "verify"  # a finding deserves a look even if the policy asks for no more review
        if is_left_out(queue, current):
            self.refused["it was rejected"].add(item.id)
            return None
        mistake = self._mistakes.get(item.id)
        is_stale = mistake is not None and mistake.item_digest != item.digest
        if (
            reason := "it has changed since the run"
            if is_stale
            else load_queue(queue).refusal(item)
        ):
            self.refused[reason].add(item.id)
            return None
        step = Step(
            stage=EXTRA + queue, queue=queue, item=item.id, digest=item.digest, about=self._run
        )
        return extra_need(step, people or 1, item, verdict_log)

    def _context(self, item: Item, need: Need, verdict_log: VerdictLog) -> Iterator[Data]:
        if need.step.is_blind:
            return
        is_extra_adjudication = need.step.is_extra and need.step.queue == "adjudicate"
        doubts = (
            [v for v in verdict_log.history(item) if not v.passes] if is_extra_adjudication else []
        )
        if descriptions := [verdict.describe() for verdict in need.causes or doubts]:
            yield passage("Earlier verdicts", "\n".join(descriptions))
        if findings := self._findings.get(item.id):
            yield passage("What the automatic checks found", "\n".join(findings))
        if (line := self._mistakes.get(item.id)) and line.reply:
            if line.reply.thinking:
                yield passage("The model's thinking", line.reply.thinking)
            yield passage("The model's reply", line.reply.text)
            order = f" It was asked in another order ({line.variant})." if line.variant else ""
            yield passage("The option that it chose", f"{line.parsed}{order}")


def _read_findings(path: Path) -> dict[str, list[str]]:
    """The errors and warnings about each item."""
    messages = defaultdict(list)
    try:
        for finding in parse_json(read_text(path), path)["findings"]:
            if not isinstance(finding["items"], list):
                raise TypeError("items is not a list")
            if finding["severity"] != "note":
                for id_ in finding["items"]:
                    messages[str(id_)].append(f"{finding['check']}: {finding['message']}")
    except (ValueError, KeyError, TypeError) as error:
        fault = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a list of findings ({fault}). "
            f"Write it with: earmark qa BENCH --json > {path}"
        ) from error
    return dict(messages)


def _read_mistakes(path: Path) -> tuple[str, dict[str, ReplyLine]]:
    """The run's name, and each item's first wrong reply. Control trials are meant to fail."""
    run = RunFolder(path).read()
    wrong = [line for line in run.replies() if line.outcome == "wrong" and not line.control]
    return run.header.describe(), {line.id: line for line in reversed(wrong)}
