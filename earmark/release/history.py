"""The `history` folder of a release, from which another machine can continue the benchmark.

It repeats no text that the released items lack. A placeholder, which is a digest, stands instead.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from earmark.annotation.workflow.status import ReviewStatus
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.approvals import InheritedReview, inherited_log
from earmark.benchmark.decisions.corrections import Correction, corrections_log
from earmark.benchmark.decisions.placeholders import (
    has_placeholder,
    map_texts,
    placeholder,
    texts_in,
)
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.history import History
from earmark.core.storage.files import write_text
from earmark.core.storage.jsonl import write_records
from earmark.release.privacy.scrubbing import Scrubber

_DIGEST = re.compile("[0-9a-f]{16,}")
#: The fields of a planned item that hold no free text. Its clips do, but only in `sources`.
_STRUCTURE = {"task", "planned_by", "split", "answer_kind", "audio", "references", "digest"}


def history_of(benchmark: Benchmark, review: ReviewStatus) -> History:
    """The history in the benchmark's folder, with every approval."""
    if not BenchmarkFolder(benchmark.root).is_finished:  # published files have no history
        return History()
    reviews = [
        InheritedReview(item=item.id, digest=item.digest, origin=benchmark.name)
        for item in benchmark.items
        if review.states[item.id] == "approved"
    ]
    stored = History.read(benchmark.root)
    return replace(stored, corrections=benchmark.decisions.log, reviews=reviews)


def public_history(
    history: History, benchmark: Benchmark, released: Sequence[Item], scrubber: Scrubber
) -> History:
    """`released` has the items of `benchmark` in the form in which the release holds them."""
    # Removing a local path from an item changes its digest, so the result is listed for both.
    digests = {item.id: item.digest for item in released}
    reviews = (
        each.replace(digest=digest)
        for each in history.reviews
        if each.item in digests
        for digest in dict.fromkeys([each.digest, digests[each.item]])
    )
    redactor = _Redactor(benchmark, scrubber)
    return History(
        plan=list(redactor.plan(history.plan)),
        corrections=list(redactor.corrections()),
        reviews=list(reviews),
        settings={
            name: yaml.safe_dump(scrubber.settings(yaml.safe_load(text)), allow_unicode=True)
            for name, text in history.settings.items()
        },
    )


def write_history(folder: Path, history: History) -> None:
    corrections_log(folder).extend(history.corrections)
    inherited_log(folder).extend(history.reviews)
    for name, text in history.settings.items():
        write_text(folder / name, text)
    if history.plan:
        write_records(BenchmarkFolder(folder).plan_path, history.plan)


class _Redactor:
    def __init__(self, benchmark: Benchmark, scrubber: Scrubber) -> None:
        self._decisions, self._scrubber = benchmark.decisions, scrubber
        self._released = {item.id: item for item in benchmark}
        is_untouched = not self._decisions.log and len(benchmark) == len(self._decisions.sources)
        rows = (item.model_dump(mode="json") for item in (() if is_untouched else benchmark))
        texts = {text for row in rows for text in texts_in(row)}
        self._public = {text for text in texts if not scrubber.removed.found_in(text)}

    def plan(self, plan: Sequence[PlannedItem]) -> Iterator[PlannedItem]:
        """An item that was taken out stays in outline, or a rebuild would join its recordings anew.

        One that was never built, or whose recording was withdrawn, is left out.
        """
        sources, withdrawn = self._decisions.sources, set(self._decisions.withdrawn)
        built = {item.id for position, item in enumerate(sources) if position not in withdrawn}
        for planned in plan:
            item = self._released.get(planned.id)
            if item and not item.corrections:
                yield self._scrubber.planned_item(planned)
            elif planned.id in built or has_placeholder(planned.id):
                yield self._scrubber.planned_item(self._redacted(planned, item))

    def corrections(self) -> Iterator[Correction]:
        """Of an undone one, only the undoing stays, for the folders that already have it."""
        scrubber = self._scrubber
        for each in (each for each in self._decisions.in_force if each.subject or each.withdraws):
            edit = self._hidden(each.edit.model_dump(mode="json"))
            reason = each.reason if each.takes_out or each.item in self._released else None
            yield each.replace(
                item=self._hidden(each.item),
                edit=edit | {"tags": scrubber.content(edit["tags"])},
                withdraws=each.withdraws and each.withdraws.replace(name=None),
                author=None,
                reason=reason and scrubber.text(reason),
                model=each.model and scrubber.text(each.model),
            )
        undoings = {line.id: line.undoes for line in self._decisions.log if line.undoes}
        yield from (Correction(id=id_, undoes=undone) for id_, undone in undoings.items())

    def _redacted(self, planned: PlannedItem, released: Item | None) -> PlannedItem:
        # A draft keeps in several pieces what the item has as one text.
        own = "\0".join(texts_in(released.model_dump(mode="json"))) if released else ""
        for removed in self._scrubber.removed.found_in(own):  # a tag may repeat it
            own = own.replace(removed, "")
        row = planned.model_dump(mode="json")
        for clip in (*row["audio"], *(row["references"] or {}).values()):
            clip["sources"] = self._hidden(clip["sources"])
        free = {name: value for name, value in row.items() if name not in _STRUCTURE}
        return PlannedItem(**row | self._hidden(free, own))

    def _hidden(self, content: Any, also_public: str = "") -> Any:
        def hidden(text: str) -> str:
            is_public = text in self._public or text in also_public or _DIGEST.fullmatch(text)
            return text if is_public else placeholder(text)

        return map_texts(content, hidden)
