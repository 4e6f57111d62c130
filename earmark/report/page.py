"""Writing a page as one HTML file that needs no network."""

import base64
import os
from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path
from urllib.parse import quote

import jinja2

from earmark.core.errors import InputError, counted
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import replacing, writable
from earmark.report.blocks import Figure, Link, Page, PageTable, Score
from earmark.report.page_data import PageData
from earmark.report.previews import first_clips, previews
from earmark.report.waveforms import waveforms

#: About 5 MB of previews, so that a page can be sent by e-mail.
EMBED_MINUTES = 10.0
#: Drawing a waveform means reading the clip, which would take long for hundreds of hours.
_MOST_WAVEFORM_S = 4 * 3600
_MOST_WAVEFORMS = 5000
_TALLY_ORDER = ("correct", "edit passed", "wrong", "edit failed", "error", "warning", "note")


def check_page_path(path: Path, kind: str) -> None:
    """Refuse a path that holds anything but a page of this kind."""
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. Name the page itself, such as {path / f'{kind}.html'}."
        )
    if path.exists():
        with path.open("rb") as file:
            start = file.read(100_000).decode(errors="replace")
        if f'content="Earmark {kind}"' not in start:
            raise InputError(
                f"{path} is not a {kind} page, so it was not overwritten. Delete it, or choose "
                "another path with -o."
            )


def write_page(
    path: Path, page: Page, cache: Cache, workers: Workers, embed_minutes: float = EMBED_MINUTES
) -> None:
    """Embed up to `embed_minutes` of the cards' audio, and link to every original.

    With no minutes, no audio is read at all, so the players have no waveforms.
    """
    data = PageData(page.cards)
    numbers = data.clip_numbers
    present = dict.fromkeys(filter(os.path.isfile, chain(data.urgent_clips, numbers)))
    embedded = previews(first_clips(present, embed_minutes * 60), cache, workers)
    drawn = first_clips(list(present)[:_MOST_WAVEFORMS], _MOST_WAVEFORM_S if embed_minutes else 0)
    outlines, link = waveforms(drawn, cache, workers), partial(_link, folder=path.parent.resolve())
    data_type, content = data.finished(
        [link(clip), clip in present, *outlines.get(clip, ())] for clip in numbers
    )
    html = _template(path.parent).generate(
        page=page,
        tallies=_tallies(data.verdicts),
        data_type=data_type,
        data=content,
        previews=(
            (numbers[clip], base64.b64encode(preview.read_bytes()).decode())
            for clip, preview in embedded.items()
        ),
        embedded=len(embedded),
        linked=len(present) - len(embedded),
        absent=len(numbers) - len(present),
    )
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(map(writable, html))


def _template(folder: Path) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("earmark.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = counted
    environment.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
    environment.filters["position"] = lambda fraction: f"{100 * min(max(fraction, 0), 1):.2f}%"
    environment.filters["link"] = partial(_link, folder=folder.resolve())
    for name, kind in {"score": Score, "table": PageTable, "figure": Figure, "link": Link}.items():
        environment.tests[name] = lambda value, kind=kind: isinstance(value, kind)
    return environment.get_template("page.html")


def _tallies(counts: Counter[str]) -> dict[str, int]:
    """They are counted from the cards, so each button lists exactly as many as it says."""
    return {verdict: counts[verdict] for verdict in (*_TALLY_ORDER, *counts) if counts[verdict]}


def _link(target: Path, folder: Path) -> str:
    """Return a relative link, so that the run and the benchmark can be moved together."""
    try:
        return quote(os.fsencode(os.path.relpath(target, folder).replace(os.sep, "/")))
    except ValueError:  # on another Windows drive
        return target.absolute().as_uri()
