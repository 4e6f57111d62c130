"""Choosing the work that a push sends."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from earmark.annotation.policies import sampled
from earmark.annotation.queues import form_names, load_queue, queue_names
from earmark.annotation.queues.queue import Data, passage
from earmark.annotation.verdict_log import VerdictLog
from earmark.annotation.verdicts import Step
from earmark.annotation.workflow import ItemState, Need
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.policy import EXTRA
from earmark.core.errors import InputError, counted, suggestion
from earmark.core.text import read_text
from earmark.evaluate.run_folder import ReplyLine, RunFolder

_DEFAULT_FORMS = 20


@dataclass(frozen=True)
class PushSelection:
    """What to push. By default, whatever each item needs next."""

    queue: str | None = None
    #: Items whose task, split, id or tag has one of these values, for every key.
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: A file in the layout of `earmark qa --json`.
    flagged: Path | None = None
    sample: float = 1
    people: int | None = None
    #: For `errors`: the run whose wrong answers are labelled.
    run: Path | None = None
    #: For the collecting queues: how many forms there should be in all.
    count: int | None = None

    def __post_init__(self) -> None:
        known = [*queue_names(), *form_names()]
        if self.queue and self.queue not in known:
            raise InputError(f"there is no queue '{self.queue}'. {suggestion(self.queue, known)}")
        is_collecting = self.queue in form_names()
        faults = {
            "--sample must be above 0 and at most 1": not 0 < self.sample <= 1,
            "--queue errors and --run go together": (self.queue == "errors") != bool(self.run),
            "--count is for the collecting queues": self.count and not is_collecting,
            "--people needs --queue answer, verify or errors": self.people
            and self.queue not in ("answer", "verify", "errors"),
            "a collecting queue has no items to choose from": is_collecting
            and (self.filters or self.flagged or self.sample < 1),
        }
        if found := [message for message, is_so in faults.items() if is_so]:
            raise InputError("; ".join(found) + ".")


@dataclass(frozen=True)
class WorkItem:
    need: Need
    #: None for a blank form.
    item: Item | None = None
    #: What the annotator should read first.
    context: tuple[Data, ...] = ()


class TaskSelector:
    """Reads the selection's files at once, so that bad input stops a push before it begins."""

    def __init__(self, benchmark: Benchmark, selection: PushSelection) -> None:
        self._selection = selection
        self._findings = _read_findings(selection.flagged) if selection.flagged else {}
        self._run, self._mistakes = _read_mistakes(selection.run) if selection.run else ("", {})
        items = _filtered(benchmark.items, selection.filters)
        self.notes: list[str] = []
        ids = {item.id for item in benchmark.items}
        for path, named in ((selection.flagged, self._findings), (selection.run, self._mistakes)):
            if path is None:
                continue
            if strangers := sorted(named.keys() - ids):
                found = f"{path} names {counted(len(strangers), 'item')} that {benchmark.name} "
                found += f"lacks, such as '{strangers[0]}'"
                if len(strangers) == len(named):
                    raise InputError(f"{found}. Give one that was made from this benchmark.")
                self.notes.append(found)
            items = [item for item in items if item.id in named]
        self._chosen = {item.id for item in sampled(items, selection.sample, "review")}
        #: The ids of the items that cannot be pushed, by the reason.
        self.refused: dict[str, list[str]] = defaultdict(list)

    def wanted(
        self, items: Sequence[Item], standings: Mapping[str, ItemState], ledger: VerdictLog
    ) -> Iterator[WorkItem]:
        if (queue := self._selection.queue or "") in form_names():
            for number in range(1, (self._selection.count or _DEFAULT_FORMS) + 1):
                if not ledger.on(step := Step(stage=queue, queue=queue, round=number)):
                    yield WorkItem(Need(step))
            return
        for item in items:
            if item.id in self._chosen and (need := self._need(item, standings[item.id], ledger)):
                yield WorkItem(need, item, tuple(self._context(item, need, ledger)))

    def _need(self, item: Item, standing: ItemState, ledger: VerdictLog) -> Need | None:
        queue, people, need = self._selection.queue, self._selection.people, standing.need
        if need and queue in (None, need.step.queue) and people in (None, need.people):
            return need
        if queue is None:
            if not self._findings or standing.state not in ("approved", "unsampled"):
                return None
            queue = "verify"  # a finding deserves a look even where the policy is content
        mistake = self._mistakes.get(item.id)
        is_stale = mistake is not None and mistake.item_digest != item.digest
        if (
            reason := "it has changed since the run"
            if is_stale
            else load_queue(queue).refusal(item)
        ):
            self.refused[reason].append(item.id)
            return None
        step = Step(
            stage=EXTRA + queue, queue=queue, item=item.id, digest=item.digest, about=self._run
        )
        done = ledger.on(step)
        made_this_version = any(
            verdict.step.stage == step.stage and verdict.id in (item.corrections or ())[-1:]
            for verdict in ledger.history(item)
        )
        if len(done) >= (people or 1) or made_this_version:
            return None
        return Need(step, people or 1, frozenset(verdict.annotator for verdict in done))

    def _context(self, item: Item, need: Need, ledger: VerdictLog) -> Iterator[Data]:
        if load_queue(need.step.queue).IS_BLIND:
            return
        is_asked_to_rule = need.step.is_extra and need.step.queue == "adjudicate"
        doubts = [v for v in ledger.history(item) if not v.passes] if is_asked_to_rule else []
        if said := [verdict.describe() for verdict in need.causes or doubts]:
            yield passage("What was said", "\n".join(said))
        if findings := self._findings.get(item.id):
            yield passage("What the automatic checks found", "\n".join(findings))
        if (line := self._mistakes.get(item.id)) and line.reply:
            if line.reply.thinking:
                yield passage("The model's thinking", line.reply.thinking)
            yield passage("The model's reply", line.reply.text)
            order = f" It was asked in another order ({line.variant})." if line.variant else ""
            yield passage("The option that it chose", f"{line.parsed}{order}")


