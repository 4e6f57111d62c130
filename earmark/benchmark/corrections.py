"""Reviewers' corrections, kept apart from the generated items so that a rebuild keeps them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from earmark.benchmark.item import ItemOf
from earmark.benchmark.rubrics import Rubric
from earmark.core.jsonl import Log
from earmark.core.records import Record

ItemT = TypeVar("ItemT", bound=ItemOf[Any])

REVIEW_FOLDER = "review"


class Edit(Record):
    """The fields that a reviewer changed. None leaves a field as it is."""

    question: str | None = None
    choices: tuple[str, ...] | None = None
    answer: str | None = None
    thinking: str | None = None
    cue: tuple[str, ...] | None = None
    rubrics: tuple[Rubric, ...] | None = None
    #: The start and end of each part of a temporal item, within its uncut clip.
    parts_s: tuple[tuple[float, float], ...] | None = None

    @property
    def texts(self) -> dict[str, Any]:
        return {name: value for name, value in self if value is not None and name != "parts_s"}


class Correction(Record):
    """A line of `review/corrections.jsonl`."""

    format_version: Literal[1] = 1
    #: The id of the verdict that made this correction.
    id: str
    item: str
    #: The digest of the version that the reviewer saw. The correction applies only to that one.
    base_digest: str
    edit: Edit
    #: The model that made it, if no person did. Its fields are then marked as drafted.
    model: str | None = None


def corrections_log(benchmark_root: Path) -> Log[Correction]:
    return Log(benchmark_root / REVIEW_FOLDER / "corrections.jsonl", Correction)


def with_corrections(
    items: Iterable[ItemT],
    corrections: Sequence[Correction],
    recut: Callable[[ItemT, Sequence[Sequence[float]]], ItemT] | None = None,
) -> list[ItemT]:
    """Apply each correction that matches its item. Without `recut`, moved cuts stay pending."""
    of_item = defaultdict(list)
    for correction in corrections:
        of_item[correction.item].append(correction)

    def corrected(item: ItemT) -> ItemT:
        for correction in of_item.get(item.id, ()):
            applied, edit = item.corrections or (), correction.edit
            if correction.id in applied or correction.base_digest != item.digest:
                continue
            if edit.parts_s:
                if recut is None:
                    break
                item = recut(item, edit.parts_s)
            item = item.replace(**edit.texts, corrections=(*applied, correction.id))
            if correction.model:
                marks = dict.fromkeys(edit.texts, correction.model)
                item = item.replace(drafted=(item.drafted or {}) | marks)
        return item

    return list(map(corrected, items))


def lapsed(items: Iterable[ItemOf[Any]], corrections: Sequence[Correction]) -> list[str]:
    """A sentence for each correction that no longer applies to these corrected items."""
    by_id = {item.id: item for item in items}
    sentences = []
    for correction in corrections:
        if (item := by_id.get(correction.item)) is None:
            reason = "the item is not in this build"
        elif correction.id in (item.corrections or ()) or correction.base_digest == item.digest:
            continue
        else:
            reason = "the item has changed since then"
        fields = ", ".join(correction.edit.texts) or "cuts"
        sentences.append(
            f"the correction of {correction.item} ({fields}) no longer applies: {reason}"
        )
    return sentences
