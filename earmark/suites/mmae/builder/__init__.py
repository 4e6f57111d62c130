"""MMAE (arXiv 2606.07229): instructions for editing audio, with rubrics to judge the result by."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.suites.mmae.builder.collected import Collected
from earmark.suites.mmae.builder.procedural import Procedural

BUILDER = Builder(
    tasks={"collected": Collected, "procedural": Procedural},
    template=shipped_manifest("mmae.yaml"),
    protocol="mmae",
)
