"""`lock.json`: the digests that tie each clip to its recipe and its sources."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import Field

from earmark.audio.store import ClipPlan
from earmark.core.records import Record


class Place(Record):
    shard: str
    row_group: int


class LockedClip(Record):
    sha256: str
    samples_sha256: str | None = None
    recipe_sha256: str | None = None
    #: Whether its tags were removed, and the digest of the file that had them is withheld.
    hides_original: bool | None = None
    #: The digests of the files that its recipe reads.
    sources: tuple[str, ...] = ()
    #: Where the clip is stored. It is None if the release has only recipes.
    place: Place | None = None


class Lock(Record):
    format: Literal["earmark-lock"] = "earmark-lock"
    format_version: int = 1
    #: Each source's names within its corpus, by its digest.
    sources: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    #: The clips, by the paths that the items use.
    clips: dict[str, LockedClip] = Field(default_factory=dict)

    def source_name(self, digest: str) -> str:
        names = self.sources.get(digest) or [f"the file with digest {digest[:16]}"]
        return " or ".join(names[:3]) + (" or another" if names[3:] else "")


def source_digests(plan: ClipPlan) -> tuple[str, ...]:
    return tuple(dict.fromkeys(digest for step in plan.recipe.walk() for digest in step.files))


def source_names(
    plans: Iterable[ClipPlan], digests_of: Mapping[str, set[str]]
) -> dict[str, tuple[str, ...]]:
    """Return the names of each source, by its digest.

    A clip lists its sources' names, but not which name belongs to which digest. `digests_of` gives
    that for the files that still exist. The others are matched by playing order.
    """
    names_of: dict[str, set[str]] = defaultdict(set)
    guessed: dict[str, tuple[str, ...]] = {}
    for plan in plans:
        digests, names = source_digests(plan), []
        for name in dict.fromkeys(plan.sources):
            matches = digests_of.get(name, set()).intersection(digests)
            names += [] if matches else [name]
            for digest in matches:
                names_of[digest].add(name)
        unknown = [digest for digest in digests if digest not in names_of]
        if len(unknown) == len(names):
            guessed |= {digest: (name,) for digest, name in zip(unknown, names, strict=True)}
        for digest in unknown:
            guessed.setdefault(digest, tuple(names))
    found = guessed | {digest: tuple(sorted(names)) for digest, names in names_of.items()}
    return dict(sorted(found.items()))


def without_span(name: str) -> str:
    """Return the file name in a source name such as `talk.wav[3.000:9.500]`."""
    return re.sub(r"\[[\d.]*:[\d.]*\]$", "", name)


def decoded_digest(path: Path) -> str:
    """Return the digest that an imported clip would have if Earmark had rendered its samples."""
    from earmark.audio.tags.copying import as_wav

    digest = hashlib.sha256()
    for piece in as_wav(path):
        digest.update(piece)
    return digest.hexdigest()


def changed_sources(expected: Lock, found: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    """Yield the names of the sources whose content differs from the lock."""
    names = {name for digest in found.keys() - expected.sources.keys() for name in found[digest]}
    for digest in expected.sources.keys() - found.keys():
        yield from names.intersection(expected.sources[digest])
