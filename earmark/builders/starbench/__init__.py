"""STAR-Bench (arXiv 2510.24693): a hearing test, temporal re-ordering and spatial reasoning."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.builders.starbench.perception import Perception
from earmark.builders.starbench.spatial import Spatial
from earmark.builders.starbench.temporal import Temporal

BUILDER = Builder(
    tasks={"perception": Perception, "temporal": Temporal, "spatial": Spatial},
    template=shipped_manifest("starbench.yaml"),
    protocol="starbench",
)
