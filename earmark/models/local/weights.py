"""Which weights a Hugging Face repository or a local folder holds at this moment."""

from dataclasses import dataclass
from pathlib import Path

from earmark.core.digests import SOURCE_ALGORITHM, digest_of
from earmark.core.storage.cache import Cache

# The files that transformers reads. A training log beside them may change without harm.
_SUFFIXES = {".safetensors", ".bin", ".json", ".jinja", ".model", ".tiktoken", ".txt", ".py"}


@dataclass(frozen=True)
class Weights:
    repository: str
    #: The commit of a Hub repository. Every file is loaded from it, even if a newer one appears.
    commit: str | None = None
    #: The digest of a local folder's files.
    digest: str | None = None

    @property
    def pin(self) -> str | None:
        if self.commit:
            return f"commit {self.commit}"
        return self.digest and f"files with the digest {self.digest}"


def find_weights(repository: str) -> Weights:
    if (folder := Path(repository)).is_dir():
        files = (path for path in folder.iterdir() if path.suffix in _SUFFIXES and path.is_file())
        with Cache() as cache:
            digests = {path.name: cache.file_digest(path, SOURCE_ALGORITHM) for path in files}
        return Weights(repository, digest=digest_of(digests))
    from transformers.utils.hub import resolve_revision

    # If the Hub cannot be reached, this gives the commit that was downloaded last. If there is
    # none, loading the model fails and says why.
    return Weights(repository, commit=getattr(resolve_revision(repository), "resolved", None))
