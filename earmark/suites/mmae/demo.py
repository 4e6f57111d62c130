"""The demo's edits, judged by measurement."""

from earmark.api.demo.part import DemoPart

PART = DemoPart("mmae", models=("target", "identity", "noise"), judge="signal")
