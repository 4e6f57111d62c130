"""The tasks that a manifest can ask for."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.suites.starbench.builder.perception.task import Perception
from earmark.suites.starbench.builder.spatial.task import Spatial
from earmark.suites.starbench.builder.temporal.task import Temporal

BUILDER = Builder(
    tasks={"perception": Perception, "temporal": Temporal, "spatial": Spatial},
    template=shipped_manifest("starbench.yaml"),
    protocol="starbench",
)
