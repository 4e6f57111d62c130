"""Tables for a paper. They need LaTeX's `booktabs` package."""

from collections.abc import Sequence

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


def tabular(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    score_columns: Sequence[int],
    comments: Sequence[str],
    error_columns: Sequence[int] = (),
) -> str:
    """The first column is text. In each of `score_columns`, the best figure is bold.

    That is the highest, except in `error_columns`.
    """
    best = {
        column: (min if column in error_columns else max)(
            (row[column] for row in rows if row[column]), key=float, default=None
        )
        for column in score_columns
    }

    def line(cells: Sequence[str]) -> str:
        texts = [" ".join(cell.split()).translate(_ESCAPES) or "--" for cell in cells]
        marked = (rf"\textbf{{{t}}}" if best.get(i) == t else t for i, t in enumerate(texts))
        return " & ".join(marked) + r" \\"

    return "\n".join(
        [
            FIRST_LINE,
            *(f"% {' '.join(comment.split())}" for comment in comments),
            rf"\begin{{tabular}}{{l{'r' * (len(headings) - 1)}}}",
            r"\toprule",
            line(headings),
            r"\midrule",
            *map(line, rows),
            r"\bottomrule",
            LAST_LINE,
        ]
    )
