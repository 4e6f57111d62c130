"""The average accuracy (AA) in the table for v0.5 in STAR-Bench's README."""

from earmark.evaluate.scoring.published_results import PublishedMeasure, PublishedResults
from earmark.suites.starbench.taxonomy import (
    CONTINUOUS,
    DISCRETE,
    FAMILIES,
    RANGE,
    SENSITIVITY,
    SPATIAL_CATEGORIES,
)

#: For each category or family, the AA in percent of people and of Gemini 2.5 Pro.
AA_PERCENT = {
    RANGE: (79.42, 39.90),
    SENSITIVITY: (74.55, 51.13),
    "perception": (75.60, 46.64),
    CONTINUOUS: (90.12, 54.88),
    DISCRETE: (85.51, 62.74),
    "temporal": (88.00, 58.52),
    SPATIAL_CATEGORIES["localisation"]: (70.00, 40.87),
    SPATIAL_CATEGORIES["relation"]: (80.00, 48.97),
    SPATIAL_CATEGORIES["trajectory"]: (77.00, 45.28),
    "spatial": (73.72, 43.62),
}

PUBLISHED = PublishedResults(
    description=(
        "The table shows the official AA next to the figures that STAR-Bench publishes for its own "
        "items (v0.5). If you built new items, these figures are only a rough guide."
    ),
    measures=[
        PublishedMeasure(f"All {part}", "aa", {"family": part})
        if part in FAMILIES
        else PublishedMeasure(part, "aa", {"category": part})
        for part in AA_PERCENT
    ],
    percent={
        "People": [people for people, _ in AA_PERCENT.values()],
        "Gemini 2.5 Pro": [gemini for _, gemini in AA_PERCENT.values()],
    },
)
