"""The demo's hearing test."""

from earmark.api.demo.part import DemoPart

PART = DemoPart("starbench", models=("random", "signal"))
