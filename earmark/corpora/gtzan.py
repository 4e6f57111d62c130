"""`gtzan`: ten genres of music, in the original archive's layout or Kaggle's."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from earmark.core.text import read_text
from earmark.corpora.corpus import Corpus, Recording, audio_files, name_within
from earmark.corpora.label_files import listings_at

_LABELS = "blues classical country disco hiphop jazz metal pop reggae rock"
_GENRES = {label: label.capitalize() for label in _LABELS.split()} | {"hiphop": "Hip-hop"}
_DISTORTED = "reggae.00086"


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    # Sturm (2014) lists the excerpts that are neither repeats nor distorted.
    faultless = {
        PurePosixPath(line).stem
        for listing in listings_at(root, r"\w+_filtered\.txt")
        for line in read_text(listing).replace("\\", "/").split()
    }
    seen: dict[str, str] = {}
    for path in audio_files(root):
        name, excluded = name_within(root, path), None
        first = seen.setdefault(f"{path.parent.name}/{path.stem}", name)
        if first != name:
            excluded = f"it is {first} in another format or folder"
        elif path.stem == _DISTORTED:
            excluded = "it is badly distorted in every copy of GTZAN"
        elif faultless and path.stem not in faultless:
            excluded = "the fault-filtered lists leave it out"
        label = path.stem.partition(".")[0] if path.parent == root else path.parent.name
        yield Recording(path, name, label=label.lower(), excluded=excluded)


GTZAN = Corpus(
    _read,
    layout="<genre>/<genre>.00000.wav or .au, as in Data/genres_original of "
    "https://www.kaggle.com/datasets/andradaolteanu/gtzan-dataset-music-genre-classification",
    annotations=("genre",),
    wordings={"genre": _GENRES},
    has_copies=True,
)
