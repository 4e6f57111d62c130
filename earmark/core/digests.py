"""Content addresses, and the randomness that is derived from them."""

import hashlib
import json
import random
from pathlib import Path
from typing import Literal

from blake3 import blake3

Algorithm = Literal["sha256", "blake3"]

#: Every byte of a corpus is hashed, and SHA-256 would take as long as rendering it.
SOURCE_ALGORITHM: Algorithm = "blake3"


def digest_of(content: object) -> str:
    """SHA-256 of JSON-like content, whatever the order of its keys."""
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def file_digest(path: Path, algorithm: Algorithm = "sha256") -> str:
    hasher = blake3 if algorithm == "blake3" else algorithm
    with path.open("rb", buffering=0) as file:
        # blake3's stubs do not match hashlib's protocol, though its objects serve.
        return hashlib.file_digest(file, hasher).hexdigest()  # type: ignore[arg-type]


def seeded_random(seed: int, *names: str | int) -> random.Random:
    """A generator of its own for each named decision, so that no draw disturbs another."""
    return random.Random(digest_of([seed, *names]))


def seeded_rank(seed: int, *names: str | int) -> str:
    """A sort key that shuffles, and keeps the others' order when one is added or removed."""
    return digest_of([seed, *names])
