"""The paper's figures, to set a run beside."""

from collections.abc import Sequence

from earmark.core.errors import counted
from earmark.evaluate.metrics import Metric
from earmark.report.blocks import Cell, PageTable, Score, Section
from earmark.suites.mmae import SUITE
from earmark.suites.mmae.scoring.verdicts import METRICS

_ITEMS = 2000
#: In the order of METRICS. Only the systems that were run on every item.
_SCORES = {
    "Identity": (0.2737, 0.9413, 0.0460),
    "Ming-UniAudio": (0.2982, 0.5271, 0.0320),
    "Step-Audio-EditX": (0.4486, 0.5888, 0.0305),
    "Noise": (0.3208, 0.1568, 0.0),
}


def published_section(metrics: Sequence[Metric]) -> Section:
    own = {each.name: each for each in metrics if each.scorer == "official" and not each.slice}
    items = max(each.n for each in own.values()) if own else 0
    rows: list[list[Cell]] = [
        [
            f"This run ({counted(items, 'item')})",
            *(own[n].as_score() if n in own else None for n in METRICS),
        ],
    ]
    for name, scores in _SCORES.items():
        rows.append([name, *map(Score, scores)])
    caveat = (
        f"The published figures are for MMAE's {_ITEMS:,} items, judged by Qwen3-Omni with the "
        "authors' prompt. Other items, judges or prompts do not compare with them."
    )
    table = PageTable(["System", *(SUITE.metrics[name].title for name in METRICS)], rows)
    return Section("Published results", [caveat, table], is_folded=items != _ITEMS)
