"""Digests of content, and the seeded random numbers that are derived from them."""

import hashlib
import json
import random
from pathlib import Path
from typing import Any, Literal

from blake3 import blake3

Algorithm = Literal["sha256", "blake3"]

#: Every byte of a corpus is hashed. With SHA-256 this would take as long as rendering the clips.
SOURCE_ALGORITHM: Algorithm = "blake3"


def digest_of(content: object) -> str:
    """Return the SHA-256 of JSON-like content. The order of dictionary entries does not matter."""
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def new_hasher(algorithm: Algorithm) -> Any:
    return blake3() if algorithm == "blake3" else hashlib.sha256()


def file_digest(path: Path, algorithm: Algorithm = "sha256") -> str:
    with path.open("rb", buffering=0) as file:
        return str(hashlib.file_digest(file, lambda: new_hasher(algorithm)).hexdigest())


def seeded_random(seed: int, *names: str | int) -> random.Random:
    """Return a separate generator for each named decision, so that decisions are independent."""
    return random.Random(digest_of([seed, *names]))


def seeded_rank(seed: int, *names: str | int) -> str:
    """Return a value to sort by for a random order.

    Adding or removing one entry does not change the order of the others.
    """
    return digest_of([seed, *names])
