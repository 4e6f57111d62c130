"""The records by which checks refer to audio files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from earmark.audio.samples import Shape


class AudioFile(NamedTuple):
    #: Absolute, so that a cluster's workers find it.
    path: Path
    sha256: str
    shape: Shape


@dataclass(frozen=True)
class AudioCollection:
    """Audio from elsewhere: another benchmark, or a training set."""

    name: str
    #: The name that a finding uses for each file.
    files: Mapping[Path, str]
