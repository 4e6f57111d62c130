"""The `review` folder of a benchmark, and which of its verdicts are in effect."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from earmark.annotation.verdicts import Step, Ticket, Verdict
from earmark.benchmark.corrections import REVIEW_FOLDER, corrections_log
from earmark.benchmark.item import Item
from earmark.core.digests import digest_of
from earmark.core.files import write_json
from earmark.core.headers import read_header
from earmark.core.jsonl import Log
from earmark.core.records import Record

_NAME_LENGTH = 24


class _Header(Record):
    format: Literal["earmark-review"] = "earmark-review"
    format_version: int = 1
    #: A secret that is mixed into every name sent to the server, so that names do not reveal ids.
    salt: str


class ReviewFolder:
    def __init__(self, benchmark_root: Path) -> None:
        self.path = benchmark_root / REVIEW_FOLDER
        self.tickets = Log(self.path / "tickets.jsonl", Ticket)
        self.verdicts = Log(self.path / "verdicts.jsonl", Verdict)
        self.corrections = corrections_log(benchmark_root)
        self._header_path = self.path / "review.json"

    @property
    def is_started(self) -> bool:
        return self._header_path.is_file()

    def start(self) -> None:
        if not self.is_started:
            write_json(self._header_path, _Header(salt=secrets.token_hex(16)).model_dump())

    @cached_property
    def _salt(self) -> str:
        return read_header(self._header_path, _Header).salt

    def opaque(self, *content: object) -> str:
        """A name for the content, which reveals nothing without this folder."""
        return digest_of([self._salt, *content])[:_NAME_LENGTH]


class VerdictLog:
    """The verdict log, read so that each person has one verdict on each step.

    That verdict is the latest version of the person's first annotation. An invalid version, such as
    one that a colleague overwrote, does not replace the version before it.
    """

    def __init__(self, log: Sequence[Verdict]) -> None:
        self.entries = log
        self._by_id = {verdict.id: verdict for verdict in log}
        latest = {v.annotation: v for v in log if v.decision != "invalid"}
        firsts: dict[tuple[Step, str], Verdict] = {}
        #: Second annotations by the same person.
        self.repeats: list[Verdict] = []
        for verdict in sorted(latest.values(), key=lambda verdict: verdict.created_at):
            if verdict.decision == "skipped":
                continue
            if firsts.setdefault((verdict.step, verdict.annotator), verdict) is not verdict:
                self.repeats.append(verdict)
        #: The verdicts in effect, in the order in which they were given.
        self.effective = list(firsts.values())
        self._of_item: dict[str, list[Verdict]] = defaultdict(list)
        for verdict in self.effective:
            self._of_item[verdict.step.item].append(verdict)

    def on(self, step: Step) -> list[Verdict]:
        return [verdict for verdict in self._of_item.get(step.item, ()) if verdict.step == step]

    def history(self, item: Item) -> list[Verdict]:
        """The verdicts on the item's current version, and on those before its corrections."""
        if not (verdicts := self._of_item.get(item.id)):
            return []
        correcting = (self._by_id[id_] for id_ in item.corrections or () if id_ in self._by_id)
        digests = {item.digest, *(verdict.step.digest for verdict in correcting)}
        return [verdict for verdict in verdicts if verdict.step.digest in digests]
