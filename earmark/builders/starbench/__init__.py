"""STAR-Bench (arXiv 2510.24693): a hearing test for models."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.builders.starbench.perception import Perception

BUILDER = Builder(tasks={"perception": Perception}, template=shipped_manifest("starbench.yaml"))
