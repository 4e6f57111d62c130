"""Uploading a release: the files first, then one commit, then the tag."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, metadata_load

from earmark.core.errors import InputError, listing
from earmark.core.storage.headers import read_header
from earmark.formats.hub import HubAddress, client, explained
from earmark.release.card.licences import HUB_LICENCES
from earmark.release.folder import (
    CARD,
    GIT_ATTRIBUTES,
    HEADER,
    KEEP_LINE_ENDS,
    Release,
    ReleaseHeader,
)
from earmark.release.verifying import verify_release

_IN_A_NEW_REPOSITORY = {GIT_ATTRIBUTES, CARD}


@dataclass(frozen=True)
class Publication:
    #: Where the release is, or would be.
    address: str
    outcome: Literal["planned", "published", "already there"]
    is_private: bool
    #: Each file's size in bytes, by its name.
    files: dict[str, int]


def publish(release: Release, repo: str, public: bool, dry_run: bool) -> Publication:
    """Upload the files that the release lists. Other files in its folder are not sent."""
    given = HubAddress.parse(repo if repo.startswith("hf:") else f"hf://{repo}")
    if given.revision or given.within:
        raise InputError(f"Give the repository alone, {given.repo}. The version becomes its tag.")
    if differences := verify_release(release).differences:
        headline = f"{release.path} has changed since it was released, so nothing was sent"
        raise InputError(listing(headline, list(map(str, differences))))
    _check_licence(release)
    address = HubAddress(given.repo, release.header.version)
    files = {name: release.file(name) for name in (*release.header.files, HEADER)}
    sizes = {name: path.stat().st_size for name, path in files.items()}
    if dry_run:
        return Publication(str(address), "planned", not public, sizes)
    api = client()
    with explained(address):
        api.create_repo(address.repo, repo_type="dataset", private=not public, exist_ok=True)
        info = api.dataset_info(address.repo)
        if not (info.private or public):
            raise InputError(f"{address.repo} is public. Add --public to publish there.")
        if _is_tagged(api, address, release.header):
            return Publication(str(address), "already there", bool(info.private), sizes)
        present = {sibling.rfilename for sibling in info.siblings or ()}
        outdated = _earlier_files(api, address.repo, present) - files.keys()
        commit = api.create_commit(
            address.repo,
            [
                *(CommitOperationAdd(name, path) for name, path in files.items()),
                CommitOperationAdd(GIT_ATTRIBUTES, _git_attributes(api, address.repo, present)),
                *(CommitOperationDelete(name) for name in sorted(outdated)),
            ],
            commit_message=f"Release {address.revision}",
            repo_type="dataset",
            parent_commit=info.sha,
        )
        api.create_tag(
            address.repo,
            tag=release.header.version,
            tag_message=f"Seal {release.header.seal}",
            revision=commit.oid,
            repo_type="dataset",
        )
    return Publication(str(address), "published", bool(info.private), sizes)


def _check_licence(release: Release) -> None:
    """The Hub would refuse the card only after the repository has been made."""
    licence = (metadata_load(release.file(CARD)) or {}).get("license", "unknown")
    if licence not in HUB_LICENCES:
        raise InputError(
            f"The Hub does not accept '{licence}' as a licence, so nothing was sent. Release "
            "again with a new version, which turns it into the Hub's identifier."
        )


def _git_attributes(api: HfApi, repo: str, present: set[str]) -> bytes:
    """The repository's own rules, which say what Git LFS stores, and then ours."""
    rules, ours = b"", KEEP_LINE_ENDS.encode()
    if GIT_ATTRIBUTES in present:
        rules = Path(api.hf_hub_download(repo, GIT_ATTRIBUTES, repo_type="dataset")).read_bytes()
    return rules if ours in rules else b"\n".join(filter(None, [rules.rstrip(), ours]))


def _is_tagged(api: HfApi, address: HubAddress, header: ReleaseHeader) -> bool:
    tags = api.list_repo_refs(address.repo, repo_type="dataset").tags
    if address.revision not in {tag.name for tag in tags}:
        return False
    is_release = api.file_exists(address.repo, HEADER, repo_type="dataset", revision=header.version)
    if not is_release or _header_at(api, address).seal != header.seal:
        raise InputError(
            f"{address} exists with other content, and a version is never changed. "
            "Release again with a new version."
        )
    return True


def _earlier_files(api: HfApi, repo: str, present: set[str]) -> set[str]:
    """Return the previous version's files, which stay available under its tag.

    Files that belong to anything else are never removed.
    """
    if HEADER in present:
        return present.intersection(_header_at(api, HubAddress(repo)).files)
    if others := sorted(present - _IN_A_NEW_REPOSITORY):
        raise InputError(
            f"{repo} holds another data set (such as {others[0]}), so nothing was sent. "
            "Choose a new repository."
        )
    return set()


def _header_at(api: HfApi, address: HubAddress) -> ReleaseHeader:
    path = api.hf_hub_download(address.repo, HEADER, repo_type="dataset", revision=address.revision)
    return read_header(Path(path), ReleaseHeader)
