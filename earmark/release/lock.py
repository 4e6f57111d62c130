"""`lock.json`: the digests that tie each clip to its recipe and its sources."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import Field

from earmark.audio.decode import decode, measure
from earmark.audio.samples import Encoding, encode
from earmark.audio.store import ClipPlan
from earmark.audio.wav import wav_header
from earmark.core.records import Record

_ENCODINGS: dict[str, Encoding] = {
    "int16": "pcm16",
    "int32": "pcm32",
    "float32": "float32",
    "float64": "float64",
}


class Place(Record):
    shard: str
    row_group: int


class LockedClip(Record):
    sha256: str
    samples_sha256: str | None = None
    recipe_sha256: str | None = None
    #: The digests of the files that its recipe reads.
    sources: tuple[str, ...] = ()
    #: Where its bytes are, unless the release holds only recipes.
    place: Place | None = None


class Lock(Record):
    format: Literal["earmark-lock"] = "earmark-lock"
    format_version: int = 1
    #: Each source's names within its corpus, by its digest.
    sources: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    #: By the path that the items give.
    clips: dict[str, LockedClip] = Field(default_factory=dict)

    def source_name(self, digest: str) -> str:
        names = self.sources.get(digest) or [f"the file with digest {digest[:16]}"]
        return " or ".join(names[:3]) + (" or another" if names[3:] else "")


def source_digests(plan: ClipPlan) -> tuple[str, ...]:
    return tuple(dict.fromkeys(digest for step in plan.recipe.walk() for digest in step.files))


def source_names(
    plans: Iterable[ClipPlan], digests_of: Mapping[str, set[str]]
) -> dict[str, tuple[str, ...]]:
    """What each source is called. A clip lists its sources' names, but not which is which.

    `digests_of` tells that for the files still at hand. The rest goes by the order of playing.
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
    """The file that a source such as `talk.wav[3.000:9.500]` is a part of."""
    return re.sub(r"\[[\d.]*:[\d.]*\]$", "", name)


def decoded_digest(path: Path) -> str:
    """For a clip that we did not render: the digest that it would have if we had."""
    shape, digest = measure(path), hashlib.sha256()
    for number, block in enumerate(decode(path, 0, shape.frames)):
        encoding = _ENCODINGS[block.dtype.name]
        if not number:
            digest.update(wav_header(shape, encoding))
        digest.update(encode(block, encoding)[0])
    return digest.hexdigest()


def changed_sources(expected: Lock, found: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    """The names that stand for another file than the lock has."""
    names = {name for digest in found.keys() - expected.sources.keys() for name in found[digest]}
    for digest in expected.sources.keys() - found.keys():
        yield from names.intersection(expected.sources[digest])
