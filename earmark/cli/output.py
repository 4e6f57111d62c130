"""Printing. Names and replies come from outside, so they are never read as markup or escapes."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}")


def say_page(name: str, path: Path) -> None:
    """With the size, so that the user knows whether the page can be sent by e-mail."""
    say(f"{name}: {path} ({max(path.stat().st_size / 1e6, 0.1):,.1f} MB)")


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> None:
    """Aligned columns that are never wrapped or cut: text to the left, figures to the right."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in line] for line in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        paddings = [
            " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ]
        cells = [
            cell + padding if column < text_columns else padding + cell
            for column, (cell, padding) in enumerate(zip(line, paddings, strict=True))
        ]
        say(f"  {'  '.join(cells)}".rstrip())


def percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.1f}"
