"""The demo: each suite's small benchmark, built, scored and checked by the ordinary code."""

from collections.abc import Iterator
from pathlib import Path

from earmark.api.building import build_benchmark
from earmark.api.checking import check_benchmark
from earmark.api.runs.evaluating import evaluate_model
from earmark.builders.builder import Demo
from earmark.core.plugins import load_plugin, plugin_names
from earmark.core.storage.files import write_text
from earmark.core.storage.folders import OutputFolder
from earmark.evaluate.runs.folder import Run
from earmark.qa.findings import QaReport


def installed_demos() -> dict[str, Demo]:
    return {name: load_plugin("demos", name, "demo") for name in plugin_names("demos")}


def run_demo(output: Path) -> Iterator[Run]:
    """Builds each benchmark into a folder of its suite's name, and yields each run as it ends."""
    with OutputFolder(output, "demo").claimed():
        for name, demo in installed_demos().items():
            yield from _runs(demo, output / name)


def check_demo(output: Path) -> Iterator[QaReport]:
    """Checks what `run_demo` built.

    Its few sounds are near copies, so the leakage check is skipped.
    """
    for folder in (output / name for name in plugin_names("demos")):
        yield check_benchmark(
            folder / "benchmark", skip=["leakage"], page=folder / "qa.html", jobs=1
        )


def _runs(demo: Demo, folder: Path) -> Iterator[Run]:
    manifest, benchmark = folder / "manifest.yaml", folder / "benchmark"
    write_text(manifest, demo.manifest)
    if demo.write_sources:
        demo.write_sources(folder)
    build_benchmark(manifest, benchmark)
    for model in demo.models:
        yield evaluate_model(benchmark, model, folder / "runs" / model, judge=demo.judge)
