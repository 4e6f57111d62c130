"""Keeping this machine's folders, servers and accounts out of a release."""

import ipaddress
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import ItemT
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Header
from earmark.core.digests import digest_of
from earmark.release.privacy.removed import Removed

_HIDDEN = "hidden"
_ABSOLUTE = re.compile(r"/[^/\s]+/|~[/\\]|\.\.[/\\]|[A-Za-z]:[/\\]|\\\\\w|file://")
_FOLDERS = re.compile(
    r"""(?<![^\s(\['"=:,])(?:file://|~|\.\.|[A-Za-z]:|\\)?(?:[/\\][^\s/\\:'"]+)+[/\\](?=[^\s/\\])"""
)
_URL = re.compile(r"""\b(?:https?|tcp|tls|wss?|ftp|s3|gs)://[^\s'"<>)]+""", re.I)
_SECRET_PARAMETER = re.compile(r"token|key|sig|secret|auth|pass|credential", re.I)
TOKEN_PREFIXES = ("hf_", "sk-", "Bearer ")
TOKEN_PATTERN = r"hf_[A-Za-z0-9]{20,}|sk-[\w-]{20,}|Bearer [\w.-]{20,}"
_TOKEN = re.compile(rf"\b(?:{TOKEN_PATTERN})")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")
_AUDIO_ENDING = re.compile(r"\.(wav|flac|mp[34]|m4a|ogg|opus|aiff?|webm)$", re.I)
# These settings describe servers and reviewers' accounts, not the benchmark's content.
_ACCESS_SETTING = re.compile(r"^by$|(^|_)(urls?|api_key\w*|cookies|headers?|token|proxy)$")
_PRIVATE_HOST = re.compile(r"^[^.]*$|\.(local|localhost|internal|lan|corp|home)$")

#: These fields record how an item was made. The other fields are the item's content, and we never
#: change them.
_PROVENANCE = {"audio", "references", "tags", "timeline", "details", "drafted", "published"}


