"""`cache show` and `cache prune`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.output import print_table, say

if TYPE_CHECKING:
    from earmark.core.cache_pruning import CacheUsage

app = typer.Typer(no_args_is_help=True, help="See what the cache holds, and make room in it.")


@app.command()
def show() -> None:
    """List what the cache holds."""
    from earmark.core import cache_pruning
    from earmark.core.cache import Cache

    with Cache() as cache:
        _print(f"{cache.root} holds", cache_pruning.holdings(cache))


@app.command()
def prune(
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", help="One that `show` lists; by default those quick to make again."),
    ] = None,
    older_than_days: Annotated[
        float, typer.Option("--older-than", min=0, help="Only files unused for so many days.")
    ] = 0,
    keep_gb: Annotated[
        float, typer.Option(min=0, help="Keep this much of the most recently used.")
    ] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only tell what would go.")] = False,
) -> None:
    """Remove what can be made again. No benchmark or run is touched."""
    from earmark.core import cache_pruning
    from earmark.core.cache import Cache

    with Cache() as cache:
        kinds = kinds or list(cache_pruning.CHEAP_KINDS)
        removed = cache_pruning.prune(cache, kinds, older_than_days, keep_gb * 1e9, dry_run)
    _print("Would remove" if dry_run else "Removed", removed)


def _print(opening: str, holdings: Sequence[CacheUsage]) -> None:
    from rich.filesize import decimal as describe_size

    say(f"{opening} {describe_size(sum(each.size_bytes for each in holdings))}.")
    rows = [[each.kind, f"{each.entries:,}", describe_size(each.size_bytes)] for each in holdings]
    if rows:
        print_table(["kind", "entries", "size"], rows)
