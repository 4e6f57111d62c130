"""The error that all decoders raise."""

from pathlib import Path

from earmark.core.errors import InputError


class UnreadableAudio(InputError):  # noqa: N818
    def __init__(self, path: Path, reason: str) -> None:
        # Both values go into `args`, so that the error can be pickled by a worker process.
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.path} is not usable audio: {self.reason}."


class UnreachableAudio(UnreadableAudio):
    """The system does not give us the file. That may pass, and says nothing about its content."""


class MissingAudio(UnreachableAudio):
    """There is no file at the path."""