class Scrubber:
    def __init__(self, benchmark: Benchmark, pseudonyms: Mapping[str, str]) -> None:
        self._pseudonyms = pseudonyms
        self.removed = Removed(benchmark)
        settings = list(_strings(benchmark.header.manifests))
        paths = local_paths(benchmark.header)
        folders = {path.parent for path in (*paths, benchmark.root.resolve())} | {Path.home()}
        # We match known folders even if their names have spaces. Very short ones such as `/data`
        # could be ordinary text.
        known = sorted((str(f) for f in folders if len(f.parts) > 2), key=len, reverse=True)
        self.local_folders = known
        self._known_folder = re.compile("|".join(f"{re.escape(f)}[/\\\\]" for f in known) or "(?!)")
        self._servers = {
            _host(text)
            for key, text in settings
            if _ACCESS_SETTING.search(key) and _URL.match(text)
        }

    def text(self, text: str) -> str:
        """Shorten each path to its last part, and hide private links, secrets and removed text."""
        if text in self._pseudonyms:
            return self._pseudonyms[text]
        for removed in self.removed.found_in(text):
            text = text.replace(removed, _HIDDEN)
        cleaned, position = "", 0
        for url in _URL.finditer(text):
            cleaned += self._prose(text[position : url.start()]) + self._link(url[0])
            position = url.end()
        return _TOKEN.sub(_HIDDEN, cleaned + self._prose(text[position:]))

    def content(self, content: Any, renamed: Mapping[str, str] | None = None) -> Any:
        if isinstance(content, dict):
            return {self.text(key): self.content(value, renamed) for key, value in content.items()}
        if isinstance(content, list):
            return [self.content(each, renamed) for each in content]
        if isinstance(content, str):
            return self.text(renamed.get(content, content) if renamed else content)
        return content

    def item(self, item: ItemT) -> ItemT:
        provenance = item.model_dump(mode="json", include=_PROVENANCE)
        clips = [*provenance["audio"], *(provenance["references"] or {}).values()]
        spellings = [clip.get("published_path") or clip.get("path", "") for clip in clips]
        # The digests keep different groups and clips distinct.
        if (group := self.text(item.group)) != item.group:
            group = f"{group}-{digest_of(item.group)[:8]}"
        elif any(self._repeats_folders(group, spelled) for spelled in spellings):
            group = self._neutral_path(group)
        renamed = {}
        for clip, spelled in zip(clips, spellings, strict=True):
            if (path := clip.get("path")) and self._repeats_folders(path, spelled):
                renamed[path] = renamed[spelled] = self._neutral_path(path)
            elif _leads_outside(spelled):
                renamed[spelled] = PureWindowsPath(spelled).name
        return item.replace(group=group, **self.content(provenance, renamed))

    def planned_item(self, item: PlannedItem) -> PlannedItem:
        """Drafts stay as they are, because they are the item's content."""
        assignment: dict[str, Any] = dict(item.assignment or {})
        drafts = {
            step: {**draft, "model": self.text(draft["model"])}
            for step, draft in assignment.pop("drafts", {}).items()
        }
        public = self.content(assignment) | ({"drafts": drafts} if drafts else {})
        return self.item(item).replace(assignment=public or None)

    def settings(self, settings: Any) -> Any:
        return self.content(_without_access(settings))

    def header(self, header: Header) -> Header:
        """Clean the header. The list of left-out sources is dropped, because it has local names."""
        return header.replace(
            manifest=self.settings(header.manifest),
            parents=[p.replace(manifest=self.settings(p.manifest)) for p in header.parents],
            notes=[
                self.text(_URL.sub(_HIDDEN, note))
                for note in header.notes
                if not any(name in note for name in self.removed.file_names)
            ],
            left_out=(),
        )

    def _repeats_folders(self, path: str, spelled: str) -> bool:
        """Whether `path` has the private folders of a clip's published path.

        A reader turns `/home/ada/a.wav` into `audio/home/ada/a.wav`, which looks harmless.
        """
        parts, published = PureWindowsPath(path).parts, PureWindowsPath(spelled).parts
        if len(published) == 1:  # It was shortened already, if `path` still has folders.
            return len(parts) > 2 and parts[0] in ("audio", "wav") and parts[-1] == spelled
        if not _leads_outside(spelled) and self.text(spelled) == spelled:
            return False
        named = tuple(
            part for part in published if part not in ("..", PureWindowsPath(spelled).anchor)
        )
        # The folders below the benchmark's own are its layout, and stay.
        is_within = len(parts) < len(named) and parts == named[-len(parts) :]
        return len(parts) > 1 and parts[-2:] == named[-2:] and not is_within

    def _neutral_path(self, path: str) -> str:
        name = PureWindowsPath(self.text(PureWindowsPath(path).name.partition("?")[0]))
        return f"audio/{name.stem}-{digest_of(path)[:8]}{name.suffix}"

    def _prose(self, text: str) -> str:
        if _ABSOLUTE.match(text) and "\n" not in text:  # a path, whose folders may have spaces
            text = PureWindowsPath(text).name
        return _ADDRESS.sub(self._person, _FOLDERS.sub("", self._known_folder.sub("", text)))

    def _person(self, address: re.Match[str]) -> str:
        if _AUDIO_ENDING.search(address[0]):  # `dog@2m.wav`
            return address[0]
        return self._pseudonyms.get(address[0].lower(), _HIDDEN)

    def _link(self, link: str) -> str:
        host = _host(link)
        if not link.lower().startswith("http") or host in self._servers or _is_private(host):
            return _HIDDEN
        url = urlsplit(link)
        kept = [p for p in url.query.split("&") if not _SECRET_PARAMETER.search(p.split("=")[0])]
        if "@" not in url.netloc and "&".join(kept) == url.query:
            return link
        return url._replace(netloc=url.netloc.rpartition("@")[2], query="&".join(kept)).geturl()


def local_paths(header: Header) -> list[Path]:
    """The corpora, sheets and other files that the manifest names."""
    return [Path(text) for _, text in _strings(header.manifests) if _ABSOLUTE.match(text)]


def _leads_outside(spelled: str) -> bool:
    path = PureWindowsPath(spelled)
    return bool(path.anchor) or ".." in path.parts or spelled.startswith("~")


def _without_access(settings: Any) -> Any:
    if isinstance(settings, dict):
        return {
            key: _without_access(value)
            for key, value in settings.items()
            if not _ACCESS_SETTING.search(key)
        }
    return list(map(_without_access, settings)) if isinstance(settings, list) else settings


def _strings(content: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield each string in the content, with the name of the field that contains it."""
    if isinstance(content, str):
        yield key, content
    elif isinstance(content, dict):
        for name, value in content.items():
            yield from _strings(value, name)
    elif isinstance(content, list):
        for value in content:
            yield from _strings(value, key)


def _host(link: str) -> str:
    try:
        return urlsplit(link).hostname or ""
    except ValueError:
        return ""


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(_PRIVATE_HOST.search(host))
