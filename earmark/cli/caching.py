"""`cache show` and `cache prune`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.output import print_table, say

if TYPE_CHECKING:
    from earmark.core.storage.cache_pruning import CacheUsage

app = typer.Typer(no_args_is_help=True, help="See what the cache holds, and free disk space.")


@app.command()
def show() -> None:
    """List what the cache holds."""
    from earmark.core.storage import cache_pruning
    from earmark.core.storage.cache import Cache

    with Cache() as cache:
        _print(f"{cache.root} holds", cache_pruning.holdings(cache))


@app.command()
def prune(
    kinds: Annotated[
        list[str] | None,
        typer.Option(
            "--kind",
            help="A kind of entry that `cache show` lists. The default is the kinds that are "
            "quick to make again.",
        ),
    ] = None,
    older_than_days: Annotated[
        float,
        typer.Option(
            "--older-than", min=0, help="Remove only files that were not used for this many days."
        ),
    ] = 0,
    keep_gb: Annotated[
        float, typer.Option(min=0, help="Keep this many gigabytes of the most recently used files.")
    ] = 0,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would be removed.")
    ] = False,
) -> None:
    """Remove cached files that can be made again. Benchmarks and runs are not changed."""
    from earmark.core.storage import cache_pruning
    from earmark.core.storage.cache import Cache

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
