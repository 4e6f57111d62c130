"""How a benchmark's items are asked and scored. The base class is the `standard` protocol."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.plugins import load_plugin
from earmark.core.records import Settings, parse_options
from earmark.evaluate.asking.option_labels import labelled_options, option_labels, own_letters
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.reading.strict_reader import read_choice
from earmark.evaluate.scoring.depth_curves import probe_metrics, probe_sections
from earmark.evaluate.scoring.metrics import Metric, sliced_means, slicing_tags, word_error_rates
from earmark.evaluate.scoring.results import Outcome, Result, Trial
from earmark.language.word_accuracy import word_errors
from earmark.models.model import Model
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.runner import Runner
from earmark.models.thinking import split_thinking
from earmark.report.blocks import Section


class Protocol:
    """A suite's `protocol`, or an `earmark.protocols` entry point. Override what differs."""

    #: What `--option KEY=VALUE` may set.
    OPTIONS: ClassVar[type[Settings]] = Settings
    #: Whether `--judge` means anything here.
    HAS_JUDGE: ClassVar[bool] = False
    #: Whether its own trials already rotate the options, so that the rotation control is skipped.
    ROTATES: ClassVar[bool] = False
    #: The column with the reply, if the benchmark's own predictions have several candidates.
    REPLY_COLUMN: ClassVar[str | None] = None
    #: The columns and the main metric of the table that `compare` writes.
    TABLE: ClassVar[SuiteTable] = SuiteTable()

    def __init__(self, benchmark: Benchmark, options: Settings) -> None:
        #: A subclass may narrow it to the items that its options select.
        self.benchmark = benchmark
        self.options = options

    def trials(self, item: Item, playback: Playback) -> Iterable[Trial]:
        """Every request to make for the item."""
        return [Trial(item, self.prompt(item, item.choices, playback), item.answer)]

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        """The item's clips, then its question with the options in the order given."""
        audio = numbered([playback.original(clip) for clip in item.audio])
        if not choices:
            return Prompt((*audio, item.question))
        return choice_prompt(audio, item.question, choices)

    def rotates(self, item: Item) -> bool:
        return self.ROTATES

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        if reply is None or reply.error is not None:
            outcome: Outcome = "missing" if reply is None else "failed"
            official = self.official_score(trial, None)
            errors = None if trial.prompt.choices else word_errors(trial.answer or "", "")
            return Result(trial, reply, outcome, official_score=official, word_errors=errors)
        choices, official = (
            trial.prompt.choices,
            self.official_score(trial, self.official_text(reply)),
        )
        if not choices:
            errors = word_errors(trial.answer or "", self.transcript_in(reply))
            outcome = "cut_short" if reply.cut_short else "answered"
            return Result(
                trial, reply, outcome, errors.accuracy, official_score=official, word_errors=errors
            )
        question, is_complete = trial.item.question, not reply.cut_short
        labels = () if trial.prompt.labels else own_letters(choices)
        reading = read_choice(reply.text, choices, question, is_complete=is_complete, labels=labels)
        if not reading:
            outcome = "cut_short" if reply.cut_short else "unparsed"
            return Result(trial, reply, outcome, official_score=official)
        chosen = choices[reading.option]
        is_right = trial.is_answer(chosen)
        outcome = "correct" if is_right else "wrong"
        return Result(trial, reply, outcome, float(is_right), chosen, official, rule=reading.rule)

    def transcript_in(self, reply: Reply) -> str:
        return split_thinking(reply.text)[0]

    def official_text(self, reply: Reply) -> str:
        """What the published scorer would be given, which is all that the model wrote."""
        return reply.whole_text or reply.text

    def official_score(self, trial: Trial, text: str | None) -> float | None:
        """The published scorer's score for a reply (None: no reply), or None if it gives none."""
        return None

    def explain_official_score(self, result: Result) -> str:
        """Why the published scorer gives this result another score than the strict one."""
        if result.item.kind != "choice":
            return "The two scorers compare the reply with the answer by different rules."
        if result.score:
            return "The official rule does not recognise this way of naming the right option."
        if result.parsed is None:
            return "The official rule finds the right option. The strict reader finds no choice."
        return "The official rule finds the right option in a reply that chose another one."

    def can_judge(self, items: Sequence[Item]) -> bool:
        """Whether a judge has work on these items, when other protocols take the others."""
        return self.HAS_JUDGE

    def prepare_judging(self, judge: Model) -> dict[str, JsonValue]:
        """What the run should record about the judge. Raises InputError if it is unsuitable."""
        return {}

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        """The results with a judge model's scores added, in the same order."""
        return results

    def metrics(self, results: Sequence[Result]) -> Iterable[Metric]:
        """It gets neither controls nor variants. With samples, it gets each alone, then all."""
        for name, kind in (("accuracy", "choice"), ("word_accuracy", "transcript")):
            members = [result for result in results if result.item.kind == kind]
            tags = slicing_tags(members)
            yield from sliced_means(name, "strict", members, lambda r: r.score, tags)
            yield from sliced_means(name, "official", members, lambda r: r.official_score, tags)
            yield from word_error_rates(members, tags)
        yield from probe_metrics(results)

    def notes(self, results: Sequence[Result]) -> Iterable[str]:
        """What a user must know to interpret the score."""
        return ()

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterable[Section]:
        """The protocol's own plots and tables for the report."""
        return probe_sections(results, metrics)

    def facets(self, result: Result) -> Mapping[str, str]:
        """Further values by which a user of the report can filter this result."""
        return {}

    def write_files(self, folder: Path, results: Sequence[Result]) -> None:
        """Add the protocol's own files to the run folder."""


def choice_prompt(
    audio: Sequence[str | AudioPart], question: str, choices: Sequence[str], request: str = ""
) -> Prompt:
    labels, listed = option_labels(choices), labelled_options(choices)
    request = (
        request or f"Reply with the {'letter' if labels[0] == 'A' else 'number'} of one option."
    )
    return Prompt((*audio, "\n".join([question, *listed, request])), tuple(choices), labels)


def numbered(parts: Sequence[AudioPart]) -> list[str | AudioPart]:
    """The clips, each after a label if there are several."""
    if len(parts) == 1:
        return [parts[0]]
    return [piece for number, part in enumerate(parts, 1) for piece in (f"Audio {number}:", part)]


def load_protocol(benchmark: Benchmark, options: Mapping[str, object] | None = None) -> Protocol:
    kind: type[Protocol] = load_plugin("protocols", benchmark.header.protocol, "protocol")
    return kind(benchmark, parse_options(kind.OPTIONS, options or {}))
