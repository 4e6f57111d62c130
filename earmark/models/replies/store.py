"""The reply logs of one command: it writes that of its output folder, and may read others."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from earmark.benchmark.stored.folder import audio_file_name
from earmark.core.errors import InputError
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file
from earmark.core.storage.folders import own_folder_kind
from earmark.models.prompt import Reply
from earmark.models.replies.log import (
    Entry,
    Generation,
    LoggedModel,
    SetAsideRun,
    log_in,
    names_a_set_aside_run,
    until_set_aside,
)

if TYPE_CHECKING:
    from earmark.models.model import Model

#: The cache holds no reply. It only knows which folders' logs have a reply to a request.
_HOLDERS = "reply-folders/1"
_MOST_HOLDERS = 4


class FormerIdentity(NamedTuple):
    """An identity under which an earlier release stored a model's replies."""

    identity: list[object]
    #: What the user should know if such a reply is used.
    caveat: str | None = None
    #: Finds a reply that is not in the log.
    find: Callable[[Cache, str], Reply | None] | None = None


class Upgrader:
    """Reads what earlier releases stored. This one knows of none."""

    def entries(self, folder: Path) -> list[Entry]:
        """The log of a folder that has no log file."""
        return []

    def identities(self, model: "Model", logged: LoggedModel) -> Iterable[FormerIdentity]:
        return ()


class ReplyStore:
    """Without a folder, replies last for one command."""

    def __init__(
        self,
        cache: Cache,
        folder: Path | None = None,
        *,
        reuse: Sequence[Path] = (),
        fresh: bool = False,
        rechecks: bool = True,
        upgrader: Upgrader | None = None,
    ) -> None:
        """`rechecks` is false for drafts, which stay valid when their model changes."""
        check_flags(reuse, fresh)
        self.cache = cache
        self.folder = folder
        self.upgrader = upgrader or Upgrader()
        self.session = uuid.uuid4().hex[:8]
        self.rechecks = rechecks
        #: The logs that were given with --reuse, by the path that the user gave.
        self.reused = {path: self._reused(path) for path in reuse}
        self._fresh = fresh
        self._others: dict[Path, Generation] = {}
        self._set_aside: list[Entry] = []
        self._is_open = False

    @cached_property
    def own(self) -> Generation:
        return Generation.of(self.folder or Path(), [*self._own_entries, *self._fresh_start])

    def set_aside(self, content: dict[str, object]) -> int:
        """Keep a run that is about to be replaced, and return its number."""
        runs = [entry.set_aside for entry in self._own_entries if entry.set_aside]
        run = SetAsideRun(number=1 + max((run.number for run in runs), default=0), content=content)
        if runs and runs[-1].content == run.content:  # An interrupted command has kept it.
            return runs[-1].number
        self._set_aside = [Entry(set_aside=run)]
        return run.number

    def open(self) -> None:
        """Write what comes before this command's replies. Until then, the log stays as it was."""
        if self._is_open or self.folder is None:
            return
        log, opening = log_in(self.folder), [*self._set_aside, *self._fresh_start]
        if log.path.exists():
            for entry in opening:
                log.append(entry)
        else:
            log.extend([*self._own_entries, *opening])
        self._is_open = True

    def add(self, model: LoggedModel, entry: Entry, is_offered: bool = True) -> None:
        """Log a reply. If it `is_offered` to other folders, the cache learns where it is."""
        entries = [*([] if model in self.own.models else [Entry(model=model)]), entry]
        if self.folder and entry.request and entry.reply:
            self.open()
            if entry.reply.audio:
                kept = keep_audio(entry.reply, self.folder, self.cache)
                path = Path(kept.audio or "").relative_to(self.folder.absolute())
                entries[-1] = entry.replace(reply=kept.replace(audio=path.as_posix()))
            for each in entries:
                log_in(self.folder).append(each)
            if is_offered:
                others = (name for name in self._holders(entry.request) if name != self._name)
                self.cache.put(_HOLDERS, entry.request, [self._name, *others][:_MOST_HOLDERS])
        for each in entries:
            self.own.add(each)

    def others_with(self, request: str) -> Iterator[Generation]:
        """Other folders that have a reply to this request. After --fresh, there are none."""
        if not self.own.is_first:
            return
        for folder in (Path(name) for name in self._holders(request) if name != self._name):
            if folder not in self._others:
                self._others[folder] = Generation(folder)
                with suppress(InputError, OSError):  # It is not this command's to repair.
                    self._others[folder] = Generation.of(folder, log_in(folder).read())
            if request in self._others[folder].replies:
                yield self._others[folder]

    @cached_property
    def _own_entries(self) -> list[Entry]:
        return self._entries(self.folder) if self.folder else []

    @property
    def _fresh_start(self) -> list[Entry]:
        return [Entry(starts_generation=True)] if self._fresh else []

    @cached_property
    def _name(self) -> str | None:
        return str(self.folder.resolve()) if self.folder else None

    def _holders(self, request: str) -> list[str]:
        return self.cache.get(_HOLDERS, request) or []

    def _entries(self, folder: Path) -> list[Entry]:
        log = log_in(folder)
        return log.read() if log.path.exists() else self.upgrader.entries(folder)

    def _reused(self, path: Path) -> Generation:
        if names_a_set_aside_run(path):
            return until_set_aside(path, self._entries(path.parent.parent))[0]
        entries = self._entries(path)
        if not entries and own_folder_kind({file.name for file in path.glob("*")}) != "run":
            raise InputError(f"{path} is not a run. Give --reuse a folder that holds replies.")
        return Generation.of(path, entries)


def check_flags(reuse: Sequence[Path], fresh: bool) -> None:
    if fresh and reuse:
        raise InputError("--fresh asks everything again, so it cannot be given with --reuse.")


def keep_audio(reply: Reply, folder: Path, cache: Cache) -> Reply:
    """The reply, with its edited clip, if it has one, copied into the folder."""
    if reply.audio is None:
        return reply
    source = Path(reply.audio)
    sha256 = cache.file_digest(source)
    kept = folder.absolute() / audio_file_name(sha256, source.suffix.lower())
    if not cache.holds(kept, sha256):
        copy_file(source, kept)
    return reply.replace(audio=str(kept), audio_sha256=sha256)
