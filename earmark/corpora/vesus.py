"""`vesus`: ten actors reading one script in five emotions."""

from collections.abc import Iterator
from pathlib import Path

from earmark.corpora.corpus import Corpus, Recording, audio_files, name_within

_EMOTIONS = {label: label.capitalize() for label in ("angry", "fearful", "happy", "neutral", "sad")}


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    for path in audio_files(root):
        actor = path.parent.parent.name
        emotion = path.parent.name.lower().replace("monotone", "neutral")
        yield Recording(
            path,
            name_within(root, path),
            label=emotion,
            group=actor,
            tags={"speaker": actor},
            excluded=None if emotion in _EMOTIONS else "it is not in an emotion's folder",
        )


VESUS = Corpus(
    _read,
    layout="Audio/<actor>/<Angry|Fearful|Happy|Neutral|Sad>/<n>.wav, on request from "
    "https://engineering.jhu.edu/nsa/vesus/",
    annotations=("emotion",),
    wordings={"emotion": _EMOTIONS},
)