def _filtered(items: Sequence[Item], filters: Mapping[str, Sequence[str]]) -> list[Item]:
    def facts(item: Item) -> dict[str, str]:
        own = {"id": item.id, "task": item.task, "split": item.split, "group": item.group}
        return {name: str(value) for name, value in item.tags.items()} | own

    described = [(item, facts(item)) for item in items] if filters else []
    for key, values in filters.items():
        if not (present := {each[key] for _, each in described if key in each}):
            keys = {name for _, each in described for name in each}
            raise InputError(f"--filter: no item has a '{key}'. {suggestion(key, keys)}")
        if absent := [value for value in values if value not in present]:
            hint = f" {suggestion(absent[0], present)}" if len(present) <= 30 else ""
            raise InputError(f"--filter: no item's {key} is '{absent[0]}'.{hint}")
    if not filters:
        return list(items)
    return [i for i, each in described if all(each.get(k) in v for k, v in filters.items())]


def _read_findings(path: Path) -> dict[str, list[str]]:
    """The errors and warnings about each item."""
    messages = defaultdict(list)
    try:
        for finding in json.loads(read_text(path))["findings"]:
            if not isinstance(finding["items"], list):
                raise TypeError("items is not a list")
            if finding["severity"] != "note":
                for id_ in finding["items"]:
                    messages[str(id_)].append(f"{finding['check']}: {finding['message']}")
    except (ValueError, KeyError, TypeError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a list of findings ({fault}). "
            f"Write it with: earmark qa BENCH --json > {path}"
        ) from error
    return dict(messages)


def _read_mistakes(path: Path) -> tuple[str, dict[str, ReplyLine]]:
    """The run's name, and each item's first wrong reply."""
    run = RunFolder(path).read()
    wrong = [line for line in run.replies() if line.outcome == "wrong"]
    return run.header.describe(), {line.id: line for line in reversed(wrong)}
