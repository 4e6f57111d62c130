"""The tasks that a manifest can ask for."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.suites.mmar.builder.clips import Clips

BUILDER = Builder(tasks={"clips": Clips}, template=shipped_manifest("mmar.yaml"), protocol="mmar")
