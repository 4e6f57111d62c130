"""`tau`: TAU Urban Acoustic Scenes, 2019 to 2022."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from earmark.corpora.corpus import Corpus, Recording, name_within
from earmark.corpora.label_files import AudioIndex, required_listings
from earmark.tables.rows import Row, read_table

_LAYOUT = (
    "meta.csv beside audio/*.wav, with all the archives of "
    "https://zenodo.org/records/3819968 unpacked into one folder"
)
_SCENES = {
    "airport": "Airport",
    "bus": "Inside a bus",
    "metro": "Inside a metro train",
    "metro_station": "Metro station",
    "park": "Urban park",
    "public_square": "Public square",
    "shopping_mall": "Indoor shopping mall",
    "street_pedestrian": "Pedestrian street",
    "street_traffic": "Street with traffic",
    "tram": "Inside a tram",
}


def _read(path: Path, annotation: str) -> Iterator[Recording]:
    listings = required_listings(path, r"meta\.\w+", _LAYOUT)
    root = path.parent if path.is_file() else path
    audio = AudioIndex(root.parent if root.name == "evaluation_setup" else root, _LAYOUT)
    for listing in listings:
        table = read_table(listing, required=["filename", "scene_label"])
        yield from table.convert(partial(_recording, listing, audio))


def _recording(listing: Path, audio: AudioIndex, row: Row) -> Recording:
    listed = PurePosixPath(row.required("filename").replace("\\", "/"))
    # File names are scene-city-location-segment-device. The tables of the folds have no columns for
    # the last four.
    fields = listed.stem.split("-")
    if len(fields) < 5 and not row["identifier"]:
        raise ValueError(
            f"'{listed.name}' does not contain its location; add the column identifier"
        )
    location = row["identifier"] or "-".join(fields[1:3])
    device = row["source_label"] or (fields[-1] if len(fields) >= 5 else "a")
    path = audio.find([listed.stem], audio.root / listed)
    return Recording(
        path,
        name_within(audio.root, path),
        label=row.required("scene_label"),
        group=location,
        # The devices recorded at the same time, so a clip that mixed them would repeat itself.
        sequence=device,
        tags={"city": location.partition("-")[0], "device": device},
        listed_at=f"{listing.name}, row {row.number}",
    )


TAU = Corpus(
    _read, _LAYOUT, annotations=("scene",), wordings={"scene": _SCENES}, is_chronological=True
)
