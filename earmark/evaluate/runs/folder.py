"""The run folder on disk: its header, replies, scores and report."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, JsonValue

from earmark.benchmark.suite import Suite
from earmark.core.errors import InputError
from earmark.core.records import Record
from earmark.core.storage.files import write_json
from earmark.core.storage.folders import OutputFolder
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import Log, write_records
from earmark.evaluate.asking.prompt_file import PromptFile
from earmark.evaluate.runs.questions import AskedItem, read_asked_items
from earmark.evaluate.runs.reply_lines import ReplyLine, with_audio
from earmark.evaluate.scoring.metrics import Scores
from earmark.evaluate.scoring.own_metrics import MetricRecord
from earmark.evaluate.studies.hearing_test import ProbeResult
from earmark.models.replies.log import Generation, log_in, names_a_set_aside_run, until_set_aside

if TYPE_CHECKING:
    import pandas as pd


class RunHeader(Record):
    format: Literal["earmark-run"] = "earmark-run"
    format_version: int = 3
    benchmark: str
    protocol: str
    #: A model spec, or the name of the predictions that were scored.
    model: str
    #: Whether the replies were asked for in this folder, and so may have been paid for.
    asked: bool
    split: str | None = None
    filters: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    limit: int | None = None
    #: The user's own prompt, if the protocol's was not used.
    prompt: PromptFile | None = None
    #: The options with which the benchmark's file was read, such as the names of its columns.
    layout_options: dict[str, JsonValue] = Field(default_factory=dict)
    #: The model that read the replies in which the strict scorer found no choice.
    reader: str | None = None
    reader_settings: dict[str, JsonValue] = Field(default_factory=dict)
    judge: str | None = None
    #: The judge's settings, and what its protocol records, such as a prompt's digest.
    judging: dict[str, JsonValue] = Field(default_factory=dict)
    options: dict[str, JsonValue] = Field(default_factory=dict)
    controls: tuple[str, ...] = ()
    hearing: tuple[ProbeResult, ...] = ()
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    tools: dict[str, str] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()
    #: What the user calls the model in tables.
    name: str | None = None
    #: What sets the model apart from others with the same spec: its settings, what pins its
    #: `weights`, and a digest of its `code` or of its `predictions`.
    identity: dict[str, JsonValue] = Field(default_factory=dict)
    samples: int = 1
    #: The user's own metrics, by name.
    metrics: dict[str, MetricRecord] = Field(default_factory=dict)

    @property
    def title(self) -> str:
        return (self.name or self.model) + self.describe().removeprefix(self.model)

    def with_own_metrics(self, suite: Suite) -> Suite:
        """The suite, which then also describes the run's own metrics."""
        own = {name: record.described(name) for name, record in self.metrics.items()}
        return Suite(metrics=own).based_on(suite)

    def describe(self) -> str:
        split = f" (split {self.split})" if self.split else ""
        options = "".join(f", {name}={value}" for name, value in sorted(self.options.items()))
        return f"{self.model} on {self.benchmark}{split}{options}"


class Pins(Record):
    """`pins.json`: what fixed the weights of the model and of the judge, such as a commit."""

    format_version: int = 1
    model: str | None = None
    judge: str | None = None


