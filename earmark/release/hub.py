"""Talking to the Hugging Face Hub, with its failures in plain words."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import httpx2
from huggingface_hub import HfApi, RepoFile, errors, snapshot_download

from earmark.core.errors import EarmarkError, InputError

_REPO = r"\w[\w.-]*/\w[\w.-]*"
_ADDRESS = re.compile(rf"hf:/+(?:datasets/)?({_REPO})(?:@(refs/pr/\d+|[^/]+))?(?:/(.*))?", re.ASCII)


class Address(NamedTuple):
    repo: str
    revision: str | None = None
    #: A file or folder within the repository.
    within: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _ADDRESS.fullmatch(text)
        if not match or ".." in (match[3] or "").split("/"):
            raise InputError(f"{text} is not a Hub address. Write hf://OWNER/NAME@REVISION.")
        return cls(match[1], match[2], (match[3] or "").strip("/"))

    def __str__(self) -> str:
        return f"hf://{self.repo}" + (f"@{self.revision}" if self.revision else "")


def client() -> HfApi:
    return HfApi(endpoint=os.environ.get("HF_ENDPOINT") or None, library_name="earmark")


@contextmanager
def explained(address: Address) -> Iterator[None]:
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
    except (httpx2.HTTPError, errors.EntryNotFoundError, RuntimeError, ConnectionError) as error:
        cause = error.__cause__ if isinstance(error, RuntimeError) and error.__cause__ else error
        if getattr(getattr(cause, "response", None), "status_code", None) in (401, 403):
            raise InputError(f"the Hub refused access to {address}: {sign_in}.") from error
        reason = " ".join(str(cause).split()) or type(cause).__name__
        raise EarmarkError(
            f"the transfer of {address} failed ({reason}). Run the command again; it resumes."
        ) from error
    except ValueError as error:  # a name, or a card, that the Hub does not accept
        raise InputError(f"{address}: {error}") from error


class Snapshot:
    """One commit of a data set, whose files come into Hugging Face's cache when asked for."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._api = client()
        with explained(address):
            # No file matches. This pins the commit, and without a network finds the last one used.
            found = snapshot_download(
                address.repo,
                repo_type="dataset",
                revision=address.revision,
                allow_patterns=[],
                endpoint=self._api.endpoint,
            )
        self.folder = Path(str(found))

    @cached_property
    def names(self) -> frozenset[str]:
        with explained(self.address):
            entries = self._api.list_repo_tree(
                self.address.repo, recursive=True, revision=self.folder.name, repo_type="dataset"
            )
            return frozenset(entry.path for entry in entries if isinstance(entry, RepoFile))

    def download(self, name: str) -> Path | None:
        """The file, or None if the repository has none of that name."""
        with explained(self.address):
            try:
                found = self._api.hf_hub_download(
                    self.address.repo, name, repo_type="dataset", revision=self.folder.name
                )
            except errors.RemoteEntryNotFoundError:
                return None
        return Path(found)
