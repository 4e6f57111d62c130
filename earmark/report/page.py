"""Writing a page as one HTML file that needs no network."""

import base64
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

import jinja2

from earmark.core.cache import Cache
from earmark.core.files import replacing
from earmark.core.parallel import Workers
from earmark.report.blocks import Card, Figure, Page, PageTable, Score
from earmark.report.previews import previews


def write_page(
    path: Path, page: Page, cache: Cache, workers: Workers, embed_minutes: float = 120
) -> None:
    """Embed up to `embed_minutes` of the cards' audio, and link to every original."""
    cards = sorted(page.cards, key=lambda card: not card.needs_attention)
    clips = list(dict.fromkeys(clip for card in cards for clip in card.clips))
    present = [clip for clip in clips if clip.is_file()]
    embedded = previews(present, embed_minutes * 60, cache, workers)
    numbers = {clip: number for number, clip in enumerate(clips)}
    links = {clip: _link(clip, path.parent) for clip in present}
    html = (
        _environment()
        .get_template("page.html")
        .generate(
            page=page,
            data={
                "cards": [_card_data(card, numbers) for card in page.cards],
                "links": [links.get(clip) for clip in clips],
            },
            previews=(
                (numbers[clip], base64.b64encode(preview.read_bytes()).decode())
                for clip, preview in embedded.items()
            ),
            embedded=len(embedded),
            linked=len(present) - len(embedded),
            absent=len(clips) - len(present),
        )
    )
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(html)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("earmark.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters["percent"] = lambda fraction: f"{100 * fraction:.1f}"
    environment.filters["position"] = lambda fraction: f"{100 * min(max(fraction, 0), 1):.2f}%"
    for name, kind in {"score": Score, "table": PageTable, "figure": Figure}.items():
        environment.tests[name] = lambda value, kind=kind: isinstance(value, kind)
    return environment


def _card_data(card: Card, numbers: Mapping[Path, int]) -> dict[str, object]:
    return {
        "name": card.name,
        "verdict": card.verdict,
        "question": card.question,
        "options": [[o.label, o.text, o.is_key, o.is_chosen] for o in card.options],
        "clips": [numbers[clip] for clip in card.clips],
        "texts": list(card.texts.items()),
        "facets": dict(card.facets),
        "figures": [asdict(figure) for figure in card.figures],
    }


def _link(clip: Path, folder: Path) -> str:
    """Return a relative link, so that the run and the benchmark can be moved together."""
    try:
        return quote(os.fsencode(Path(os.path.relpath(clip, folder.resolve())).as_posix()))
    except ValueError:  # on another Windows drive
        return clip.as_uri()
