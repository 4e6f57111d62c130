"""One benchmark of the demo."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from earmark.api.building import build_benchmark
from earmark.api.checking import check_benchmark
from earmark.api.evaluating import evaluate_model
from earmark.builders.manifest import shipped_manifest
from earmark.core.files import write_text
from earmark.evaluate.run_folder import Run
from earmark.qa.findings import QaReport


@dataclass(frozen=True)
class DemoPart:
    #: Its manifest is `manifests/demo-<name>.yaml`.
    name: str
    models: tuple[str, ...]
    #: Writes, beside the manifest, the files that it names.
    write_sources: Callable[[Path], None] | None = None
    judge: str | None = None

    def run(self, folder: Path) -> Iterator[Run]:
        manifest, benchmark = folder / "manifest.yaml", folder / "benchmark"
        write_text(manifest, shipped_manifest(f"demo-{self.name}.yaml"))
        if self.write_sources:
            self.write_sources(folder)
        build_benchmark(manifest, benchmark)
        for model in self.models:
            yield evaluate_model(benchmark, model, folder / "runs" / model, judge=self.judge)

    def check(self, folder: Path) -> QaReport:
        """Of what `run` built. Its few sounds are near copies, which are not worth a search."""
        page = folder / "qa.html"
        return check_benchmark(folder / "benchmark", skip=["leakage"], page=page, jobs=1)
