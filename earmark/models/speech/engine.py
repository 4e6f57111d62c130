"""The interface of a speech synthesis engine."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from earmark.audio.samples import Block
from earmark.core.digests import file_digest
from earmark.core.records import Grid, Settings


def _beside_manifest_if_there(name: str, info: ValidationInfo) -> str:
    path = (info.context or {}).get("folder", Path()) / Path(name).expanduser()
    is_local = path.exists() or ".onnx" in path.name
    return str(path.absolute()) if is_local else name


#: A published model's name, or a path relative to the manifest.
NameOrPath = Annotated[str, Field(min_length=1), AfterValidator(_beside_manifest_if_there)]


class Engine(Settings):
    """An engine's settings. They are sent to each worker, which loads its own copy of the model."""

    #: The voices to use.
    voices: Grid[str]
    #: The speed of the speech, as a factor.
    speed: float = Field(1, ge=0.25, le=4)

    @abstractmethod
    def identity(self, voice: str) -> list[object]:
        """Return all that affects the sound, except text and speed. This must download nothing."""

    @abstractmethod
    def speak(self, text: str, voice: str) -> Iterator[tuple[Block, int]]:
        """Yield segments of mono samples with their sample rate. A pause is put between them.

        Raises RequestError if this text fails, and ModelUnavailableError if every text would.
        """


def content_or_name(name: str) -> object:
    """Identify local weights by their content, so that a change is noticed but a move is not."""
    path = Path(name)
    if not (path.is_absolute() and path.exists()):
        return name
    files = path.iterdir() if path.is_dir() else (path, Path(f"{path}.json"))
    return sorted(file_digest(file) for file in files if file.is_file())
