"""Scoring replies inside another tool."""

from collections.abc import Mapping

from pydantic import JsonValue

from earmark.api.opening import StrPath
from earmark.api.runs.arguments import open_with_options
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.counting import counted_items
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.grader import Grader
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.scope import scope_of


def load_grader(
    benchmark: StrPath | Benchmark, *, options: Mapping[str, JsonValue] | None = None
) -> Grader:
    """For another tool that sends the requests of `export_benchmark(..., "requests", ...)`.

    Args:
        options: The options with which the requests were exported.
    """
    opened, _, for_protocol = open_with_options(benchmark, options or {})
    protocol = scope_of(counted_items(opened)[0], options=for_protocol).protocol
    with Cache() as cache, Workers(1) as workers:
        return Grader(protocol, Playback(protocol.benchmark, cache, workers, listens=False))
