"""Which suite a stored benchmark follows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import cast

from earmark.benchmark.stored.header import Header
from earmark.benchmark.suite import Suite
from earmark.core.plugins import (
    is_outside_plugin,
    load_bundle,
    load_plugin,
    plugin_names,
    suite_defining,
)


def load_suite(name: str) -> Suite:
    """The installed suite of that name, such as the one that another is to be based on."""
    return cast(Suite, load_bundle(name))


def suite_of(header: Header) -> Suite:
    """The suite of its builder, completed by the suites that this builder borrows from.

    A builder borrows from a suite by using its protocol or one of its tasks. A benchmark that
    follows no suite gets an empty one.
    """
    if len(parents := header.parent_headers) > 1:
        # The limits of one parent do not hold for another.
        merged = reduce(Suite.based_on, map(suite_of, parents.values()))
        return replace(merged, clip_limits_s=None, credit=None)
    builder = str((header.manifest or {}).get("builder") or header.protocol)
    names = dict.fromkeys([builder, header.protocol, *_suites_of_tasks(builder)])
    suites = (load_suite(name) for name in names if name in plugin_names("suites"))
    return reduce(Suite.based_on, suites, Suite())


def _suites_of_tasks(builder: str) -> Iterator[str]:
    # Our own builders borrow nothing, and importing one would slow down every command.
    if is_outside_plugin("builders", builder):
        for task in load_plugin("builders", builder, "builder").tasks.values():
            yield from filter(None, map(suite_defining, task.__mro__))
