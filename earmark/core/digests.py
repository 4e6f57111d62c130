"""Content addresses, and the randomness that is derived from them."""

import hashlib
import json
import random
from pathlib import Path


def digest_of(content: object) -> str:
    """SHA-256 of JSON-like content, whatever the order of its keys."""
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seeded_random(seed: int, *names: str | int) -> random.Random:
    """A generator of its own for each named decision, so that no draw disturbs another."""
    return random.Random(digest_of([seed, *names]))


def seeded_rank(seed: int, *names: str | int) -> str:
    """A sort key that shuffles, and keeps the others' order when one is added or removed."""
    return digest_of([seed, *names])
