"""Reading a submitted page. The server checks nothing, so each method may raise ValueError."""

from collections.abc import Collection, Sequence
from typing import Any

from earmark.core.storage.files import writable


class Submission:
    def __init__(self, result: object) -> None:
        if not isinstance(result, list) or not all(
            isinstance(region, dict) and isinstance(region.get("value"), dict) for region in result
        ):
            raise ValueError("its result is not a list of filled-in controls")
        self.regions: list[dict[str, Any]] = result

    def values(self, control: str) -> list[dict[str, Any]]:
        return [region["value"] for region in self.regions if region.get("from_name") == control]

    def text(self, control: str) -> str:
        """An emptied box sends nothing, and an updated one may send its old text first."""
        return tidy(writable(texts[-1])) if (texts := self._strings(control, "text")) else ""

    def texts(self) -> list[str]:
        """The text of every box."""
        boxes = (
            str(region.get("from_name")) for region in self.regions if "text" in region["value"]
        )
        return [self.text(box) for box in dict.fromkeys(boxes)]

    def has_ticked(self, control: str, choice: str) -> bool:
        return choice in self._strings(control, "choices")

    def lines(self, control: str) -> tuple[str, ...]:
        return lines_of(self.text(control))

    def ticked(self, control: str, offered: Collection[str]) -> tuple[str, ...]:
        ticked = self._strings(control, "choices")
        if unknown := [choice for choice in ticked if choice not in offered]:
            raise ValueError(f"{unknown[0]!r} was not one of the choices offered")
        return tuple(dict.fromkeys(ticked))

    def chosen(self, control: str, offered: Collection[str]) -> str:
        if len(ticked := self.ticked(control, offered)) != 1:
            raise ValueError(f"one {control} must be chosen, not {len(ticked)}")
        return ticked[0]

    def _strings(self, control: str, kind: str) -> list[str]:
        lists = [value.get(kind) for value in self.values(control)]
        strings = [each for found in lists if isinstance(found, list) for each in found]
        if not all(isinstance(each, str) for each in strings):
            raise ValueError(f"{control} holds something other than text")
        return strings


def tidy(text: str | None) -> str:
    """The text with uniform line breaks, and without spaces at either end."""
    return (text or "").replace("\r\n", "\n").replace("\r", "\n").strip()


def lines_of(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in tidy(text).split("\n") if line.strip())


def as_lines(texts: Sequence[str]) -> str:
    """One text per line, for a box that `Submission.lines` reads back."""
    return "\n".join(" ".join(lines_of(text)) for text in texts)


def kept_or_typed(originals: Sequence[str], typed: Sequence[str]) -> tuple[str, ...]:
    """The typed lines. An unchanged line keeps the spaces and line breaks of its original."""
    shown = {as_lines([original]): original for original in originals}
    return tuple(shown.get(line, line) for line in typed)
