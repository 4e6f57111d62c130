"""What AudioMarathon's tasks record of an item, in order to keep it at the next build."""

from typing import Literal

from earmark.benchmark.planned import Assignment


class Joined(Assignment):
    #: The digest of the settings by which the recordings were chosen.
    rule: str | None = None
    pieces: tuple[str, ...] = ()


class LabelOptions(Assignment):
    options: int | Literal["all"] | None = None


class CountOptions(Assignment):
    #: How many options there are, and how far apart.
    options: tuple[int, int] | None = None


class Narrated(Assignment):
    #: The digest of the script and the voice.
    speech: str | None = None


class SourceOrder(Assignment):
    #: The digest of options that refer to each other, in the source's order.
    option_order: str | None = None


class Planted(Assignment):
    #: The digest of the settings and the recordings.
    inputs: str | None = None
