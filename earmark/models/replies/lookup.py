"""Which stored replies one model may use. docs/researcher/resuming.md states the rule.

A name does not identify a model, because other weights can be put behind it at any time. So a
reply is used only with evidence that the model is the same: a pin, the user's --reuse, or a check.
"""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from earmark.audio.errors import UnreadableAudio
from earmark.core.digests import digest_of
from earmark.models.model import ADDRESSES, Model, RequestError, at_recorded_address
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.log import Entry, Generation, LoggedModel
from earmark.models.replies.store import FormerIdentity, ReplyStore


class Request(NamedTuple):
    prompt: Prompt
    #: It distinguishes requests that are repeated on purpose, such as a judge's votes.
    attempt: int = 1


@dataclass(frozen=True, slots=True)
class Found:
    reply: Reply
    #: The other folder that had it. It is None for the command's own folder.
    origin: Path | None
    stored_key: str
    session: str | None
    needs_check: bool
    caveat: str | None = None


class _Source(NamedTuple):
    origin: Path | None
    log: Generation
    #: None for the model's identity as it is.
    alias: FormerIdentity | None = None


class StoredReplies:
    def __init__(self, model: Model, store: ReplyStore) -> None:
        self._model, self._store = model, store
        self._identity = model.identity()
        self._is_pinned = model.pin() is not None
        addresses = {k: v for k, v in model.settings.recorded().items() if k in ADDRESSES}
        self._logged = LoggedModel(spec=model.spec, settings=addresses)

    def key(self, request: Request, identity: list[object] | None = None) -> str:
        """The request's key, or the one that it would have under another identity."""
        content = [identity or self._identity, request.prompt.content(), request.attempt]
        # Only an adapted request gets a different key. So allowing an adaptation does not
        # invalidate the stored replies that did not need it.
        with suppress(RequestError, UnreadableAudio):
            if self._model.settings.adapt and (changes := self._model.adaptations(request.prompt)):
                content.append(changes)
        return digest_of(content)

    def find(self, request: Request, key: str) -> Found | None:
        if self._model.IS_FREE:
            return None
        own = next(self._matches(request, key, self._own_sources), None)
        if own and not own.needs_check:
            return own
        for reused in self._matches(request, key, self._reused_sources):
            if own is None or _content(own.reply) == _content(reused.reply):
                return reused
        if own or not self._is_pinned:
            return own
        shared = [_Source(log.folder, log) for log in self._store.others_with(key)]
        return next(self._matches(request, key, shared), None)

    def add(self, key: str, reply: Reply) -> None:
        if not self._model.IS_FREE:
            entry = Entry(request=key, reply=reply, session=self._store.session)
            self._store.add(self._logged, entry)

    def keep(self, key: str, found: Found) -> None:
        """Log a reply that was found elsewhere, so that the folder resumes on its own."""
        if (present := self._store.own.reply(key)) and self._is_usable(present):
            return
        replaces = found.stored_key if found.origin is None and found.stored_key != key else None
        entry = Entry(request=key, reply=found.reply, session=found.session, replaces=replaces)
        self._store.add(self._logged, entry, is_offered=found.caveat is None)

    def unused_holder(self, request: Request, key: str) -> Path | None:
        """A folder whose reply to this request could be had with --reuse."""
        if self._model.IS_FREE:
            return None
        if any(self._matches(request, key, self._moved_sources)):
            return self._store.folder
        others = () if self._is_pinned else self._store.others_with(key)
        return next((log.folder for log in others), None)

    def reuse_hint(self, folder: Path, count: int) -> str:
        flag = reuse_flag(folder)
        if folder == self._store.folder:
            return (
                f"This folder has replies to {count:,} of these requests from another address. If "
                f"the same model has only moved, add {flag}."
            )
        return (
            f"{shown(folder)} has replies to {count:,} of these requests, but {self._model.spec} "
            f"may have changed since then. If it has not, use them with {flag}. To share replies "
            "between all runs, name the model's version with the setting revision=NAME."
        )

    @cached_property
    def _own_sources(self) -> list[_Source]:
        return list(self._sources(None, self._store.own, moved=False))

    @cached_property
    def _moved_sources(self) -> list[_Source]:
        return [s for s in self._sources(None, self._store.own, moved=True) if s.alias]

    @cached_property
    def _reused_sources(self) -> list[_Source]:
        logs = self._store.reused.items()
        return [each for path, log in logs for each in self._sources(path, log, moved=True)]

    def _sources(self, origin: Path | None, log: Generation, moved: bool) -> Iterator[_Source]:
        """With `moved`, also under the addresses at which the log has seen this model."""
        yield _Source(origin, log)
        for logged in (each for each in log.models if each.spec == self._model.spec):
            model = at_recorded_address(self._model, logged.settings) if moved else self._model
            if model is not self._model:
                yield _Source(origin, log, FormerIdentity(model.identity()))
            for former in self._store.upgrader.identities(model, logged):
                yield _Source(origin, log, former)

    def _matches(self, request: Request, key: str, sources: list[_Source]) -> Iterator[Found]:
        store = self._store
        for origin, log, alias in sources:
            stored_key = self.key(request, alias.identity) if alias else key
            reply, entry = log.reply(stored_key), log.replies.get(stored_key)
            if reply is None and alias and alias.find:
                reply = alias.find(store.cache, stored_key)
            if reply and self._is_usable(reply):
                session = entry.session if entry else None
                is_certain = bool(origin) or self._is_pinned or session == store.session
                needs_check = store.rechecks and not is_certain
                caveat = alias.caveat if alias else None
                yield Found(reply, origin, stored_key, session, needs_check, caveat)

    def _is_usable(self, reply: Reply) -> bool:
        if reply.audio and not self._store.cache.holds(Path(reply.audio), reply.audio_sha256 or ""):
            return False
        return self._model.accepts(reply)


def shown(folder: Path) -> Path:
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder


def reuse_flag(folder: Path) -> str:
    return f"--reuse {shlex.quote(str(shown(folder)))}"


def _content(reply: Reply) -> Reply:
    """Without the path of its clip, which depends on the folder."""
    return reply.replace(audio=None)
