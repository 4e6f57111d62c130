"""AudioMarathon's protocol: word accuracy, accuracy, macro-F1 and the mean over tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.core.errors import counted
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.depth_curves import PROBE_TAGS, probe_metrics, probe_sections
from earmark.evaluate.scoring.metrics import Metric, sliced_means, slicing_tags, word_error_rates
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.prompt import Reply
from earmark.report.blocks import Section
from earmark.suites.audiomarathon.scoring.official import published_word_accuracy, without_heading
from earmark.suites.audiomarathon.scoring.published import PAPER_TASKS, PUBLISHED
from earmark.suites.audiomarathon.scoring.task_scores import TABLE, task_metrics


class AudioMarathonProtocol(Protocol):
    """The authors have a parser for each model and task, so both scorers use Earmark's parser."""

    TABLE = TABLE

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        result = super().grade(trial, reply)
        if reply is None or reply.error is not None:
            return result
        if trial.prompt.choices:
            return replace(result, official_score=None if result.parsed is None else result.score)
        official = published_word_accuracy(trial.answer or "", self.official_text(reply))
        return replace(result, official_score=official)

    def transcript_in(self, reply: Reply) -> str:
        return without_heading(super().transcript_in(reply))

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        for name, kind in (("accuracy", "choice"), ("word_accuracy", "transcript")):
            members = [result for result in results if result.item.kind == kind]
            tags = [tag for tag in slicing_tags(members) if tag not in PROBE_TAGS]
            yield from sliced_means(name, "strict", members, lambda r: r.score, tags)
            yield from sliced_means(name, "official", members, lambda r: r.official_score, tags)
            yield from word_error_rates(members, tags)
        yield from task_metrics(results)
        yield from probe_metrics(results)

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        tasks = [result.item.task for result in results]
        items = {id(r.item): r.item for r in results if r.official_score is None}
        dropped = Counter(item.task for item in items.values())
        if dropped:
            yield (
                f"The official scores leave out {counted(dropped.total(), 'item')} without a "
                f"readable answer ({', '.join(f'{task} {n:,}' for task, n in dropped.items())}). "
                "The strict scores count them as wrong."
            )
        if 1 < len(covered := PAPER_TASKS.keys() & tasks) < len(PAPER_TASKS):
            yield f"The task mean covers {len(covered)} of the paper's {len(PAPER_TASKS)} tasks."

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterator[Section]:
        yield from probe_sections(results, metrics)
        if any(result.item.task in PAPER_TASKS for result in results):
            yield PUBLISHED.section(metrics, is_folded=self.benchmark.header.manifest is not None)
