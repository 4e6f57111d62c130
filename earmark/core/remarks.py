"""Remarks that work makes on the way, such as the encoding that was assumed or a row left out."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_log = logging.getLogger(__name__)
_collected: ContextVar[list[str] | None] = ContextVar("remarks", default=None)
_undone: ContextVar[list[str] | None] = ContextVar("undone", default=None)


def remark(text: str) -> None:
    """Log a warning, unless the caller collects remarks to store them with its result."""
    if (collected := _collected.get()) is None:
        _log.warning("%s", text)
    elif text not in collected:
        collected.append(text)


@contextmanager
def collecting_remarks() -> Iterator[list[str]]:
    """If the block fails, the remarks are logged, because one of them may explain the error."""
    collected: list[str] = []
    token = _collected.set(collected)
    try:
        yield collected
    except Exception:
        for text in collected:
            _log.warning("%s", text)
        raise
    finally:
        _collected.reset(token)


def leave_undone(text: str) -> None:
    """Warn of work that waits for a person. A command goes on, and then exits with 1."""
    undone = _undone.get()
    if text not in (undone or ()):
        _log.warning("%s", text)
    if undone is not None:
        undone.append(text)


@contextmanager
def noting_undone() -> Iterator[list[str]]:
    undone: list[str] = []
    token = _undone.set(undone)
    try:
        yield undone
    finally:
        _undone.reset(token)
