"""What changed between two versions of a benchmark."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pydantic import Field, JsonValue

from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.withholding import is_withheld, without_answers
from earmark.core.digests import file_digest
from earmark.core.errors import InputError, counted
from earmark.core.records import Record
from earmark.release.lock import decoded_digest
from earmark.release.privacy.scrubbing import Scrubber
from earmark.release.shards import PackedAudio

# These fields only record an item's history. They change whenever another field does, so we do not
# list them.
_BOOKKEEPING = ("published", "corrections")

_NOT_SHOWN = {"audio", "references", "timeline", "published", "tags"}
_LONGEST_VALUE_SHOWN = 200
_file_digest = cache(file_digest)


class Change(Record):
    id: str
    fields: tuple[str, ...]


class OldAndNew(Record):
    old: JsonValue
    new: JsonValue


class ItemDiff(Record):
    added: tuple[str, ...]
    removed: tuple[str, ...]
    changed: tuple[Change, ...]
    unchanged: int
    #: By id and field, the old and the new value. Each tag has an entry such as "tag language".
    values: dict[str, dict[str, OldAndNew]] = Field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def describe(self, change: Change) -> list[str]:
        """A phrase for each changed field, with its two values if they can be shown."""
        values = self.values.get(change.id, {})
        phrases = [
            f"{name}: {_shown(each.old)} → {_shown(each.new)}" for name, each in values.items()
        ]
        return [*phrases, *(name for name in change.fields if name not in (*values, "tags"))]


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
                # A withheld item's id covers its audio.
                is_same = is_withheld(old) or self.sound_alike(old.audio, new.audio)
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
            return (
                before == after or _lost_tags(old, self.new, new) or _lost_tags(new, self.old, old)
            )
        return _name(old) == _name(new)


def diff_items(
    old: Benchmark, new: Benchmark, pseudonyms: Mapping[str, str] | None = None
) -> ItemDiff:
    """Compare two versions without downloading audio. Local files without a digest are hashed."""
    _file_digest.cache_clear()
    withheld = {item.split for side in (old, new) for item in side.items if is_withheld(item)}
    versions = Versions(_as_released(old, withheld), _as_released(new, withheld))
    before, after = _by_id(versions.old), _by_id(versions.new)
    shared = [id_ for id_ in after if id_ in before]
    scrubbers = Scrubber(old, pseudonyms or {}), Scrubber(new, pseudonyms or {})
    changed = [
        Change(id=id_, fields=fields)
        for id_ in shared
        if (fields := _differing_fields(versions, scrubbers, before[id_], after[id_]))
    ]
    notes = []
    if withheld:
        notes.append(
            f"The answers of {', '.join(sorted(withheld))} are withheld, so they were not compared."
        )
    if repeats := [id_ for id_, item in (before | after).items() if id_ != item.id]:
        notes.append(f"Repeated ids are distinguished by their order, as in '{repeats[0]}'.")
    if by_name_only := sum(
        not all(
            clip.samples_sha256 or _digest(side, clip) for side, item in pair for clip in item.audio
        )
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
        values={
            change.id: _values(change, before[change.id], after[change.id]) for change in changed
        },
        notes=tuple(notes),
    )


def _differing_fields(
    versions: Versions, scrubbers: tuple[Scrubber, Scrubber], old: Item, new: Item
) -> tuple[str, ...]:
    """A release has no local paths or accounts. Their removal is not a change of the item."""
    if not (fields := _fields(versions, old, new)):
        return ()
    public_old, public_new = scrubbers[0].item(old), scrubbers[1].item(new)
    for pair in ((public_old, new), (old, public_new), (public_old, public_new)):
        still_differing = _fields(versions, *pair)
        fields = tuple(name for name in fields if name in still_differing)
    return fields


def _values(change: Change, old: Item, new: Item) -> dict[str, OldAndNew]:
    names = set(change.fields) - _NOT_SHOWN
    before, after = (item.model_dump(mode="json", include=names) for item in (old, new))
    values = {
        name: OldAndNew(old=before[name], new=after[name])
        for name in change.fields
        if name in names
    }
    for tag in old.tags | new.tags if "tags" in change.fields else ():
        if old.tags.get(tag) != new.tags.get(tag):
            values[f"tag {tag}"] = OldAndNew(old=old.tags.get(tag), new=new.tags.get(tag))
    return values


def _shown(value: JsonValue) -> str:
    text = "nothing" if value is None else json.dumps(value, ensure_ascii=False)
    half = _LONGEST_VALUE_SHOWN // 2
    return text if len(text) <= _LONGEST_VALUE_SHOWN else f"{text[:half]}…{text[-half:]}"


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


def _lost_tags(clip: Clip, folder: Benchmark, original: Clip) -> bool:
    """Whether `clip` is what a release made of `original` by removing its tags."""
    if not clip.samples_sha256 or clip.recipe_sha256:
        return False
    if clip.tagged_sha256 and clip.tagged_sha256 == _digest(folder, original):
        return True
    if isinstance(folder.supply, PackedAudio) and (theirs := folder.supply.locked(original)):
        return theirs.samples_sha256 == clip.samples_sha256
    try:
        path = _local_file(folder, original)
        return path is not None and decoded_digest(path) == clip.samples_sha256
    except UnreadableAudio:
        return False


def _digest(benchmark: Benchmark, clip: Clip) -> str | None:
    if clip.sha256:
        return clip.sha256
    return _file_digest(path) if (path := _local_file(benchmark, clip)) else None


def _local_file(benchmark: Benchmark, clip: Clip) -> Path | None:
    try:
        path = benchmark.audio_path(clip, fetch=False)
    except InputError:  # It lies outside the benchmark, so we do not read it.
        return None
    return path if path.is_file() else None


def _name(clip: Clip) -> str:
    return (clip.published_path or clip.path).replace("\\", "/").removeprefix("./")
