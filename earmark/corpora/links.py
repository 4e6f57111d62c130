"""Parse the links in a sheet. A link is a web address or the path of a local file."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, parse_qs, urlsplit

from earmark.corpora.corpus import name_within

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+:", re.I)  # two letters or more, so `C:` is a drive
_ADDRESS_WITHOUT_SCHEME = re.compile(r"(www\.[^/]+|youtu\.be|youtube\.com|b23\.tv)/", re.I)
_SITES = {
    "youtube.com": "youtube",
    "youtu.be": "youtube",
    "bilibili.com": "bilibili",
    "b23.tv": "bilibili",
}
_YOUTUBE_PATH = re.compile(r"/(?:(?:shorts|embed|live)/)?([\w-]{11})/?")
_BILIBILI_PATH = re.compile(r"/video/(BV\w+|av\d+)/?")


@dataclass(frozen=True, slots=True)
class Link:
    #: A plain URL, or a path relative to the sheet. All links to one video have the same name.
    name: str
    #: `youtube`, `bilibili`, another site's host name, or `local`.
    site: str
    #: The path, if this is a local file.
    path: Path | None = None


def parse_link(text: str, folder: Path) -> Link:
    """Read an http(s) URL or a path relative to `folder`. Anything else raises ValueError."""
    if _ADDRESS_WITHOUT_SCHEME.match(text):
        text = f"https://{text}"
    if re.match(r"https?://", text, re.I):
        return _web_link(text)
    path = folder / text.replace("\\", "/")
    if "\0" in text or ((_SCHEME.match(text) or text.startswith("-")) and not path.is_file()):
        raise ValueError(f"'{text}' is neither an http(s) link nor the path of a file")
    return Link(name_within(folder, path), "local", path)


def _web_link(text: str) -> Link:
    try:
        url = urlsplit(text)
        host, _ = url.hostname, url.port
    except ValueError:
        host = None
    if not host or re.search(r"[\s\x00-\x1f]", text):
        raise ValueError(f"'{text}' is not a valid link; put one link on each line of the cell")
    if url.password:
        raise ValueError("the link holds a password, which would be published; use fetch.cookies")
    site = _SITES.get(".".join(host.split(".")[-2:]), host)
    return Link(_plain_address(url, site), site)


def _plain_address(url: SplitResult, site: str) -> str:
    """Remove playlist and tracking parameters. On an unknown site, all parameters are kept."""
    query = {key: values[0] for key, values in parse_qs(url.query).items()}
    if site == "youtube":
        in_path = _YOUTUBE_PATH.fullmatch(url.path)
        video = in_path[1] if in_path else query.get("v", "")
        if not re.fullmatch(r"[\w-]+", video):
            raise ValueError(
                f"'{url.geturl()}' does not point to a single video; use the link of the video "
                "itself"
            )
        return f"https://www.youtube.com/watch?v={video}"
    if site == "bilibili" and (match := _BILIBILI_PATH.fullmatch(url.path)):
        part = query.get("p", "1")
        return f"https://www.bilibili.com/video/{match[1]}" + ("" if part == "1" else f"?p={part}")
    return url._replace(fragment="", query="" if url.hostname == "b23.tv" else url.query).geturl()
