"""Drawing scores against a number, such as a level or a position."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from earmark.evaluate.scoring.metrics import Metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


def draw_scores(
    axes: "Axes", places: Sequence[float], scores: Sequence[Metric], label: str
) -> "Line2D":
    """One line, in percent, with a bar for each interval."""
    below = [100 * max(0, score.value - score.low) for score in scores]
    above = [100 * max(0, score.high - score.value) for score in scores]
    return axes.errorbar(
        places,
        [100 * score.value for score in scores],
        [below, above],
        marker="o",
        elinewidth=0.6,
        capsize=2,
        clip_on=False,
        label=label,
    ).lines[0]
