"""Which runs form one row of a table, and what that row is called."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import TypeVar

from earmark.evaluate.comparing.saved_runs import SavedRun
from earmark.evaluate.scoring.metrics import Metric

T = TypeVar("T")

#: These say which model it is. Any other setting may differ from one benchmark to the next.
_OF_THE_MODEL = (
    *("model", "revision", "weights", "code", "predictions", "base_urls", "listener_base_urls"),
    *("prune", "prune_layer", "evict", "ratio"),
)
_WITHOUT_EFFECT = ("seed", "timeout_s", "api_key_env", "device", "trust_remote_code")
#: A row's name does not show these, because a person could not read them.
_DIGESTS = ("weights", "code", "predictions", "prompt")


@dataclass(frozen=True)
class Row:
    name: str
    #: Those on one benchmark differ only in their seed.
    runs: Sequence[SavedRun]


def rows_of(runs: Sequence[SavedRun], benchmark_of: Callable[[SavedRun], str]) -> list[Row]:
    """A row for each model, in the order of the runs."""
    names = {run: _name_of(run, runs) for run in runs}
    models = _grouped(runs, lambda run: names[run] or _values(run, _OF_THE_MODEL))
    groups = [group for model in models for group in _divided(model, benchmark_of)]
    groups.sort(key=lambda group: runs.index(group[0]))
    titles = [names[group[0]] or group[0].header.model for group in groups]
    rows = []
    for title, group in zip(titles, groups, strict=True):
        alike = [each[0] for other, each in zip(titles, groups, strict=True) if other == title]
        rows.append(Row(f"{title} ({_mark_of(group[0], alike)})" if alike[1:] else title, group))
    return rows


def joined(metrics: Sequence[Metric]) -> Metric:
    """The mean of one metric over runs with different seeds, and the mean of their intervals."""
    if len(metrics) == 1:
        return metrics[0]
    values = [value for each in metrics for value in each.samples or [each.value]]
    weights = [len(each.samples or [each.value]) for each in metrics]
    return metrics[0].replace(
        value=fmean(values),
        low=fmean([each.low for each in metrics], weights),
        high=fmean([each.high for each in metrics], weights),
        n=max(each.n for each in metrics),
        samples=values,
        spread=stdev(values),
    )


def seed_notes(rows: Iterable[Row], benchmark_of: Callable[[SavedRun], str]) -> Iterator[str]:
    for row in rows:
        for runs in (each for each in _grouped(row.runs, benchmark_of) if len(each) > 1):
            yield (
                f"On {runs[0].header.benchmark}, {row.name} is the mean of {len(runs)} runs that "
                "differ only in their seed."
            )


def _facts(run: SavedRun) -> dict[str, str]:
    header = run.header
    facts = {
        **header.identity,
        **header.options,
        "model": header.model,
        "judge": header.judge,
        "prompt": header.prompt and header.prompt.model_dump(mode="json"),
    }
    if facts.get("weights"):  # A pinned model is the same at any address.
        facts.pop("base_urls", None)
    return {
        name: value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        for name, value in facts.items()
        if value is not None and name not in _WITHOUT_EFFECT
    }


def _values(run: SavedRun, names: Collection[str]) -> tuple[str | None, ...]:
    return tuple(map(_facts(run).get, names))


def _differing(runs: Sequence[SavedRun]) -> list[str]:
    facts = list(map(_facts, runs))
    names = dict.fromkeys(name for each in facts for name in each)
    return [name for name in names if len({each.get(name) for each in facts}) > 1]


def _name_of(run: SavedRun, runs: Sequence[SavedRun]) -> str | None:
    """A run without a name takes that of the same model's other runs."""
    names = {each.header.name for each in runs if each.header.name and not _differing([run, each])}
    return run.header.name or (names.pop() if len(names) == 1 else None)


def _divided(
    runs: Sequence[SavedRun], benchmark_of: Callable[[SavedRun], str]
) -> Iterator[list[SavedRun]]:
    """Divide one model's runs, so that a row's runs on a benchmark differ only in their seed."""
    telling = [name for each in _grouped(runs, benchmark_of) for name in _differing(each)]
    for alike in _grouped(runs, lambda run: _values(run, telling)):
        apart = [
            run for each in _grouped(alike, benchmark_of) if not _are_seeds(each) for run in each
        ]
        yield from ([run] for run in apart)
        if rest := [run for run in alike if run not in apart]:
            yield rest


def _are_seeds(runs: Sequence[SavedRun]) -> bool:
    """Two runs with one seed are not joined, because the weights may have changed unnoticed."""
    seeds = {str(run.header.identity.get("seed", 0)) for run in runs}
    return len(seeds) == len(runs) and all(run.lines.keys() == runs[0].lines.keys() for run in runs)


def _mark_of(run: SavedRun, alike: Sequence[SavedRun]) -> str:
    """What sets a run apart from others of the same name: its settings, or else its folder."""
    telling = [name for name in _differing(alike) if name not in _DIGESTS]
    if len({_values(each, telling) for each in alike}) == len(alike):
        facts = _facts(run)
        return ", ".join(f"{n}={facts[n]}" for n in telling if n in facts) or "default"
    folders = Counter(each.run.path.resolve().name for each in alike)
    return run.run.path.resolve().name if max(folders.values()) == 1 else str(run.run.path)


def _grouped(things: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return list(groups.values())
