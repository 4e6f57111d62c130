"""Audio files as the checks hand them around."""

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
    #: What a finding calls each file.
    files: Mapping[Path, str]
