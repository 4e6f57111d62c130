"""Separating the thinking that a model wraps in tags from its answer."""

import re

_THINKING_TAG = r"(?:think|thinking|thought|reasoning)"
# Either tag may be missing. Some chat templates supply the opening tag, and a reply that was cut
# short has no closing tag.
_THINKING = re.compile(
    rf"<{_THINKING_TAG}>(?P<opened>.*?)(?:</{_THINKING_TAG}>|\Z)"
    rf"|\A(?P<unopened>(?:(?!<{_THINKING_TAG}>).)*?)</{_THINKING_TAG}>",
    re.DOTALL | re.IGNORECASE,
)


def split_thinking(text: str) -> tuple[str, str | None]:
    """Split a reply into its answer and the thinking that it put between tags."""
    thoughts = [match["opened"] or match["unopened"] or "" for match in _THINKING.finditer(text)]
    return _THINKING.sub("", text).strip(), "\n".join(thoughts).strip() or None
