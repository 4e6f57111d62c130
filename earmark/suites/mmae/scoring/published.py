"""The results in MMAE's paper, for the systems that were run on every item."""

from earmark.evaluate.scoring.published_results import PublishedMeasure, PublishedResults
from earmark.suites.mmae import SUITE
from earmark.suites.mmae.scoring.verdicts import METRICS

PUBLISHED = PublishedResults(
    description=(
        "The published figures are for MMAE's 2,000 items, judged by Qwen3-Omni with the authors' "
        "prompt. A run with other items, another judge or another prompt is not comparable."
    ),
    measures=[PublishedMeasure(SUITE.metrics[name].title, name) for name in METRICS],
    percent={
        "Identity": (27.37, 94.13, 4.60),
        "Ming-UniAudio": (29.82, 52.71, 3.20),
        "Step-Audio-EditX": (44.86, 58.88, 3.05),
        "Noise": (32.08, 15.68, 0.0),
    },
    items=2000,
)
