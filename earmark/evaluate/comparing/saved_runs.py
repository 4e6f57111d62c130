"""A finished run as a comparison sees it: the marks of the items that its scores count."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, reduce
from typing import TypeAlias

from earmark.benchmark.suite import Suite
from earmark.benchmark.suite_lookup import load_suite
from earmark.benchmark.variants import scored_items
from earmark.core.errors import InputError
from earmark.core.plugins import load_plugin, plugin_names, providing_suite
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.runs.questions import AskedItem
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.evaluate.scoring.formulas import Mark, MarkedItem
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.results import AnyScorer

#: An id and a digest. An item that changed between two runs is not the same item.
Version: TypeAlias = tuple[str, str | None]
Sample: TypeAlias = Mapping[Version, MarkedItem]


class SavedRun:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.header = run.header
        self.asked = run.questions()
        counts = {(item.id, item.digest) for item in scored_items(list(self.asked.values()))}
        self.has_uncounted_variants = len(counts) < len(self.asked)
        #: The ordinary requests of each item that counts. An item without an answer has no outcome.
        self.lines: dict[Version, list[ReplyLine]] = {}
        for line in run.replies():
            version = line.id, line.item_digest
            if line.outcome and not line.control and (version in counts or not self.asked):
                self.lines.setdefault(version, []).append(line)

    @cached_property
    def suite(self) -> Suite:
        """A merged benchmark's header is not at hand, so every suite may describe a metric."""
        names = sorted(plugin_names("protocols"), key=lambda name: name != self.header.protocol)
        suites = (load_suite(name) for name in names if providing_suite("protocols", name))
        return self.header.with_own_metrics(reduce(Suite.based_on, suites, Suite()))

    @cached_property
    def table(self) -> SuiteTable:
        if self.header.protocol not in plugin_names("protocols"):  # its package was removed
            return SuiteTable()
        table: SuiteTable = load_plugin("protocols", self.header.protocol, "protocol").TABLE
        return table

    def samples(self, scorer: AnyScorer, asked: Mapping[Version, AskedItem]) -> list[Sample]:
        """Each sample's marks. The majority vote makes one sample of them all."""
        is_item_score = cache(lambda name: describe_metric(name, self.suite).is_item_score)
        samples: dict[int, dict[Version, MarkedItem]] = defaultdict(dict)
        for version, lines in self.lines.items():
            names = (name for line in lines for name in line.judged or () if is_item_score(name))
            measure = next(names, "accuracy" if lines[0].choices else "word_accuracy")
            answer = asked[version].answer if version in asked else None
            for number, members in _by_sample(lines, scorer).items():
                marks = [_mark(line, scorer, answer) for line in members]
                samples[number][version] = MarkedItem(lines[0].task or "", measure, marks)
        return [samples[number] for number in sorted(samples)]


def saved_runs(runs: Sequence[Run], least: int) -> list[SavedRun]:
    if len({run.path.resolve() for run in runs}) < max(len(runs), least):
        number = "one run" if least == 1 else "two runs to compare"
        raise InputError(f"Give at least {number}, and each only once.")
    return list(map(SavedRun, runs))


def differing_metrics(runs: Iterable[SavedRun]) -> list[str]:
    """The names that stand for different functions in different runs."""
    versions = defaultdict(set)
    for run in runs:
        for name, record in run.header.metrics.items():
            versions[name].add((record.code_digest, record.unit, record.lower_is_better))
    return [name for name, found in versions.items() if len(found) > 1]


def _by_sample(lines: Iterable[ReplyLine], scorer: AnyScorer) -> dict[int, list[ReplyLine]]:
    members = defaultdict(list)
    for line in lines:
        if ("official" if scorer == "official" else "strict") in (line.not_counted_by or ()):
            continue
        if scorer != "majority":
            members[line.sample or 0].append(line)
        elif line.wins_vote:
            members[0].append(line)
    return members


def _mark(line: ReplyLine, scorer: AnyScorer, answer: str | None) -> Mark:
    choices, answer = line.choices or (), line.answer or answer
    if scorer == "official":
        return Mark(line.official_score, choices, answer, line.parsed)
    score, chosen = line.score, line.parsed
    if scorer == "reader":
        score, chosen = line.scores.get("reader", score), chosen or line.parsed_by_model
    others = {**(line.judged or {}), **(line.own_scores or {})}
    return Mark(score, choices, answer, chosen, others, line.word_errors)
