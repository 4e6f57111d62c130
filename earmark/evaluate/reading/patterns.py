"""Patterns that are compiled at their first use. All together, the strict reader's take 0.4 s."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        #: Many patterns are only quoted in others, and so are never compiled.
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Call the result's methods, because the functions of `re` refuse it."""
    return cast("re.Pattern[str]", _Uncompiled(pattern, flags))
