"""A comparison as tables: for the terminal, Markdown, LaTeX or a spreadsheet."""

import re

from earmark.core.errors import counted
from earmark.evaluate.comparing.comparison import Comparison
from earmark.evaluate.comparing.latex import tabular
from earmark.evaluate.comparing.score_table import ScoreTable
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS

TextTable = tuple[list[str], list[list[str]]]

METHOD = (
    "Each item counts once, so a score may differ from a run's own mean over tasks. Intervals are "
    "95 %, clustered by group. A rank is one more than the number of runs that are significantly "
    "better (paired test, Holm-adjusted p under 0.05)."
)


def title_of(comparison: Comparison) -> str:
    items = counted(comparison.items, "item")
    chance = "" if comparison.chance is None else f", chance {100 * comparison.chance:.1f} %"
    measures = " and ".join(each.title.lower() for each in comparison.measures.values())
    scorer = f"{comparison.metric} " if comparison.metric in SCORER_MEANINGS else ""
    return f"{comparison.benchmark}: {scorer}{measures} on {items}{chance}"


def standings_table(comparison: Comparison) -> TextTable:
    rows = [
        [each.name, str(each.rank), points(each.score.value), interval(*each.score[1:])]
        for each in comparison.standings
    ]
    return ["Run", "Rank", "Score", "95 % interval"], rows


def pairs_table(comparison: Comparison) -> TextTable:
    rows = [
        [
            pair.first,
            pair.second,
            points(pair.difference.value),
            interval(*pair.difference[1:]),
            "<0.001" if pair.adjusted_p_value < 0.001 else f"{pair.adjusted_p_value:.3f}",
            "yes" if pair.is_significant else "no",
        ]
        for pair in comparison.pairs
    ]
    return ["Run", "Against", "Ahead by", "95 % interval", "Adjusted p", "Significant"], rows


def scores_title(table: ScoreTable) -> str:
    return f"Each run's {table.scorer} scores, in percent"


def scores_table(table: ScoreTable) -> TextTable:
    rows = [
        [model, *(points(metric.value) if metric else "" for metric in metrics)]
        for model, metrics in table.rows.items()
    ]
    return ["Model", *table.columns], rows


def markdown(result: Comparison | ScoreTable) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", " ".join(text.split()))

    def table(headings: list[str], rows: list[list[str]], text_columns: int) -> str:
        rule = ["---" if column < text_columns else "--:" for column in range(len(headings))]
        return "\n".join(f"| {' | '.join(map(escaped, row))} |" for row in (headings, rule, *rows))

    if isinstance(result, ScoreTable):
        blocks = [f"## {scores_title(result)}", table(*scores_table(result), text_columns=1)]
    else:
        blocks = [
            f"## {escaped(title_of(result))}",
            table(*standings_table(result), text_columns=1),
            table(*pairs_table(result), text_columns=2),
            escaped(METHOD),
        ]
    return "\n\n".join([*blocks, *map(escaped, result.notes)])


def latex(result: Comparison | ScoreTable) -> str:
    if isinstance(result, Comparison):
        return tabular(*standings_table(result), [2], [title_of(result), METHOD, *result.notes])
    headings, rows = scores_table(result)
    errors = [column for column, heading in enumerate(headings) if heading.endswith(": wer")]
    comments = [scores_title(result), *result.notes]
    return tabular(headings, rows, range(1, len(headings)), comments, errors)


def score_rows(table: ScoreTable) -> list[dict[str, str | float | None]]:
    """One row for each run and metric, with fractions at full precision."""
    return [
        {
            "run": entry.model,
            "benchmark": entry.benchmark,
            "metric": entry.metric.name,
            **entry.metric.model_dump(exclude={"name", "slice"}),
        }
        for entry in table.entries
    ]


def sheet_rows(comparison: Comparison) -> list[dict[str, str | float | None]]:
    """One row per run, with fractions at full precision."""
    p_values = {frozenset([p.first, p.second]): p.adjusted_p_value for p in comparison.pairs}
    return [
        {
            "run": each.name,
            "rank": each.rank,
            "metric": comparison.metric,
            **each.score._asdict(),
            "chance": comparison.chance,
            "items": comparison.items,
            **{f"task {task}": score.value for task, score in each.by_task.items()},
            **{
                f"adjusted p against {other.name}": p_values.get(frozenset([each.name, other.name]))
                for other in comparison.standings
            },
        }
        for each in comparison.standings
    ]


def points(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def interval(low: float, high: float) -> str:
    return f"{points(low)} to {points(high)}"
