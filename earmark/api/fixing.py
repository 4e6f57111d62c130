"""Correcting and dropping items, with no review server."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from earmark.api.opening import StrPath, open_benchmark, open_with_decisions
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.writing import writing
from earmark.core.errors import InputError
from earmark.curation.correction_list import ListedCorrection, listed_corrections
from earmark.curation.fixing import Fixer, FixSummary
from earmark.tables.rows import read_table
from earmark.upgrades.benchmarks import benchmark_folder
from earmark.upgrades.errata_sheets import without_advice_as_reason


def fix_benchmark(
    benchmark: StrPath | Benchmark,
    sheet: StrPath,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> FixSummary:
    """Apply an errata sheet to a benchmark folder. If any row is faulty, nothing is applied.

    Args:
        reason: For the rows that give none.
        author: By default, your user name on this machine.
    """
    with _fixer(benchmark, author, reason) as fixer:
        table = read_table(Path(sheet), required=["id"])
        return fixer.apply_sheet(without_advice_as_reason(table))


def fix_item(
    benchmark: StrPath | Benchmark,
    item_id: str,
    values: Mapping[str, object] | None = None,
    *,
    drop: bool = False,
    reason: str | None = None,
    author: str | None = None,
) -> FixSummary:
    """Set fields or tags of one item, as in `{"answer": "A bell"}`, or drop the item."""
    if bool(values) == drop:
        raise InputError("Give either values to set (--set FIELD=VALUE), or --drop.")
    with _fixer(benchmark, author, reason) as fixer:
        return fixer.apply_values(item_id, values or {}, drop)


def adopt_hand_edits(
    benchmark: StrPath | Benchmark, *, reason: str | None = None, author: str | None = None
) -> FixSummary:
    """Record the changes that were made directly in `items.jsonl` as corrections."""
    with _fixer(benchmark, author, reason) as fixer:
        return fixer.adopt()


def discard_hand_edits(benchmark: StrPath | Benchmark) -> FixSummary:
    """Take back the changes that were made directly in `items.jsonl`."""
    with _fixer(benchmark, None, None) as fixer:
        return fixer.discard()


def withdraw_recording(
    benchmark: StrPath | Benchmark,
    recording: StrPath,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> FixSummary:
    """Ban a recording from every item, now and in later builds, and delete its clips.

    Args:
        recording: The path of its file, or its name among the `sources` of an item's clip.
    """
    with _fixer(benchmark, author, reason) as fixer:
        return fixer.withdraw(os.fspath(recording))


def confirm_correction(
    benchmark: StrPath | Benchmark, correction_id: str, *, item_id: str | None = None
) -> FixSummary:
    """Say that a correction still applies to an item that is held back.

    Args:
        correction_id: The id of an unclear correction, or "all".
        item_id: The item that it is about, if it holds back several.
    """
    with _fixer(benchmark, None, None) as fixer:
        return fixer.confirm(correction_id, item_id)


def undo_correction(
    benchmark: StrPath | Benchmark,
    correction_id: str,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> FixSummary:
    """Take back one correction. The log keeps both the correction and its undoing."""
    with _fixer(benchmark, author, reason) as fixer:
        return fixer.undo(correction_id)


def list_corrections(benchmark: StrPath | Benchmark) -> list[ListedCorrection]:
    """Every correction of a benchmark folder or a release, oldest first."""
    return listed_corrections(open_with_decisions(benchmark))


@contextmanager
def _fixer(source: StrPath | Benchmark, author: str | None, reason: str | None) -> Iterator[Fixer]:
    path = source.root if isinstance(source, Benchmark) else Path(source)
    if not (folder := benchmark_folder(path)).is_finished:
        open_benchmark(source)  # this explains a path that is no benchmark at all
        raise InputError(
            f"{path} is not a benchmark folder, so it has no place for corrections. "
            f"Make one with: earmark import {path} -o BENCH"
        )
    with writing(folder, None) as writer:
        yield Fixer(writer, author, reason)
