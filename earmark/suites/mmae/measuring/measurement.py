"""The result of one signal check."""

from typing import NamedTuple


class Measurement(NamedTuple):
    passes: bool
    #: What was measured, as the end of a sentence.
    evidence: str
