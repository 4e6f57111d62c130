"""A table of results for a paper. It needs LaTeX's `booktabs` package."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from earmark.evaluate.comparing.columns import Column
from earmark.evaluate.comparing.results_grid import ResultsGrid
from earmark.evaluate.scoring.metrics import Metric

FIRST_LINE = r"% Written by earmark compare. It needs \usepackage{booktabs}."
LAST_LINE = r"\end{tabular}"

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a rule or a line break, these would start an optional argument.
        "[": "{[}",
        "*": "{*}",
    }
)


def tabular(grid: ResultsGrid, tests: Mapping[str, Sequence[str]], comments: Sequence[str]) -> str:
    """Each interval stands under its figure, and the best figure of a column is bold.

    `tests` has further columns of text by their headings, with a cell for each row.
    """
    blanks = [""] * len(tests)
    lines = [
        *_benchmark_headings(grid.columns),
        _line(["Model", *map(_heading, grid.columns), *map(_escaped, tests)]),
        _line([_small("Items"), *(_small(f"{count:,}") for count in grid.counts), *blanks]),
        r"\midrule",
    ]
    for number, (name, cells) in enumerate(grid.rows.items()):
        lines += [r"\addlinespace"] if number else []
        figures = [_figure(cell, best) for cell, best in zip(cells, grid.best, strict=True)]
        lines.append(
            _line([_escaped(name), *figures, *(_escaped(t[number]) for t in tests.values())])
        )
        below = [
            [_interval(cell), *grid.remarks(cell, place)] if cell else []
            for place, cell in enumerate(cells)
        ]
        for depth in range(max(map(len, below))):
            texts = (_small(each[depth]) if each[depth:] else "" for each in below)
            lines.append(_line(["", *texts, *blanks]))
    return "\n".join(
        [
            FIRST_LINE,
            *(f"% {' '.join(comment.split())}" for comment in comments),
            rf"\begin{{tabular}}{{@{{}}l{'c' * (len(grid.columns) + len(tests))}@{{}}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            LAST_LINE,
        ]
    )


def _benchmark_headings(columns: Sequence[Column]) -> Iterator[str]:
    cells, rules, first = [""], [], 2
    for benchmark, members in groupby(columns, lambda column: column.benchmark):
        if benchmark is None:
            return
        width = len(list(members))
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{_escaped(benchmark)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    yield from (_line(cells), " ".join(rules))


def _heading(column: Column) -> str:
    title = _escaped(f"{column.title} ({column.unit})" if column.unit else column.title)
    return rf"{title} $\downarrow$" if column.lower_is_better else title


def _figure(cell: Metric | None, best: str) -> str:
    if cell is None:
        return "--"
    text = cell.shown(cell.value)
    return rf"\textbf{{{_signed(text)}}}" if text == best else _signed(text)


def _interval(cell: Metric) -> str:
    separator = " to " if cell.low < 0 else "--"
    return separator.join(_signed(cell.shown(end)) for end in (cell.low, cell.high))


def _signed(number: str) -> str:
    return number.replace("-", "$-$")


def _small(text: str) -> str:
    return rf"{{\scriptsize {text}}}"


def _escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES) or "--"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
