"""`librispeech`: LibriSpeech, and LibriSpeech-Long with its one text file per clip."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.text import read_text
from earmark.corpora.corpus import TEXT, Corpus, Recording, audio_files, name_within
from earmark.corpora.folder import transcript_beside


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    if annotation != TEXT:
        raise InputError(f"librispeech has transcripts but no {annotation} labels. Use it for asr.")
    transcripts_in = cache(_chapter_transcripts)
    paths = set(audio_files(root))
    for chapter in {path.parent for path in paths}:
        # An utterance that is listed but absent is reported, rather than passed over.
        present = {path.stem for path in audio_files(chapter)}
        paths |= {chapter / f"{stem}.flac" for stem in transcripts_in(chapter).keys() - present}
    for path in paths:
        chapter = path.parent
        yield Recording(
            path,
            name_within(root, path),
            text=transcripts_in(chapter).get(path.stem) or transcript_beside(path),
            group=chapter.parent.name,
            sequence=chapter.name,
            tags={"speaker": chapter.parent.name, "chapter": chapter.name},
        )


def _chapter_transcripts(chapter: Path) -> dict[str, str]:
    lines = (
        line.split()
        for listing in sorted(chapter.glob("[!.]*.trans.txt"))
        for line in read_text(listing).splitlines()
    )
    return {words[0]: " ".join(words[1:]) for words in lines if words}


LIBRISPEECH = Corpus(
    _read,
    layout="<speaker>/<chapter>/*.flac beside <speaker>-<chapter>.trans.txt, "
    "as unpacked from https://www.openslr.org/12",
)
