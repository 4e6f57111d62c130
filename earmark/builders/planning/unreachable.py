"""Stopping a build that would lose items only because their inputs cannot be reached."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.builders.planning.last_build import planned_in
from earmark.builders.planning.plan import Plan
from earmark.core.errors import InputError, counted, listing

#: So many items may go with a file that was deleted or lost its rights.
_MOST_LOST_ITEMS = 3
#: The times in a source's name such as `talk.wav[3.000:9.500]`.
_SPAN = re.compile(r"\[[\d.]*:[\d.]*\]$")


def refuse_losses(
    plan: Plan, unreachable: Mapping[str, Sequence[Path]], folder: BenchmarkFolder
) -> None:
    """`unreachable` has the files and folders that each task could not reach."""
    lost, paths, reaches_none = 0, list[str](), False
    for task, task_plan in plan.task_plans.items():
        missing_corpus = plan.missing_corpora.get(task)
        if not (missing_corpus or unreachable.get(task)) or not folder.is_finished:
            continue
        live = {item.id for item in folder.items.decisions().live.values()}
        held = []
        with suppress(InputError):  # A damaged plan has been reported, or is being replaced.
            held = [item for item in planned_in(folder, task) if item.id in live]
        if missing_corpus and held:
            raise InputError(
                f"{task}: {missing_corpus} The folder holds items of this task and was left as it "
                "is. Restore the corpus, or take the task out of the manifest."
            )
        used = {digest for stored in task_plan for digest in stored.load().files}
        whole = (_parts(str(path)) for path in unreachable.get(task, ()))
        endings = {parts[n:] for parts in whole for n in range(len(parts))}
        if hit := sum(
            not item.files <= used and any(_mentions(clip.sources, endings) for clip in item.clips)
            for item in held
        ):
            lost += hit
            paths += map(str, unreachable[task])
            names = (name for item in held for clip in item.clips for name in clip.sources)
            reaches_none |= all(_mentions([name], endings) for name in names)
    if lost > _MOST_LOST_ITEMS or reaches_none:
        headline = (
            f"{counted(lost, 'item')} would lose their audio, so {folder.path} was left as it is. "
            "Restore these files, or their rights, or mount their disk. If they are gone for good, "
            "take them out of their table, or drop their items with `earmark fix`"
        )
        raise InputError(listing(headline, sorted(set(paths)), most=10))


def _mentions(sources: Sequence[str], endings: Collection[tuple[str, ...]]) -> bool:
    """Whether a source, or a folder above it, is the end of an unreachable path."""
    names = (_parts(_SPAN.sub("", name)) for name in sources)
    return any(parts[: n + 1] in endings for parts in names for n in range(len(parts)))


def _parts(name: str) -> tuple[str, ...]:
    parts = PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/"))).parts
    return tuple(part for part in parts if part != "..")
