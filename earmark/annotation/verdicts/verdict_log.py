"""The `review` folder of a benchmark, and which of its verdicts are in effect."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import Literal

from earmark.annotation.verdicts.verdict import Step, Ticket, Verdict
from earmark.benchmark.decisions.corrections import REVIEW_FOLDER, corrections_log
from earmark.benchmark.item import Item
from earmark.core.digests import digest_of
from earmark.core.records import Record
from earmark.core.storage.files import write_json
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import Log

_NAME_LENGTH = 24


class _Header(Record):
    format: Literal["earmark-review"] = "earmark-review"
    format_version: int = 1
    #: A secret that is mixed into every name sent to the server, so that names do not reveal ids.
    salt: str


class Accounts(Record):
    """`accounts.json`: who had an account at the last pull, so that `status` needs no server."""

    format: Literal["earmark-review-accounts"] = "earmark-review-accounts"
    format_version: int = 1
    emails: tuple[str, ...] = ()
    #: The account whose token Earmark uses.
    maintainer: str = ""


class Mention(Record):
    """A line that names a verdict or an annotation."""

    format_version: Literal[1] = 1
    id: str


class ReviewFolder:
    def __init__(self, benchmark_root: Path) -> None:
        self.path = benchmark_root / REVIEW_FOLDER
        self.tickets = Log(self.path / "tickets.jsonl", Ticket)
        self.verdicts = Log(self.path / "verdicts.jsonl", Verdict)
        self.corrections = corrections_log(benchmark_root)
        #: The annotations that Earmark itself took off the server.
        self.removed = Log(self.path / "removed.jsonl", Mention)
        #: The verdicts whose rows have been written to a collected sheet.
        self.delivered = Log(self.path / "delivered.jsonl", Mention)
        self._accounts_path = self.path / "accounts.json"
        self._header_path = self.path / "review.json"

    @property
    def is_started(self) -> bool:
        return self._header_path.is_file()

    def start(self) -> None:
        if not self.is_started:
            write_json(self._header_path, _Header(salt=secrets.token_hex(16)).model_dump())

    def accounts(self) -> Accounts:
        path = self._accounts_path
        return read_header(path, Accounts) if path.is_file() else Accounts()

    def save_accounts(self, accounts: Accounts) -> None:
        if accounts != self.accounts():
            write_json(self._accounts_path, accounts.model_dump())

    @cached_property
    def _salt(self) -> str:
        return read_header(self._header_path, _Header).salt

    def opaque(self, *content: object) -> str:
        """A name for the content, which reveals nothing without this folder."""
        return digest_of([self._salt, *content])[:_NAME_LENGTH]


class VerdictLog:
    """The verdict log, read so that each person has one verdict on each step.

    That verdict is the latest usable version of the person's first annotation. So neither a skip
    nor an invalid version, such as one that a colleague overwrote, cancels a verdict. Of a blind
    answer the first version stands, because the annotator may have learnt the answer since.
    """

    def __init__(self, log: Sequence[Verdict]) -> None:
        self._by_id = {verdict.id: verdict for verdict in log}  # a merge in git may repeat lines
        self.entries = list(self._by_id.values())
        #: Each annotation's versions, oldest first.
        self.versions: dict[str, list[Verdict]] = defaultdict(list)
        self._attempts: dict[str, list[Verdict]] = defaultdict(list)
        #: Later versions of blind answers that say something else than the first.
        self.changed_answers: list[Verdict] = []
        standing: dict[str, Verdict] = {}
        for verdict in self.entries:
            self.versions[verdict.annotation].append(verdict)
            first = standing.get(verdict.annotation)
            if not verdict.is_usable:
                self._attempts[verdict.step.item].append(verdict)
            elif first is None or not verdict.step.is_blind:
                standing[verdict.annotation] = verdict
            elif verdict.answer != first.answer:
                self.changed_answers.append(verdict)
        firsts: dict[tuple[Step, str], Verdict] = {}
        #: Second annotations by the same person.
        self.repeats: list[Verdict] = []
        for verdict in sorted(standing.values(), key=lambda verdict: verdict.created_at):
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

    def attempts(self, step: Step) -> list[Verdict]:
        """The skipped and invalid versions on the step, oldest first."""
        return [verdict for verdict in self._attempts.get(step.item, ()) if verdict.step == step]

    def encounters(self, item: Item) -> list[Verdict]:
        """Every verdict and attempt since the item's review began, in the order of time."""
        history, attempts = self.history(item), self._attempts.get(item.id, [])
        if not (history or attempts):
            return []
        # An update of a correction leaves a version in between, which the history does not have.
        digests = {item.digest, *(verdict.step.digest for verdict in history)}
        everything = sorted(
            [*self._of_item.get(item.id, ()), *attempts], key=lambda verdict: verdict.created_at
        )
        return list(dropwhile(lambda verdict: verdict.step.digest not in digests, everything))

    def last_correction(self, item: Item) -> Verdict | None:
        """The verdict that made the item's current version, if one did."""
        return self._by_id.get(item.corrections[-1]) if item.corrections else None
