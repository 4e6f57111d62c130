"""The replies of saved runs, reduced to what they say about the current items."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import InputError
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.scoring.results import Trial
from earmark.models.prompt import Prompt

#: The answers of these models say nothing about an item.
_BASELINES = ("random", "first", "longest")


class Answer(NamedTuple):
    model: str
    control: str | None
    #: Whether the item was asked unchanged, without a rotation or a control.
    is_plain: bool
    choice: str | None
    is_right: bool


class Answers:
    def __init__(self, benchmark: Benchmark, runs: Sequence[Run]) -> None:
        self._by_id: dict[str, list[Answer]] = defaultdict(list)
        self.models: set[str] = set()
        self.controls: set[str | None] = set()
        self.stale_count = 0
        items = {item.id: item for item in benchmark.items}
        for run in runs:
            lines = run.replies()
            if not any(line.id in items for line in lines):
                raise InputError(
                    f"{run.path} is a run of {run.header.benchmark}, and has no item of "
                    f"{benchmark.name}. Give a run of this benchmark."
                )
            if run.header.model not in _BASELINES:
                for line in lines:
                    self._add(run.header.model, line, items.get(line.id))

    def to(self, item: Item) -> Sequence[Answer]:
        return self._by_id.get(item.id, ())

    def _add(self, model: str, line: ReplyLine, item: Item | None) -> None:
        if not line.choices or "set_f1" in line.scores or line.outcome in ("failed", "missing"):
            return
        if item is None or _is_stale(line, item):
            self.stale_count += 1
            return
        # A variant may have its own answer. Otherwise use the item's current answer, because it may
        # have been corrected since the run.
        has_item_answer = line.variant == line.control
        is_right = line.parsed == item.answer if has_item_answer else line.outcome == "correct"
        if has_item_answer or line.item_digest == item.digest:
            answer = Answer(model, line.control, line.variant is None, line.parsed, is_right)
            self._by_id[item.id].append(answer)
            self.models.add(model)
            self.controls.add(line.control)


def _is_stale(line: ReplyLine, item: Item) -> bool:
    shown = line.choices or ()
    trial = Trial(item, Prompt((), shown), item.answer)
    return set(shown) != set(item.choices) or line.is_stale_for(trial)
