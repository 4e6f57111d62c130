"""The demo's edits, judged by measurement."""

from earmark.builders.builder import Demo
from earmark.builders.manifest import shipped_manifest

DEMO = Demo(
    shipped_manifest("demo-mmae.yaml"), models=("target", "identity", "noise"), judge="signal"
)