@dataclass(frozen=True)
class Run:
    """A finished run."""

    path: Path
    header: RunHeader
    scores: Scores

    @property
    def report_path(self) -> Path:
        return RunFolder(self.path).report_path

    def replies(self) -> list[ReplyLine]:
        return run_at(self.path).read_replies()

    def questions(self) -> dict[tuple[str, str | None], AskedItem]:
        """By id and digest."""
        return {(each.id, each.digest): each for each in run_at(self.path).read_questions()}

    @property
    def is_complete(self) -> bool:
        """Whether every request has a reply, and every reply that needed judging was judged."""
        outcomes = self.scores.outcomes
        if outcomes["failed"] or outcomes["missing"]:
            return False
        was_judged = self.header.judge or self.header.reader
        return not (was_judged and any(line.judge_error for line in self.replies()))

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each request, with its item, reply, outcome, scores and tags."""
        import pandas as pd

        from earmark.evaluate.runs.reply_rows import frame_rows

        return pd.DataFrame(list(frame_rows(self)))

    def _repr_html_(self) -> str:
        from earmark.benchmark.notebook import notes_html

        table = self.scores.to_pandas()
        overall = table[table["slice"] == "all"].drop(columns="slice")
        outcomes = ", ".join(f"{n:,} {name}" for name, n in self.scores.outcomes.items() if n)
        usage = f" {self.scores.usage.describe()}" if self.scores.usage else ""
        return (
            f"<p><b>{escape(self.header.title)}</b>: {outcomes}.{usage}</p>"
            f"{overall.to_html(index=False, float_format='{:.3f}'.format)}"
            f"{notes_html(self.header.notes)}<p>Report: {escape(str(self.report_path))}</p>"
        )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.header_path = path / "run.json"
        self.scores_path = path / "scores.json"
        self.report_path = path / "report.html"
        self.sheet_path = path / "replies.csv"
        self.prompts_path = path / "prompts.jsonl"
        self.pins_path = path / "pins.json"
        self.replies = Log(path / "replies.jsonl", ReplyLine)
        self._output = OutputFolder(path, "run", self.header_path.name)

    @property
    def has_begun(self) -> bool:
        return self.header_path.is_file()

    def read_header(self) -> RunHeader:
        return read_header(self.header_path, RunHeader)

    def read_replies(self) -> list[ReplyLine]:
        """With the full path of any edited clip. An unfinished run has the replies so far."""
        lines = [
            with_audio(line, self.path.absolute() / line.reply.audio)
            if line.reply and line.reply.audio
            else line
            for line in self.replies.read()
        ]
        if self.scores_path.is_file():
            return lines
        return _with_replies(lines, Generation.of(self.path, log_in(self.path).read()))

    def read_questions(self) -> list[AskedItem]:
        return read_asked_items(self.path)

    def as_set_aside(self) -> dict[str, Any]:
        """What the log keeps of this run, besides the replies that it already has."""
        lines = self.replies.read()
        return _SetAsideContent(
            header=self.read_header(),
            pins=read_header(self.pins_path, Pins) if self.pins_path.is_file() else None,
            scores=read_header(self.scores_path, Scores) if self.scores_path.is_file() else None,
            lines=[e.replace(reply=None) if e.reply and not e.reply.error else e for e in lines],
            questions=self.read_questions(),
        ).model_dump(mode="json", exclude_none=True)

    def answered_lines(self) -> list[ReplyLine]:
        """The lines that hold a model's reply to a request."""
        lines = self.read_replies()
        return [line for line in lines if line.request and line.reply and line.reply.error is None]

    def portable(self, line: ReplyLine) -> ReplyLine:
        """The line as it is written, so that the folder can be moved."""
        if line.reply and line.reply.audio:
            return with_audio(line, Path(line.reply.audio).relative_to(self.path.absolute()))
        return line

    def read(self) -> Run:
        if not self.has_begun:
            raise InputError(
                f"{self.path} is not a run. Give a folder that `earmark eval` or `earmark score` "
                "wrote."
            )
        if not self.scores_path.is_file():
            raise InputError(f"{self.path} is unfinished. Run its command again to finish it.")
        return Run(self.path, self.read_header(), read_header(self.scores_path, Scores))

    def check_writable(self, header: RunHeader) -> None:
        """Refuse a folder that holds anything but an earlier state of the same run."""
        self._output.check()
        if not self.has_begun:
            return
        existing = self.read_header()
        if (existing.describe(), existing.asked) != (header.describe(), header.asked):
            raise InputError(
                f"{self.path} holds another run ({existing.describe()}), so nothing was written. "
                "Choose another folder."
            )

    @contextmanager
    def claimed(self, header: RunHeader) -> Iterator[None]:
        """Lock the folder. Its files stay as they are until `begin` is called."""
        with self._output.claimed():
            self.check_writable(header)
            yield

    def begin(self, header: RunHeader, pins: Pins, requests: Iterable[ReplyLine]) -> None:
        """Until `scores.json` is written again, the folder counts as unfinished."""
        self.scores_path.unlink(missing_ok=True)
        self.report_path.unlink(missing_ok=True)
        self.sheet_path.unlink(missing_ok=True)
        self.prompts_path.unlink(missing_ok=True)
        write_records(self.replies.path, requests)
        write_json(self.pins_path, pins.model_dump())
        self.write_header(header)

    def write_header(self, header: RunHeader) -> None:
        write_json(self.header_path, header.model_dump(mode="json"))


class _SetAsideContent(Record):
    header: RunHeader
    pins: Pins | None = None
    scores: Scores | None = None
    lines: list[ReplyLine]
    questions: list[AskedItem] = Field(default_factory=list)


class _SetAsideRun(RunFolder):
    """`RUN/set-aside/N`, which has no files of its own. It is read from the log of RUN."""

    @cached_property
    def _logged(self) -> tuple[Generation, _SetAsideContent]:
        replies, run = until_set_aside(self.path, log_in(self.path.parent.parent).read())
        return replies, _SetAsideContent.model_validate(run.content)

    @property
    def has_begun(self) -> bool:
        return bool(self._logged)

    def read_header(self) -> RunHeader:
        return self._logged[1].header

    def read_replies(self) -> list[ReplyLine]:
        replies, content = self._logged
        return _with_replies(content.lines, replies)

    def read_questions(self) -> list[AskedItem]:
        """The paths of the clips started from RUN, which is two folders up."""
        return [
            each.replace(clips={name: str(Path("../..", p)) for name, p in each.clips.items()})
            for each in self._logged[1].questions
        ]

    def read(self) -> Run:
        if (scores := self._logged[1].scores) is None:
            raise InputError(f"{self.path} was unfinished. `earmark score` takes its replies.")
        return Run(self.path, self.read_header(), scores)


def run_at(path: Path) -> RunFolder:
    """A run to read: a folder, or a run that was set aside in a folder's log."""
    is_in_a_log = names_a_set_aside_run(path) and not path.exists()
    return _SetAsideRun(path) if is_in_a_log else RunFolder(path)


def _with_replies(lines: Iterable[ReplyLine], log: Generation) -> list[ReplyLine]:
    return [
        line if line.reply else line.replace(reply=log.reply(line.request or "")) for line in lines
    ]
