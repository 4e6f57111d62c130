"""`librispeech`: LibriSpeech, and LibriSpeech-Long with its one text file per clip."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.core.text import read_text
from earmark.corpora.corpus import TEXT, Corpus, Recording, files_below, name_within

_LONG_CLIP_NAME = re.compile(r"\d+_\d+")


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    files_in: dict[Path, list[Path]] = defaultdict(list)
    for path in files_below(root, AUDIO_SUFFIXES | {".txt"}):
        files_in[path.parent].append(path)
    for chapter, files in files_in.items():
        audio = {path.stem: path for path in reversed(files) if path.suffix != ".txt"}
        transcripts = _transcripts([path for path in files if path.suffix == ".txt"], audio)
        speaker = chapter.parent
        tags = {"subset": speaker.parent.name, "speaker": speaker.name, "chapter": chapter.name}
        # We also yield utterances that are listed but have no audio, so that they are reported.
        for stem in audio.keys() | transcripts.keys():
            path = audio.get(stem, chapter / f"{stem}.flac")
            yield Recording(
                path,
                name_within(root, path),
                text=transcripts.get(stem),
                group=speaker.name,
                sequence=chapter.name,
                tags=tags,
            )


def _transcripts(texts: list[Path], audio: dict[str, Path]) -> dict[str, str]:
    """Return transcripts by file stem. A clip's own text file overrides the chapter's list."""
    listed: dict[str, str] = {}
    own = {}
    for path in texts:
        if path.name.endswith(".trans.txt"):
            lines = map(str.split, read_text(path).splitlines())
            listed |= {words[0]: " ".join(words[1:]) for words in lines if words}
        elif path.stem in audio or _LONG_CLIP_NAME.fullmatch(path.stem):
            own[path.stem] = " ".join(read_text(path).split())
    return listed | own


LIBRISPEECH = Corpus(
    _read,
    layout="<speaker>/<chapter>/*.flac beside <speaker>-<chapter>.trans.txt, as unpacked from "
    "https://www.openslr.org/12, or each beside its own .txt, as in LibriSpeech-Long "
    "(https://github.com/google-deepmind/librispeech-long)",
    annotations=(TEXT,),
    is_chronological=True,
)
