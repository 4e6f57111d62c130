"""Keeping this machine's folders, servers and accounts out of a release."""

import ipaddress
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import ItemT
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Header
from earmark.core.digests import digest_of

_HIDDEN = "hidden"
_ABSOLUTE = re.compile(r"/[^/\s]+/|~[/\\]|\.\.[/\\]|[A-Za-z]:[/\\]|\\\\\w|file://")
_FOLDERS = re.compile(
    r"""(?<![^\s(\['"=:,])(?:file://|~|\.\.|[A-Za-z]:|\\)?(?:[/\\][^\s/\\:'"]+)+[/\\](?=[^\s/\\])"""
)
_URL = re.compile(r"""\b(?:https?|tcp|tls|wss?|ftp|s3|gs)://[^\s'"<>)]+""", re.I)
_SECRET_PARAMETER = re.compile(r"token|key|sig|secret|auth|pass|credential", re.I)
_TOKEN = re.compile(r"\b(?:hf_[A-Za-z0-9]{20,}|sk-[\w-]{20,}|Bearer [\w.-]{20,})")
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
        settings = list(_strings(benchmark.header.manifests))
        paths = local_paths(benchmark.header)
        folders = {path.parent for path in (*paths, benchmark.root.resolve())} | {Path.home()}
        # We match known folders even if their names have spaces. Very short ones such as `/data`
        # could be ordinary text.
        known = sorted((str(f) for f in folders if len(f.parts) > 2), key=len, reverse=True)
        self._known_folder = re.compile("|".join(f"{re.escape(f)}[/\\\\]" for f in known) or "(?!)")
        self._servers = {
            _host(text)
            for key, text in settings
            if _ACCESS_SETTING.search(key) and _URL.match(text)
        }

    def text(self, text: str) -> str:
        """Shorten each path to its last part, and hide private links and secrets."""
        if text in self._pseudonyms:
            return self._pseudonyms[text]
        cleaned, position = "", 0
        for url in _URL.finditer(text):
            cleaned += self._prose(text[position : url.start()]) + self._link(url[0])
            position = url.end()
        return _TOKEN.sub(_HIDDEN, cleaned + self._prose(text[position:]))

    def content(self, content: Any) -> Any:
        if isinstance(content, dict):
            return {self.text(key): self.content(value) for key, value in content.items()}
        if isinstance(content, list):
            return list(map(self.content, content))
        return self.text(content) if isinstance(content, str) else content

    def item(self, item: ItemT) -> ItemT:
        provenance = item.model_dump(mode="json", include=_PROVENANCE)
        # The digest keeps different groups distinct.
        if (group := self.text(item.group)) != item.group:
            group = f"{group}-{digest_of(item.group)[:8]}"
        return item.replace(group=group, **self.content(provenance))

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
            notes=[self.text(_URL.sub(_HIDDEN, note)) for note in header.notes],
            left_out=(),
        )

    def leaks(self, items: Iterable[Item]) -> Iterator[str]:
        """Yield the fields whose text has a local folder or a token. A person must correct them."""
        for item in items:
            for field, text in _strings(item.model_dump(mode="json", exclude=_PROVENANCE)):
                if self._known_folder.search(text) or _TOKEN.search(text):
                    yield f"{item.id}: {field}"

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
