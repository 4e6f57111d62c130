"""`clotho`: Clotho v2.1, with each clip's first caption and its keywords."""

from collections.abc import Iterator
from pathlib import Path

from earmark.corpora.corpus import Corpus, Recording, name_within
from earmark.tables.rows import Row, read_table


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    for captions in sorted(root.rglob("clotho_captions_*.csv")):
        split = captions.stem.removeprefix("clotho_captions_")
        folders = [
            parent / name
            for parent in (captions.parent, root, root / "clotho_audio_files")
            for name in (split, f"clotho_audio_{split}", f"clotho_audio_{split}/{split}")
        ]
        folder = next((each for each in folders if any(each.glob("*.wav"))), None)
        # People often download the tables of all splits but the audio of only one.
        if folder is None:
            continue
        metadata = _metadata(captions.with_name(f"clotho_metadata_{split}.csv"))
        for row in read_table(captions, required=["file_name", "caption_1"]).rows:
            path = folder / str(row.raw.get("file_name") or "")  # a name may begin with a space
            path = path if path.exists() else folder / row["file_name"]
            facts = metadata.get(row["file_name"], Row(0, {}))
            tags = {"keywords": facts["keywords"].replace(";", ", "), "licence": facts["license"]}
            yield Recording(
                path,
                name_within(root, path),
                text=row["caption_1"] or None,
                # FSD50K names its clips by the same Freesound ids.
                group=f"freesound {facts['sound_id']}" if facts["sound_id"].isdigit() else None,
                tags={name: tag for name, tag in tags.items() if tag},
                listed_at=f"{captions.name}, row {row.number}",
            )


def _metadata(path: Path) -> dict[str, Row]:
    rows = read_table(path, required=["file_name"]).rows if path.is_file() else ()
    return {row["file_name"]: row for row in rows}


CLOTHO = Corpus(
    _read,
    layout="clotho_captions_<split>.csv beside a folder <split>/ of WAV files, "
    "as unpacked from Clotho v2.1 on Zenodo",
)
