"""Making a new benchmark from existing ones: a selection, a merge, or variants of their items."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from earmark.api.opening import StrPath, open_counted, open_with_history, reporting_held
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits
from earmark.benchmark.decisions.placeholders import text_digest
from earmark.benchmark.selection import filter_items, spread
from earmark.benchmark.stored.history import History
from earmark.builders.builder import Services
from earmark.core.errors import InputError, listing
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.text import read_text
from earmark.curation.combining import Contribution, write_merge, write_selection
from earmark.curation.conditions import checked_levels
from earmark.curation.varying import VaryOptions, write_varied
from earmark.tables.rows import read_table
from earmark.upgrades.benchmarks import benchmark_folder

_LONGEST_BACKGROUND_S = 3600


def select_items(
    benchmark: StrPath | Benchmark,
    output: StrPath,
    *,
    filters: Mapping[str, str | Sequence[str]] | None = None,
    ids: StrPath | Sequence[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    name: str | None = None,
) -> Benchmark:
    """Write some items into the benchmark folder `output`, with their corrections and approvals.

    Args:
        filters: Only items whose task, split, group, id or tag has one of these values.
        ids: Only these items. A file has one id on each line, or is a table with a column `id`.
        limit: Only this many of those items, spread evenly over the tasks and their answers.
        seed: Decides which items `limit` takes.
        name: The new benchmark's name. By default it is the name of `output`.
    """
    if limit is not None and limit < 1:
        raise InputError(f"limit must be at least 1, not {limit}.")
    parent, history = _parent(benchmark)
    wanted = {
        key: [each] if isinstance(each, str) else each for key, each in (filters or {}).items()
    }
    items = filter_items(open_counted(parent).items, wanted)
    how = [f"{key}={' or '.join(values)}" for key, values in wanted.items()]
    if ids is not None:
        listed = _checked_ids(ids, parent, history)
        items = [item for item in items if item.id in listed]
        how.append("a list of ids")
    if not items:
        raise InputError(
            f"No item of {parent.name} meets all these conditions, so nothing was written."
        )
    if limit is not None and limit < len(items):
        items = spread(items, limit, seed)
        how.append(f"a sample with seed {seed}")
    chosen = Contribution(parent, history, items, ", ".join(how) or None)
    folder = benchmark_folder(Path(output))
    return reporting_held(write_selection(name or folder.path.resolve().name, chosen, folder))


def merge_benchmarks(
    benchmarks: Sequence[StrPath | Benchmark], output: StrPath, *, name: str | None = None
) -> Benchmark:
    """Write the items of several benchmarks into the benchmark folder `output`.

    Each item keeps its id, corrections and approval, and is asked and scored as before.
    """
    if len(benchmarks) < 2:
        raise InputError("Give at least two benchmarks to merge.")
    contributions = [
        Contribution(parent, history, open_counted(parent).items)
        for parent, history in map(_parent, benchmarks)
    ]
    folder = benchmark_folder(Path(output))
    return reporting_held(write_merge(name or folder.path.resolve().name, contributions, folder))


def vary_benchmark(
    benchmark: StrPath | Benchmark,
    output: StrPath,
    by: Mapping[str, float | str | Iterable[float | str]],
    *,
    noise: StrPath = "white",
    background_s: float = 60,
    seed: int = 0,
    force: bool = False,
    name: str | None = None,
    jobs: int | None = None,
) -> Benchmark:
    """Write the items into `output`, with one more item for each item and level.

    Args:
        by: The levels of each condition, such as `{"snr_db": [20, 10, 0]}`.
        noise: "white", "pink", a recording or a folder of recordings, for `snr_db` and `position`.
        background_s: How many seconds of background `position` adds.
        force: Vary an item even if the condition could change its answer.
    """
    if not by:
        raise InputError("Give at least one condition, as in --by snr_db=20,10,0.")
    if not 0 < background_s <= _LONGEST_BACKGROUND_S:
        raise InputError(f"The background must last from 0 to {_LONGEST_BACKGROUND_S} s.")
    levels = {
        condition: checked_levels(
            condition,
            each
            if isinstance(each, Iterable) and not isinstance(each, str)
            else str(each).split(","),
        )
        for condition, each in by.items()
    }
    options = VaryOptions(
        levels, noise if isinstance(noise, str) else Path(noise), background_s, seed, force
    )
    parent, history = _parent(benchmark)
    source = Contribution(parent, history, open_counted(parent).items, f"varied by {', '.join(by)}")
    with Cache() as cache, Workers(jobs) as workers:
        services = Services(cache, workers, Sources(cache, workers))
        folder = benchmark_folder(Path(output))
        name = name or folder.path.resolve().name
        return reporting_held(write_varied(name, source, options, folder, services))


def _parent(source: StrPath | Benchmark) -> tuple[Benchmark, History]:
    parent, history = open_with_history(source)
    refuse_hand_edits(parent.root, parent.hand_edits)
    return parent, history


def _checked_ids(given: StrPath | Sequence[str], parent: Benchmark, history: History) -> set[str]:
    places = (
        _ids_in(Path(given)) if isinstance(given, str | os.PathLike) else dict.fromkeys(given, "")
    )
    if not places and isinstance(given, str | os.PathLike):
        raise InputError(f"{given} lists no ids, so nothing was written. Give one on each line.")
    # A list that was made before an item was dropped is still a good list.
    ids = [item.id for item in (*parent.items, *parent.decisions.sources)]
    known = {*map(text_digest, [*ids, *(c.item for c in history.corrections if c.takes_out)])}
    if unknown := [place + id_ for id_, place in places.items() if text_digest(id_) not in known]:
        raise InputError(
            listing(
                f"{parent.name} has no item with these ids; correct or remove them",
                unknown,
                most=20,
            )
        )
    return set(places)


def _ids_in(path: Path) -> dict[str, str]:
    """Each id with the place where the file has it."""
    if path.suffix.lower() in (".txt", ""):
        lines = enumerate(map(str.strip, read_text(path).splitlines()), 1)
        return {id_: f"{path}, line {n}: " for n, id_ in lines if id_ and (n, id_) != (1, "id")}
    return {
        row["id"]: f"{path}, row {row.number}: "
        for row in read_table(path, ["id"]).rows
        if row["id"]
    }
