"""The error that every decoding path raises."""

from pathlib import Path

from earmark.core.errors import InputError


class UnreadableAudio(InputError):  # noqa: N818
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(path, reason)  # both in `args`, so that it can leave a worker process
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.path} is not usable audio: {self.reason}."
