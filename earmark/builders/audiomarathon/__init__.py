"""AudioMarathon (arXiv 2510.07293): short recordings joined into clips of 90 to 300 s."""

from earmark.builders.audiomarathon.tasks import TASKS
from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest

BUILDER = Builder(tasks=TASKS, template=shipped_manifest("audiomarathon.yaml"))
