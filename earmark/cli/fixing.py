"""`fix`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import earmark
from earmark.cli.arguments import as_mapping
from earmark.cli.output import print_table, say, say_notes
from earmark.core.errors import InputError, counted, listing

if TYPE_CHECKING:
    from earmark.curation.fixing import FixSummary

app = typer.Typer()


@app.command()
def fix(
    benchmark: Annotated[Path, typer.Argument(metavar="BENCH", help="A benchmark folder.")],
    sheet: Annotated[
        Path | None,
        typer.Argument(metavar="[SHEET]", help="An errata sheet, with a row for each item."),
    ] = None,
    item_id: Annotated[
        str | None, typer.Option("--id", help="The item to change, drop or confirm.")
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="FIELD=VALUE", help="A field or tag. May be repeated."),
    ] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Leave the item out from now on.")] = False,
    reason: Annotated[
        str | None, typer.Option(help="Why. It goes on the next release's card.")
    ] = None,
    author: Annotated[str | None, typer.Option(help="Who. By default, your user name.")] = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Keep the hand edits of items.jsonl.")
    ] = False,
    discard: Annotated[bool, typer.Option("--discard", help="Take those hand edits back.")] = False,
    should_list: Annotated[bool, typer.Option("--list", help="List the corrections.")] = False,
    undo: Annotated[
        str | None,
        typer.Option(metavar="CORRECTION", help="Take back the correction with this id."),
    ] = None,
    confirm: Annotated[
        str | None,
        typer.Option(
            metavar="CORRECTION",
            help="Say that this correction still applies to an item that is held back, or `all`.",
        ),
    ] = None,
    withdraw: Annotated[
        str | None,
        typer.Option(
            metavar="RECORDING",
            help="Ban a recording from every item for good. Give its path, or its name in sources.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="With --list, print JSON.")] = False,
) -> None:
    """Correct or drop items. The corrections survive a rebuild and a new import."""
    actions = (sheet, item_id or confirm, withdraw, adopt, discard, should_list, undo)
    _check_usage(actions, bool(values or drop), bool(item_id and not confirm))
    if as_json and not should_list:
        raise InputError("--json works only with --list.")
    signature = {"reason": reason, "author": author}
    if sheet:
        _print_summary(earmark.fix_benchmark(benchmark, sheet, **signature))
    elif confirm:
        _print_summary(earmark.confirm_correction(benchmark, confirm, item_id=item_id))
    elif withdraw:
        _print_summary(earmark.withdraw_recording(benchmark, withdraw, **signature))
    elif item_id:
        given = as_mapping(values, "--set")
        _print_summary(earmark.fix_item(benchmark, item_id, given, drop=drop, **signature))
    elif undo:
        _print_summary(earmark.undo_correction(benchmark, undo, **signature))
    elif adopt:
        _print_summary(earmark.adopt_hand_edits(benchmark, **signature))
    elif discard:
        say_notes(earmark.discard_hand_edits(benchmark).notes)
    else:
        _print_list(benchmark, as_json)


def _check_usage(actions: tuple[object, ...], has_changes: bool, names_an_item: bool) -> None:
    if sum(map(bool, actions)) != 1:
        raise InputError(
            "Give exactly one of SHEET, --id, --withdraw, --adopt, --discard, --list, --confirm "
            "and --undo."
        )
    if has_changes and not names_an_item:
        raise InputError("--set and --drop need the item's --id, and no --confirm.")


def _print_summary(summary: FixSummary) -> None:
    lines = summary.corrections
    entries = [f"{line.id}  {line.item}: {line.summary}" for line in lines]
    if lines and lines[0].undoes:
        say(f"Undid the correction {lines[0].undoes}{lines[0].item and f' of {lines[0].item}'}.")
    elif lines and lines[0].withdraws:
        say(f"Withdrew {lines[0].withdraws.name} (correction {lines[0].id}).")
    elif lines and lines[0].replaces:
        say(listing(f"Confirmed {counted(len(lines), 'correction')}", entries, most=20))
    elif lines:
        dropped = len({line.item for line in lines if line.drop})
        changed = counted(len({line.item for line in lines if not line.drop}), "item")
        say(listing(f"Corrected {changed} and dropped {dropped:,}", entries, most=20))
    else:
        say("Nothing was changed.")
    say_notes(summary.notes)


def _print_list(benchmark: Path, as_json: bool) -> None:
    corrections = earmark.list_corrections(benchmark)
    if as_json:
        listed = [each.model_dump(mode="json", exclude_none=True) for each in corrections]
        print(json.dumps({"corrections": listed}, indent=2))
    elif not corrections:
        say("There are no corrections.")
    else:
        rows = (
            [
                *(each.id, each.item, each.change, each.state, each.author or ""),
                (each.created_at or "")[:10],
                " ".join((each.reason or "").split()),
            ]
            for each in corrections
        )
        print_table(
            ["correction", "item", "change", "state", "by", "date", "reason"], rows, text_columns=7
        )
