"""Writing a comparison to files, without overwriting anything but an earlier comparison."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import write_text
from earmark.evaluate.comparing import latex, leaderboard
from earmark.evaluate.comparing.compared_items import ITEM_COLUMNS, ComparedItem
from earmark.evaluate.comparing.comparison import Comparison
from earmark.evaluate.comparing.page import comparison_page, score_table_page
from earmark.evaluate.comparing.score_table import ScoreTable
from earmark.report.blocks import Page
from earmark.report.page import check_page_path, write_page
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet

_SUFFIXES = (".md", ".csv", ".xlsx", ".html", ".tex")
_TEXT_SUFFIXES = (".md", ".tex")
_OUR_MARKDOWN = re.compile(
    r"## .*\n\n\| Run \| Rank \|(?:.+\n)+\n|## Each run's \w+ scores, in percent.*\n\n\| Model \|"
)


def items_path(output: Path) -> Path | None:
    """The sheet of items that is written beside a page or a spreadsheet."""
    if output.suffix.lower() in _TEXT_SUFFIXES:
        return None
    return output.with_name(f"{output.stem}-items.csv")


def check_outputs(paths: Sequence[Path]) -> None:
    for path in paths:
        suffix = path.suffix.lower()
        if suffix not in _SUFFIXES:
            raise InputError(f"{path} has no known format. End its name in {', '.join(_SUFFIXES)}.")
        if suffix == ".html":
            check_page_path(path, "comparison")
        elif path.exists() and not _is_ours(path):
            raise _not_a_comparison(path)
        if (
            (beside := items_path(path))
            and beside.exists()
            and not _has_columns(beside, ITEM_COLUMNS)
        ):
            raise _not_a_comparison(beside)


def write_comparison(
    comparison: Comparison,
    items: Sequence[ComparedItem],
    paths: Sequence[Path],
    embed_minutes: float,
) -> None:
    rows, page = leaderboard.sheet_rows(comparison), partial(comparison_page, comparison, items)
    for path in paths:
        _write(path, comparison, rows, page, embed_minutes)
    for path in set(filter(None, map(items_path, paths))):
        write_sheet(path, (item.row() for item in items), ITEM_COLUMNS)


def write_score_table(table: ScoreTable, paths: Sequence[Path]) -> None:
    for path in paths:
        _write(path, table, leaderboard.score_rows(table), partial(score_table_page, table), 0)


def _write(
    path: Path,
    result: Comparison | ScoreTable,
    rows: Sequence[Mapping[str, object]],
    page: Callable[[], Page],
    embed_minutes: float,
) -> None:
    """Write the file in the format that its suffix names."""
    match path.suffix.lower():
        case ".md":
            write_text(path, leaderboard.markdown(result))
        case ".tex":
            write_text(path, leaderboard.latex(result))
        case ".html":
            with Cache() as cache, Workers() as workers:
                write_page(path, page(), cache, workers, embed_minutes)
        case _:
            write_sheet(path, rows)


def _is_ours(path: Path) -> bool:
    """A README or a paper into which somebody has pasted the table begins or ends differently."""
    suffix = path.suffix.lower()
    if suffix not in _TEXT_SUFFIXES:
        return any(_has_columns(path, ("run", each, "metric")) for each in ("rank", "benchmark"))
    text = path.read_bytes().decode(errors="replace").strip() if path.is_file() else ""
    if suffix == ".tex":
        is_one_table = text.count(latex.LAST_LINE) == 1 and text.endswith(latex.LAST_LINE)
        return text.startswith(latex.FIRST_LINE) and is_one_table
    return bool(_OUR_MARKDOWN.match(text))


def _has_columns(path: Path, columns: Sequence[str]) -> bool:
    try:
        return read_table(path, columns).columns[: len(columns)] == tuple(columns)
    except InputError:
        return False


def _not_a_comparison(path: Path) -> InputError:
    return InputError(
        f"{path} is not a comparison, so it was not overwritten. Choose another path with -o."
    )
