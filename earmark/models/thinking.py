"""Separating the thinking that a model wraps in tags from its answer."""

import re

_NAME = r"(?:seed:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|analysis)"
#: The opening and the closing tag of each family of models, as regular expressions.
_TAGS = (
    (rf"<{_NAME}>", rf"</{_NAME}>"),
    (rf"\[{_NAME}\]", rf"\[/{_NAME}\]"),
    (rf"<\|{_NAME}\|>", rf"<(?:\|/|/\|){_NAME}\|>"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (
        r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>",
        r"(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>",
    ),
)
_OPENS, _CLOSES = ("|".join(tags) for tags in zip(*_TAGS, strict=True))
_TAG = re.compile(rf"(?P<opens>{_OPENS})|{_CLOSES}", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str | None]:
    """Split a reply into its answer and the thinking that it put between tags.

    Either tag may be missing. Some chat templates supply the opening tag, and a reply that was cut
    short has no closing tag.
    """
    answer: list[str] = []
    thoughts: list[str] = []
    depth = position = 0
    for tag in _TAG.finditer(text):
        is_thought = depth or not (tag["opens"] or position)
        (thoughts if is_thought else answer).append(text[position : tag.start()])
        depth = depth + 1 if tag["opens"] else max(0, depth - 1)
        position = tag.end()
    (thoughts if depth else answer).append(text[position:])
    return "\n".join(filter(None, answer)).strip(), "\n".join(thoughts).strip() or None
