"""Builders, corpora, protocols and models are found through entry points, built-in ones too."""

from functools import cache
from importlib import metadata
from typing import Any

from earmark.core.errors import EarmarkError, InputError, suggestion


def plugin_names(group: str) -> list[str]:
    return sorted(_entry_points(group))


def has_outside_plugins(*groups: str) -> bool:
    entries = (entry for group in groups for entry in _entry_points(group).values())
    return any(not entry.module.startswith("earmark.") for entry in entries)


def load_plugin(group: str, name: str, noun: str) -> Any:
    """The object registered as `name` under `earmark.<group>`; `noun` names it in errors."""
    entry_points = _entry_points(group)
    if name not in entry_points:
        raise InputError(f"unknown {noun} '{name}'. {suggestion(name, entry_points)}")
    try:
        return entry_points[name].load()
    except EarmarkError:
        raise
    except Exception as error:
        raise InputError(
            f"the {noun} '{name}' ({entry_points[name].value}) failed to load: {error}. "
            "Reinstall or mend the package that provides it."
        ) from error


def check_plugin_name(group: str, name: str, noun: str) -> str:
    """`name` if it is registered, for use in a validator."""
    if name not in _entry_points(group):
        raise ValueError(f"unknown {noun} '{name}'. {suggestion(name, _entry_points(group))}")
    return name


@cache
def _entry_points(group: str) -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group=f"earmark.{group}")}
