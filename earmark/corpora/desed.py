"""`desed`: domestic sound events, with strong (timed) or weak labels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from earmark.core.text import read_text
from earmark.corpora.corpus import Corpus, Mark, MissingCorpus, Recording, name_within
from earmark.corpora.label_files import AudioIndex, listings_at
from earmark.tables.rows import Row, read_table

_LAYOUT = (
    "metadata/**/*.tsv beside audio/**/*.wav, such as the public evaluation set at "
    "https://zenodo.org/records/3588172"
)
_EVENTS = {
    "Alarm_bell_ringing": "Alarm or bell ringing",
    "Blender": "Blender",
    "Cat": "Cat",
    "Dishes": "Dishes",
    "Dog": "Dog",
    "Electric_shaver_toothbrush": "Electric shaver or toothbrush",
    "Frying": "Frying",
    "Running_water": "Running water",
    "Speech": "Speech",
    "Vacuum_cleaner": "Vacuum cleaner",
}


def _read(path: Path, annotation: str) -> Iterator[Recording]:
    # The folder also holds tables of durations and of unlabelled files.
    listings = [
        listing
        for listing in listings_at(path, r".*\.tsv")
        if listing == path or "event" in read_text(listing)[:500].lower()
    ]
    if not listings:
        raise MissingCorpus(f"{path} has no label file. Expected {_LAYOUT}.")
    marks: dict[str, dict[Mark, None]] = defaultdict(dict)
    listed_in: dict[str, Path] = {}
    for listing in listings:
        table = read_table(listing, required=["filename", ("event_label", "event_labels")])
        for name, found in table.convert(_marks_in):
            marks[name] |= dict.fromkeys(found)
            listed_in.setdefault(name, listing)
    files_with = Counter(label for found in marks.values() for label in {m.label for m in found})
    audio = AudioIndex(_root_of(path), _LAYOUT)
    for name, listing in listed_in.items():
        stem = PurePosixPath(name).stem
        # Some download tools put a Y before the YouTube id, and others do not.
        file = audio.find([stem, f"Y{stem}", stem.removeprefix("Y")], audio.root / "audio" / name)
        yield Recording(
            file,
            name_within(audio.root, file),
            label=_main_event(list(marks[name]), files_with),
            tags={"subset": listing.stem},
            listed_at=listing.name,
            marks=tuple(sorted(marks[name], key=lambda mark: (mark.start_s or 0, mark.label))),
            excluded=None if marks[name] else "it has no event",
        )


def _marks_in(row: Row) -> tuple[str, list[Mark]]:
    labels = map(_canonical_label, (row["event_label"] or row["event_labels"]).split(","))
    start_s, end_s = row.seconds("onset"), row.seconds("offset")
    return row.required("filename"), [Mark(label, start_s, end_s) for label in labels if label]


def _canonical_label(label: str) -> str:
    """Use DESED's spelling. Otherwise `Dog` could be a distractor for a clip labelled `dog`."""
    spelt = unicodedata.normalize("NFKC", label).strip(" .").replace(" ", "_").capitalize()
    return spelt if spelt in _EVENTS else label.strip()


def _main_event(marks: Sequence[Mark], files_with: Counter[str]) -> str | None:
    """Choose the rarest class in the file. Otherwise speech would be the label of most files."""
    labels = sorted({mark.label for mark in marks})
    return min(labels, key=lambda label: (label == "Speech", files_with[label]), default=None)


def _root_of(path: Path) -> Path:
    """Return the corpus folder.

    For a table in metadata/<split>/, that is the parent of metadata.
    """
    if path.is_dir():
        return path
    return next((up.parent for up in path.parents[:2] if up.name == "metadata"), path.parent)


DESED = Corpus(_read, _LAYOUT, annotations=("event",), wordings={"event": _EVENTS})
