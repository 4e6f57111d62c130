"""`slue`: SLUE-VoxPopuli, European Parliament speech with its named entities."""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from earmark.corpora.corpus import ENTITIES, TEXT, Corpus, Mark, Recording, name_within
from earmark.corpora.label_files import AudioIndex, required_listings
from earmark.tables.rows import Row, read_table

_LAYOUT = (
    "slue-voxpopuli_<split>.tsv beside <split>/<id>.ogg, as downloaded by "
    "https://github.com/asappresearch/slue-toolkit"
)
_ENTITY_TYPES = {
    "PERSON": "people",
    "NORP": "nationalities and religious or political groups",
    "ORG": "organisations",
    "GPE": "countries and cities",
    "LOC": "other places",
    "FAC": "buildings",
    "LAW": "laws",
    "EVENT": "events",
    "WORK_OF_ART": "titles of works",
    "PRODUCT": "products",
    "LANGUAGE": "languages",
    "DATE": "dates",
    "TIME": "times",
    "MONEY": "sums of money",
    "PERCENT": "percentages",
    "QUANTITY": "measurements",
    "ORDINAL": "ordinals",
    "CARDINAL": "numbers",
}


def _read(path: Path, annotation: str) -> Iterator[Recording]:
    listings = required_listings(path, r".*voxpopuli.*\.tsv", _LAYOUT)
    audio = AudioIndex(path.parent if path.is_file() else path, _LAYOUT)
    for listing in listings:
        # We use the normalised columns, because the raw text and its tags are empty in some rows.
        column = "normalized_text" if annotation == TEXT else "normalized_ner"
        required = ["id"] if _is_blind(listing) else ["id", column]
        yield from read_table(listing, required).convert(partial(_recording, listing, audio))


def _is_blind(listing: Path) -> bool:
    return "blind" in listing.name


def _recording(listing: Path, audio: AudioIndex, row: Row) -> Recording:
    stem, subset = row.required("id"), row["split"] or listing.stem.rpartition("voxpopuli_")[2]
    path = audio.find([stem], listing.parent / subset / f"{stem}.ogg")
    speaker = None if row["speaker_id"] in ("", "None") else row["speaker_id"]
    marks = _entities(row["normalized_ner"])
    return Recording(
        path,
        name_within(audio.root, path),
        label=str(len(marks)),
        text=row["normalized_text"] or None,
        group=speaker,
        tags={"subset": subset},
        listed_at=f"{listing.name}, row {row.number}",
        marks=marks,
        excluded="the blind test set has no labels" if _is_blind(listing) else None,
    )


def _entities(cell: str) -> tuple[Mark, ...]:
    """Parse a Python literal of the form [[type, first character, length], ...], in any order."""
    try:
        entities = sorted(ast.literal_eval(cell or "None") or (), key=lambda entity: entity[1])
        return tuple(Mark(str(kind)) for kind, _, _ in entities)
    except (SyntaxError, ValueError, TypeError, LookupError):
        raise ValueError(
            f"normalized_ner should be like [['GPE', 37, 10]], not {cell:.60}"
        ) from None


SLUE = Corpus(
    _read,
    _LAYOUT,
    annotations=(ENTITIES, TEXT),
    wordings={ENTITIES: _ENTITY_TYPES},
    is_chronological=True,
)
