"""The replies that belong to one output folder, and the rule for taking others from the cache.

A name does not identify a model, because other weights can be put behind it at any time. So a
folder resumes from its own replies, and replies pass through the cache to another folder only if
the model is pinned. See `Model.pin`.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.core.storage.jsonl import Log
from earmark.models.prompt import Reply

LOG_NAME = "intermediate-replies.jsonl"

_REPLY_KIND = "reply/1"
_FOLDER_KIND = "reply-folder/1"


class _LoggedReply(Record):
    request: str | None = None
    reply: Reply | None = None
    #: True on a line that --fresh wrote. The lines before it are kept, but no longer used.
    starts_afresh: bool | None = None


class ReplyStore:
    """Replies by the cache key of their request. Without a folder, they last for one command.

    The folder's log holds the replies that are not results themselves: votes, captions and drafts.
    """

    def __init__(
        self,
        cache: Cache,
        folder: Path | None = None,
        *,
        reuse: Sequence[Path] = (),
        fresh: bool = False,
    ) -> None:
        """Read the logs of `folder` and of the folders in `reuse`, unless `fresh` is true."""
        check_flags(reuse, fresh)
        self._cache = cache
        self._folder = folder
        self._fresh = fresh
        self._must_mark_start = fresh
        own = _read_log(folder) if folder and not fresh else {}
        self._logged = set(own)
        self._replies = {key: reply for path in reuse for key, reply in _read_log(path).items()}
        self._replies |= own

    def find(self, key: str, may_use_cache: bool) -> Reply | None:
        if (reply := self._replies.get(key)) and self._is_intact(reply):
            return reply
        if self._fresh or not may_use_cache:
            return None
        stored = self._cache.get(_REPLY_KIND, key)
        reply = None if stored is None else Reply.model_validate(stored)
        return reply if reply and self._is_intact(reply) else None

    def add(self, key: str, reply: Reply) -> None:
        """Use this reply for the rest of the command. It is not written anywhere."""
        if reply.error is None and self._is_intact(reply):
            self._replies[key] = reply

    def log(self, key: str, reply: Reply) -> None:
        """Write a reply to the folder, so that the folder resumes without the cache."""
        if self._folder is None or key in self._logged:
            return
        self.begin()
        Log(self._folder / LOG_NAME, _LoggedReply).append(_LoggedReply(request=key, reply=reply))
        self._logged.add(key)

    def begin(self) -> None:
        """After --fresh, mark the logged replies as outdated. The first new reply does this too."""
        if self._must_mark_start and self._folder and (self._folder / LOG_NAME).is_file():
            Log(self._folder / LOG_NAME, _LoggedReply).append(_LoggedReply(starts_afresh=True))
        self._must_mark_start = False

    def share(self, key: str, reply: Reply, is_pinned: bool) -> None:
        """Offer a new reply to other folders. If the model is not pinned, only say where it is."""
        if is_pinned:
            self._cache.put(_REPLY_KIND, key, reply.model_dump(mode="json", exclude_none=True))
        elif self._folder:
            self._cache.put(_FOLDER_KIND, key, str(self._folder.resolve()))

    def unshare(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._cache.put(_REPLY_KIND, key, None)

    def other_folder_with(self, key: str) -> Path | None:
        """Return another folder in which a model that is not pinned answered this request."""
        name = None if self._fresh else self._cache.get(_FOLDER_KIND, key)
        if name and self._folder and Path(name) != self._folder.resolve() and Path(name).is_dir():
            return Path(name)
        return None

    def _is_intact(self, reply: Reply) -> bool:
        return reply.audio is None or self._cache.holds(Path(reply.audio), reply.audio_sha256 or "")


def check_flags(reuse: Sequence[Path], fresh: bool) -> None:
    if fresh and reuse:
        raise InputError("--fresh asks everything again, so it cannot be given with --reuse.")


def _read_log(folder: Path) -> dict[str, Reply]:
    replies: dict[str, Reply] = {}
    for line in Log(folder / LOG_NAME, _LoggedReply).read():
        if line.starts_afresh:
            replies.clear()
        elif line.request and line.reply:
            replies[line.request] = line.reply
    return replies
