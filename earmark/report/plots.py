"""Plots for a page. matplotlib is imported only when one is drawn."""

import base64
import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from earmark.report.blocks import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}


def plot(
    draw: Callable[["Axes"], object],
    caption: str,
    size_inches: tuple[float, float] = (5.2, 3.3),
    image_format: Literal["svg", "png"] = "svg",
) -> Figure:
    """A figure with one set of axes, which `draw` fills."""
    import matplotlib.figure

    style: Any = {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.alpha": 0.25,
        "legend.frameon": False,
        "font.size": 9,
        "text.parse_math": False,  # a `$` in a label is text
        "svg.fonttype": "none",  # the browser draws the text, in any script
        "svg.hashsalt": "earmark",
    }
    buffer = io.BytesIO()
    with matplotlib.rc_context(style):
        figure = matplotlib.figure.Figure(size_inches, layout="constrained")
        axes = figure.subplots()
        draw(axes)
        if axes.get_ylabel().endswith("(%)"):  # the automatic margin would go below zero
            axes.set_ylim(bottom=max(0, axes.get_ylim()[0]))
        figure.savefig(buffer, format=image_format, dpi=96, metadata={"Date": None})
    encoded = base64.b64encode(buffer.getvalue()).decode()
    return Figure(f"data:{_MEDIA_TYPES[image_format]};base64,{encoded}", caption)
