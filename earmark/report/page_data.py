"""The cards of a page as the JSON that its script reads."""

import base64
import gzip
import io
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps

from earmark.core.storage.files import writable
from earmark.report.blocks import Card

_LARGEST_UNCOMPRESSED_BYTES = 5_000_000
#: A multiple of 3, so that the pieces can be joined after Base64 has encoded each of them.
_BYTES_PER_PIECE = 3 << 18


class PageData:
    """Each card is compressed as it comes, so that 100,000 of them need little memory."""

    def __init__(self, cards: Iterable[Card]) -> None:
        #: The number by which the cards refer to each clip.
        self.clip_numbers: dict[Path, int] = {}
        #: The clips of the cards that need attention.
        self.urgent_clips: list[Path] = []
        self.verdicts: Counter[str] = Counter()
        self._compressed = io.BytesIO()
        self._json = gzip.GzipFile(fileobj=self._compressed, mode="wb", compresslevel=5, mtime=0)
        self._json.write(b'{"cards":[')
        self._write_entries(map(self._added, cards))

    def finished(self, clips: Iterable[object]) -> tuple[str, Iterable[str]]:
        """Add what the page knows of each clip. Return the media type and the text in pieces."""
        self._json.write(b'],"clips":[')
        self._write_entries(clips)
        self._json.write(b"]}")
        is_small = self._json.tell() <= _LARGEST_UNCOMPRESSED_BYTES
        self._json.close()
        self._compressed.seek(0)
        if is_small:
            return "application/json", [gzip.decompress(self._compressed.read()).decode()]
        pieces = iter(partial(self._compressed.read, _BYTES_PER_PIECE), b"")
        return "application/gzip", (base64.b64encode(piece).decode() for piece in pieces)

    def _write_entries(self, entries: Iterable[object]) -> None:
        for number, entry in enumerate(entries):
            text = htmlsafe_json_dumps(entry, json.dumps, separators=(",", ":"), ensure_ascii=False)
            self._json.write((b"," if number else b"") + writable(text).encode())

    def _added(self, card: Card) -> dict[str, object]:
        """Count the card, and return its values except for the empty ones."""
        self.verdicts[card.verdict] += 1
        if card.needs_attention:
            self.urgent_clips += (player.path for player in card.players)
        values = {
            "name": card.name,
            "verdict": card.verdict,
            "question": card.question,
            "options": [
                [o.label, o.text, int(o.is_answer), int(o.is_chosen)] for o in card.options
            ],
            "players": [[p.label, self._number(p.path), p.timeline] for p in card.players],
            "entries": [[e.heading, e.text, e.verdict, e.listen] for e in card.entries],
            "facets": dict(card.facets),
            "figures": [asdict(figure) for figure in card.figures],
            "digest": card.digest,
        }
        return {name: value for name, value in values.items() if value}

    def _number(self, clip: Path) -> int:
        return self.clip_numbers.setdefault(clip, len(self.clip_numbers))
