"""The tasks that a manifest can ask for."""

from earmark.plugin import Builder, shipped_manifest
from earmark.suites.timeline.builder import amount_tasks, order_tasks, presence_tasks

BUILDER = Builder(
    tasks={
        "presence": presence_tasks.Presence,
        "when": order_tasks.When,
        "count": amount_tasks.Count,
        "duration": amount_tasks.Duration,
        "order": order_tasks.Order,
        "next": order_tasks.Next,
        "longest": amount_tasks.Longest,
        "overlap": presence_tasks.Overlap,
        "speakers": amount_tasks.Speakers,
    },
    template=shipped_manifest("timeline.yaml"),
)
