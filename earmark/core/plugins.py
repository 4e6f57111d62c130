"""Finding builders, protocols, checks and the like by name. Ours are found like anyone's.

A plug-in has an entry point of its own, in a group such as `earmark.checks`, or it comes with
a suite in the group `earmark.suites`.
"""

import logging
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata
from typing import Any, TypeVar, cast

from earmark.core.errors import EarmarkError, InputError, suggestion
from earmark.core.own_code import OwnCode

_log = logging.getLogger(__name__)

T = TypeVar("T")

#: The groups that a suite can add to. The others are looked up without loading any suite.
_GROUPS_OF_SUITES = (
    *("builders", "protocols", "formats", "commands", "demos"),
    *("witnesses", "checks", "queues", "forms", "steps"),
)


class PluginBundle(ABC):
    """What the registry needs to know of a suite."""

    @abstractmethod
    def plugins(self, group: str, name: str) -> Mapping[str, object]:
        """What it adds to that group, by name, when it is itself registered as `name`."""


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
    if isinstance(name, OwnCode):  # A stored name is plain text, and so never leads here.
        return name.target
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


def loaded(addressed: T | str) -> T:
    """The object itself, imported first if it is given by its address, "module:name"."""
    return cast(T, pkgutil.resolve_name(addressed) if isinstance(addressed, str) else addressed)


def load_bundle(name: str) -> PluginBundle:
    if not isinstance(suite := load_plugin("suites", name, "suite"), PluginBundle):
        raise InputError(
            f"the suite '{name}' is a {type(suite).__name__}. Its entry point must name a Suite."
        )
    return suite


def providing_suite(group: str, name: str) -> str | None:
    """The name of the suite that the plug-in comes with, if there is one."""
    return plugin.suite if (plugin := _plugins(group).get(name)) else None


def suite_defining(kind: type) -> str | None:
    """The name of the suite in whose package the class is defined, if there is one."""
    for name, suite in _plugins("suites").items():
        if f"{kind.__module__}.".startswith(f"{suite.module}."):
            return name
    return None


def _unknown(group: str, name: str, noun: str) -> str:
    if group != "suites" and name in _plugins("suites"):
        load_bundle(name)  # if its suite is broken, that is the better explanation
    return f"unknown {noun} '{name}'. {suggestion(name, _plugins(group))}"


@cache
def _plugins(group: str) -> dict[str, _Plugin]:
    plugins = {}
    if group in _GROUPS_OF_SUITES:
        for suite_name, suite in _working_suites().items():
            module = _plugins("suites")[suite_name].module
            for name, plugin in suite.plugins(group, suite_name).items():
                plugins[name] = _Plugin(module, partial(loaded, plugin), suite_name)
    for entry in metadata.entry_points(group=f"earmark.{group}"):
        plugins[entry.name] = _Plugin(entry.module, entry.load)
    return plugins


@cache
def _working_suites() -> dict[str, PluginBundle]:
    """A broken suite stops the work on its own benchmarks, and is a warning for all others."""
    suites = {}
    for name in plugin_names("suites"):
        try:
            suites[name] = load_bundle(name)
        except InputError as error:
            _log.warning("%s", error)
    return suites
