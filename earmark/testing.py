"""One function that tests a builder against the rules that every builder must follow."""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.api.building import build_benchmark
from earmark.api.import_export import export_benchmark, import_benchmark
from earmark.api.opening import StrPath, open_benchmark
from earmark.api.releasing import diff_benchmarks, release_benchmark, verify_benchmark
from earmark.audio.decode import read_samples
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import EarmarkError, counted, listing

__all__ = ["assert_builder_contract"]


def assert_builder_contract(manifest: StrPath, scratch: StrPath, layout: str | None = None) -> None:
    """Build a small manifest in several ways, and raise AssertionError if a rule is broken.

    Args:
        scratch: An empty folder, such as pytest's `tmp_path`.
        layout: A published layout, such as "mmar", in which the items must also export and import
            unchanged.
    """
    test = _ContractTest(Path(manifest), Path(scratch), layout)
    try:
        built = test.build("first")
    except EarmarkError as error:  # repeated ids end here
        raise AssertionError(f"The manifest does not build: {error}") from error
    rules = {
        "valid items": test.validity,
        "deterministic": test.determinism,
        "stable under --limit and a rebuild": test.stability,
        "survives release and import": test.release_round_trip,
        "survives export and import": test.layout_round_trip,
    }
    broken = []
    for rule, violations_of in rules.items():
        try:
            broken += [f"{rule}: {violation}" for violation in violations_of(built)]
        except EarmarkError as error:
            broken.append(f"{rule}: {error}")
    if broken:
        raise AssertionError(listing("The builder breaks its contract", broken))


@dataclass(frozen=True)
class _ContractTest:
    manifest: Path
    scratch: Path
    layout: str | None

    def build(self, name: str, limit: int | None = None) -> Benchmark:
        build_benchmark(self.manifest, self.scratch / name, limit=limit, jobs=1)
        return open_benchmark(self.scratch / name)

    def validity(self, built: Benchmark) -> Iterator[str]:
        yield from map(str, verify_benchmark(built).differences)
        for item in built.items:
            if not (item.audio and item.group and item.question):
                yield f"{item.id} has no audio, no group or no question"
            if item.kind == "choice" and item.choices.count(item.answer or "") != 1:
                yield f"the answer of {item.id} is not exactly one of its options"

    def determinism(self, built: Benchmark) -> Iterator[str]:
        """Build with another process, hash seed and cache, to expose hidden randomness."""
        again = self.scratch / "again"
        hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
        own = {"PYTHONHASHSEED": hash_seed, "EARMARK_CACHE": str(self.scratch / "empty-cache")}
        command = [sys.executable, "-m", "earmark", "build", self.manifest, "-o", again, "--jobs=1"]
        ended = subprocess.run(
            list(map(str, command)), env=os.environ | own, capture_output=True, text=True
        )
        if ended.returncode:
            yield f"a second build ended with status {ended.returncode}: {ended.stderr.strip()}"
        else:
            yield from _differences(built, open_benchmark(again))

    def stability(self, built: Benchmark) -> Iterator[str]:
        self.build("grown", limit=max(1, len(built.items) // 2))
        yield from _differences(built, self.build("grown"))

    def release_round_trip(self, built: Benchmark) -> Iterator[str]:
        release_benchmark(built, "0.0.0", self.scratch / "release", force=True, jobs=1)
        imported = import_benchmark(self.scratch / "release", self.scratch / "from-release")
        yield from _differences(built, imported)
        yield from map(str, verify_benchmark(imported).differences)

    def layout_round_trip(self, built: Benchmark) -> Iterator[str]:
        """A published layout may have its own ids, so items are matched by what they ask."""
        if self.layout is None:
            return
        export_benchmark(built, self.layout, self.scratch / "export")
        imported = import_benchmark(self.scratch / "export", self.scratch / "from-export")
        imported_contents = {_content(item, imported) for item in imported.items}
        if lost := [
            item.id for item in built.items if _content(item, built) not in imported_contents
        ]:
            yield f"{counted(len(lost), 'item')} changed or went missing, such as {lost[0]}"


def _differences(first: Benchmark, second: Benchmark) -> Iterator[str]:
    diff = diff_benchmarks(first, second)
    if ids := (*diff.added, *diff.removed):
        yield f"{counted(len(ids), 'id')} in one version only, such as {ids[0]}"
    if diff.changed:
        example = f"{diff.changed[0].id} in {', '.join(diff.changed[0].fields)}"
        yield f"{counted(len(diff.changed), 'item')} changed, such as {example}"


def _content(item: Item, benchmark: Benchmark) -> tuple[object, ...]:
    clips = (read_samples(benchmark.audio_path(clip)) for clip in item.audio)
    heard = [(rate_hz, hash(samples.astype(np.float64).tobytes())) for samples, rate_hz in clips]
    asked = None if item.kind == "transcript" else item.question  # a layout may imply that one
    return asked, item.choices, item.answer, *heard
