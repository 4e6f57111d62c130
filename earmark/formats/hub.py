"""Access the Hugging Face Hub, and turn its errors into clear messages."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote

import httpx2
from huggingface_hub import HfApi, RepoFile, constants, errors
from huggingface_hub.file_download import repo_folder_name

from earmark.core.errors import EarmarkError, InputError
from earmark.core.storage.cache import Cache

_LISTINGS = "hub-listing"
_REPO = r"\w[\w.-]*/\w[\w.-]*"
_REVISION = r"refs/(?:pr|convert|heads|tags)/[^/]+|[^/]+"
_ADDRESS = re.compile(rf"hf:/+(?:datasets/)?({_REPO})(?:@({_REVISION}))?(?:/(.*))?", re.ASCII)
# The client wraps a failed upload in a RuntimeError.
_TRANSFER_FAILURES = (
    httpx2.HTTPError,
    errors.EntryNotFoundError,
    errors.RevisionResolutionError,
    ConnectionError,
    RuntimeError,
)


class HubAddress(NamedTuple):
    repo: str
    revision: str | None = None
    #: A file or folder within the repository.
    within: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _ADDRESS.fullmatch(text)
        if not match or ".." in (match[3] or "").split("/"):
            raise InputError(f"{text} is not a Hub address. Write hf://OWNER/NAME@REVISION.")
        return cls(match[1], match[2] and unquote(match[2]), (match[3] or "").strip("/"))

    def __str__(self) -> str:
        return f"hf://{self.repo}" + (f"@{self.revision}" if self.revision else "")


def client() -> HfApi:
    return HfApi(endpoint=os.environ.get("HF_ENDPOINT") or None, library_name="earmark")


@contextmanager
def explained(address: HubAddress) -> Iterator[None]:
    sign_in = "sign in with `hf auth login` or set HF_TOKEN"
    try:
        yield
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{address.repo} has no revision '{address.revision}'.") from error
    except errors.GatedRepoError as error:
        raise InputError(f"{address} is gated. Accept its terms, and {sign_in}.") from error
    except errors.RepositoryNotFoundError as error:
        raise InputError(
            f"{address} was not found. Check the name, and if it is private, {sign_in}."
        ) from error
    except _TRANSFER_FAILURES as error:
        cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error
        if getattr(getattr(cause, "response", None), "status_code", None) in (401, 403):
            raise InputError(f"the Hub refused access to {address}: {sign_in}.") from error
        reason = " ".join(str(cause).split()) or type(cause).__name__
        raise EarmarkError(
            f"the transfer of {address} failed ({reason}). Run the command again, and it will "
            "continue where it stopped."
        ) from error
    except ValueError as error:  # The Hub does not accept a name or the dataset card.
        raise InputError(f"{address}: {error}") from error


class HubSnapshot:
    """One commit of a data set. Files are downloaded into Hugging Face's cache on demand.

    Without a network, a revision means the commit that it pointed to the last time.
    """

    def __init__(self, address: HubAddress) -> None:
        self.address = address
        self._api = client()
        with explained(address), Cache() as cache:
            self._commit = self._api.resolve_revision(
                address.repo, repo_type="dataset", revision=address.revision
            ).resolved
            if (names := cache.get(_LISTINGS, key := f"{address.repo}@{self._commit}")) is None:
                entries = self._api.list_repo_tree(
                    address.repo, recursive=True, revision=self._commit, repo_type="dataset"
                )
                names = [entry.path for entry in entries if isinstance(entry, RepoFile)]
                cache.put(_LISTINGS, key, names)
        self.names: frozenset[str] = frozenset(names)
        storage = repo_folder_name(repo_id=address.repo, repo_type="dataset")
        cache_root = Path(constants.HF_HUB_CACHE).expanduser().resolve()
        self.folder = cache_root / storage / "snapshots" / self._commit

    def download(self, name: str) -> Path | None:
        """Return the local path of the file, or None if the repository has no such file."""
        if name not in self.names:
            return None
        with explained(self.address):
            found = self._api.hf_hub_download(
                self.address.repo, name, repo_type="dataset", revision=self._commit
            )
        return Path(found)
