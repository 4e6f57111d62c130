"""The demo: small benchmarks from synthesised sound, built and scored by the ordinary code."""

from collections.abc import Iterator
from pathlib import Path

from earmark.api.demo.part import DemoPart
from earmark.api.opening import StrPath
from earmark.core.folders import OutputFolder
from earmark.evaluate.run_folder import Run
from earmark.suites.audiomarathon import demo as audiomarathon
from earmark.suites.mmae import demo as mmae
from earmark.suites.mmar import demo as mmar
from earmark.suites.starbench import demo as starbench

PARTS: tuple[DemoPart, ...] = (audiomarathon.PART, mmar.PART, starbench.PART, mmae.PART)


def run_demo(output: StrPath) -> Iterator[Run]:
    """Yields each run as it finishes."""
    with OutputFolder(Path(output), "demo").claimed() as folder:
        for part in PARTS:
            yield from part.run(folder / part.name)
