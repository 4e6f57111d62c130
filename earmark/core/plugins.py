"""Finding builders, protocols, checks and the like by name. Ours are found like anyone's.

A plug-in has an entry point of its own, in a group such as `earmark.checks`, or it is a part of
a suite in the group `earmark.suites`.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from typing import Any

from earmark.core.errors import EarmarkError, InputError, suggestion
from earmark.core.suite import Suite, loaded

_log = logging.getLogger(__name__)

#: For each group, what a suite of the given name adds to it. A missing part is None.
_PARTS_OF_A_SUITE: dict[str, Callable[[str, Suite], Mapping[str, object]]] = {
    "builders": lambda name, suite: {name: suite.builder},
    "protocols": lambda name, suite: {name: suite.protocol},
    "formats": lambda name, suite: {name: suite.layout},
    "commands": lambda name, suite: {name: suite.commands},
    "demos": lambda name, suite: {name: suite.demo},
    "witnesses": lambda name, suite: {name: suite.witness},
    "checks": lambda _, suite: suite.checks,
    "queues": lambda _, suite: suite.review_queues,
    "forms": lambda _, suite: suite.forms,
    "steps": lambda _, suite: suite.audio_steps,
}


@dataclass(frozen=True)
class _Plugin:
    #: The module that its entry point, or its suite's, names.
    module: str
    load: Callable[[], Any]
    suite: str | None = None


def plugin_names(group: str) -> list[str]:
    return sorted(_plugins(group))


def is_outside_plugin(group: str, name: str) -> bool:
    """Whether another package than Earmark provides it."""
    plugin = _plugins(group).get(name)
    return plugin is not None and not plugin.module.startswith("earmark.")


def has_outside_plugins(*groups: str) -> bool:
    return any(is_outside_plugin(group, name) for group in groups for name in _plugins(group))


def load_plugin(group: str, name: str, noun: str) -> Any:
    """The object that is registered as `name` in that group. `noun` names it in errors."""
    if (plugin := _plugins(group).get(name)) is None:
        raise InputError(_unknown(group, name, noun))
    try:
        return plugin.load()
    except EarmarkError:
        raise
    except Exception as error:
        raise InputError(
            f"the {noun} '{name}' ({plugin.module}) failed to load: {error}. "
            "Reinstall, fix or remove the package that provides it."
        ) from error


def check_plugin_name(group: str, name: str, noun: str) -> str:
    """`name` if it is registered, for use in a validator."""
    if name not in _plugins(group):
        raise ValueError(_unknown(group, name, noun))
    return name


def load_suite(name: str) -> Suite:
    """The installed suite of that name, such as the one that another is to be based on."""
    if not isinstance(suite := load_plugin("suites", name, "suite"), Suite):
        raise InputError(
            f"the suite '{name}' is a {type(suite).__name__}. Its entry point must name a Suite."
        )
    return suite


def providing_suite(group: str, name: str) -> str | None:
    """The name of the suite that the plug-in is a part of, if it is part of one."""
    return plugin.suite if (plugin := _plugins(group).get(name)) else None


def suite_defining(kind: type) -> str | None:
    """The name of the suite in whose package the class is defined, if there is one."""
    for name, suite in _plugins("suites").items():
        if f"{kind.__module__}.".startswith(f"{suite.module}."):
            return name
    return None


def _unknown(group: str, name: str, noun: str) -> str:
    if group != "suites" and name in _plugins("suites"):
        load_suite(name)  # if its suite is broken, that is the better explanation
    return f"unknown {noun} '{name}'. {suggestion(name, _plugins(group))}"


@cache
def _plugins(group: str) -> dict[str, _Plugin]:
    plugins = {}
    if parts_of := _PARTS_OF_A_SUITE.get(group):
        for suite_name, suite in _working_suites().items():
            module = _plugins("suites")[suite_name].module
            for name, part in parts_of(suite_name, suite).items():
                if part is not None:
                    plugins[name] = _Plugin(module, partial(loaded, part), suite_name)
    for entry in metadata.entry_points(group=f"earmark.{group}"):
        plugins[entry.name] = _Plugin(entry.module, entry.load)
    return plugins


@cache
def _working_suites() -> dict[str, Suite]:
    """A broken suite stops the work on its own benchmarks, and is a warning for all others."""
    suites = {}
    for name in plugin_names("suites"):
        try:
            suites[name] = load_suite(name)
        except InputError as error:
            _log.warning("%s", error)
    return suites
