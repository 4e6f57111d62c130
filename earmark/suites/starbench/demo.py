"""The demo's hearing test."""

from earmark.builders.builder import Demo
from earmark.builders.manifest import shipped_manifest

DEMO = Demo(shipped_manifest("demo-starbench.yaml"), models=("random", "signal"))
