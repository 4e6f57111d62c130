"""What changed between two versions of a benchmark."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.withholding import is_withheld, without_answers
from earmark.core.digests import file_digest
from earmark.core.errors import counted
from earmark.core.records import Record

# These fields only record an item's history. They change whenever another field does, so we do not
# list them.
_BOOKKEEPING = ("published", "corrections")

_file_digest = cache(file_digest)


class Change(Record):
    id: str
    fields: tuple[str, ...]


class ItemDiff(Record):
    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[Change, ...]
    unchanged: int
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Versions:
    old: Benchmark
    new: Benchmark

    def sound_alike(self, old: Sequence[Clip], new: Sequence[Clip]) -> bool:
        return len(old) == len(new) and all(map(self._same_clip, old, new))

    def changed_fields(self, old: Item, new: Item) -> Iterator[str]:
        before, after = old.references or {}, new.references or {}
        for name in Item.model_fields:
            if name == "audio":
                is_same = self.sound_alike(old.audio, new.audio)
            elif name == "references":
                is_same = before.keys() == after.keys() and self.sound_alike(
                    list(before.values()), [after[key] for key in before]
                )
            else:
                is_same = (getattr(old, name) or None) == (getattr(new, name) or None)
            if not is_same and name not in _BOOKKEEPING:
                yield name

    def _same_clip(self, old: Clip, new: Clip) -> bool:
        """Compare by samples if both have that digest, else by file digest, else by file name."""
        if old.samples_sha256 and new.samples_sha256:
            return old.samples_sha256 == new.samples_sha256
        if (before := _digest(self.old, old)) and (after := _digest(self.new, new)):
            return before == after
        return _name(old) == _name(new)


def diff_items(old: Benchmark, new: Benchmark) -> ItemDiff:
    """Compare two versions without downloading audio. Local files without a digest are hashed."""
    _file_digest.cache_clear()
    withheld = {item.split for side in (old, new) for item in side.items if is_withheld(item)}
    versions = Versions(_as_released(old, withheld), _as_released(new, withheld))
    before, after = _by_id(versions.old), _by_id(versions.new)
    shared = [id_ for id_ in after if id_ in before]
    changed = [
        Change(id=id_, fields=fields)
        for id_ in shared
        if (fields := _fields(versions, before[id_], after[id_]))
    ]
    notes = []
    if withheld:
        notes.append(
            f"The answers of {', '.join(sorted(withheld))} are withheld, so they were not compared."
        )
    if repeats := [id_ for id_, item in (before | after).items() if id_ != item.id]:
        notes.append(f"Repeated ids are distinguished by their order, as in '{repeats[0]}'.")
    if by_name_only := sum(
        not all(_digest(side, clip) for side, item in pair for clip in item.audio)
        for pair in (((old, before[id_]), (new, after[id_])) for id_ in shared)
    ):
        notes.append(
            f"The audio of {counted(by_name_only, 'item')} was compared by file name alone."
        )
    return ItemDiff(
        added=tuple(id_ for id_ in after if id_ not in before),
        removed=tuple(id_ for id_ in before if id_ not in after),
        changed=tuple(changed),
        unchanged=len(shared) - len(changed),
        notes=tuple(notes),
    )


def _fields(versions: Versions, old: Item, new: Item) -> tuple[str, ...]:
    if fields := tuple(versions.changed_fields(old, new)):
        return fields
    # Compare the columns that only the published layout has. Their order does not matter.
    before, after = (
        {
            key: value
            for key, value in (item.published or {}).items()
            if key not in ("keys", "release")
        }
        for item in (old, new)
    )
    return ("published",) if old.published and new.published and before != after else ()


def _as_released(benchmark: Benchmark, withheld: set[str]) -> Benchmark:
    without_answer = without_answers(benchmark.items) if withheld else {}
    items = (
        without_answer[item.id] if item.split in withheld and not is_withheld(item) else item
        for item in benchmark.items
    )
    return replace(benchmark, items=tuple(items))


def _by_id(benchmark: Benchmark) -> dict[str, Item]:
    seen: Counter[str] = Counter()
    by_id = {}
    for item in benchmark.items:
        seen[item.id] += 1
        by_id[item.id if seen[item.id] == 1 else f"{item.id} ({seen[item.id]})"] = item
    return by_id


def _digest(benchmark: Benchmark, clip: Clip) -> str | None:
    if clip.sha256:
        return clip.sha256
    path = benchmark.audio_path(clip, fetch=False)
    return _file_digest(path) if path.is_file() else None


def _name(clip: Clip) -> str:
    return (clip.published_path or clip.path).replace("\\", "/").removeprefix("./")
