"""Writing a comparison to files, without overwriting anything but an earlier comparison."""

from collections.abc import Sequence
from pathlib import Path

from earmark.core.cache import Cache
from earmark.core.errors import InputError
from earmark.core.files import write_text
from earmark.core.parallel import Workers
from earmark.core.sheet_writing import write_sheet
from earmark.core.tables import read_table
from earmark.evaluate import leaderboard
from earmark.evaluate.comparison import ComparedItem, Comparison
from earmark.evaluate.comparison_page import ITEM_COLUMNS, comparison_page, item_row, listed_items
from earmark.report.page import check_page_path, write_page

_SUFFIXES = (".md", ".csv", ".xlsx", ".html")


def items_path(output: Path) -> Path | None:
    """The sheet of items that is written beside a page or a spreadsheet."""
    return None if output.suffix.lower() == ".md" else output.with_name(f"{output.stem}-items.csv")


def check_outputs(paths: Sequence[Path]) -> None:
    for path in paths:
        suffix = path.suffix.lower()
        if suffix not in _SUFFIXES:
            raise InputError(f"{path} has no known format. End its name in {', '.join(_SUFFIXES)}.")
        if suffix == ".html":
            check_page_path(path, "comparison", older_mark="<h2>Paired tests</h2>")
        elif path.exists() and not (
            _is_our_markdown(path)
            if suffix == ".md"
            else _has_columns(path, ("run", "rank", "metric"))
        ):
            raise _not_a_comparison(path)
        if (
            (beside := items_path(path))
            and beside.exists()
            and not _has_columns(beside, ITEM_COLUMNS)
        ):
            raise _not_a_comparison(beside)


def write_comparison(
    comparison: Comparison, items: Sequence[ComparedItem], paths: Sequence[Path]
) -> None:
    """Write each file in the format that its suffix names."""
    listed = listed_items(items)
    for path in paths:
        if path.suffix.lower() == ".md":
            write_text(path, leaderboard.markdown(comparison))
        elif path.suffix.lower() == ".html":
            with Cache() as cache, Workers() as workers:
                write_page(path, comparison_page(comparison, listed), cache, workers)
        else:
            write_sheet(path, leaderboard.sheet_rows(comparison))
    for path in set(filter(None, map(items_path, paths))):
        write_sheet(path, map(item_row, listed), ITEM_COLUMNS)


def _is_our_markdown(path: Path) -> bool:
    """A README into which somebody has pasted the table begins with another heading."""
    blocks = path.read_bytes().split(b"\n\n") if path.is_file() else []
    return (
        len(blocks) > 2 and blocks[0].startswith(b"## ") and blocks[1].startswith(b"| Run | Rank |")
    )


def _has_columns(path: Path, columns: Sequence[str]) -> bool:
    try:
        return read_table(path, columns).columns[: len(columns)] == tuple(columns)
    except InputError:
        return False


def _not_a_comparison(path: Path) -> InputError:
    return InputError(
        f"{path} is not a comparison, so it was not overwritten. Choose another path with -o."
    )
