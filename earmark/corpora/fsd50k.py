"""`fsd50k`: FSD50K, with each clip's most specific label and its uploader's description."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.core.text import read_text
from earmark.corpora.corpus import Corpus, Recording, name_within
from earmark.tables.rows import read_table
from earmark.tables.table_files import json_objects


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    for split in ("dev", "eval"):
        listing, folder = (
            root / "FSD50K.ground_truth" / f"{split}.csv",
            root / f"FSD50K.{split}_audio",
        )
        if not (listing.is_file() and folder.is_dir()):
            continue
        metadata = _metadata(root / "FSD50K.metadata" / f"{split}_clips_info_FSD50K.json")
        for row in read_table(listing, required=["fname", "labels"]).rows:
            # A spreadsheet reads the id as a number, and may save it as 1,043 or 1043.0.
            sound_id = re.sub(r"[.,]0$|[.,\s](?=\d{3})", "", row["fname"])
            path, facts = folder / f"{sound_id}.wav", metadata.get(sound_id, {})
            labels = row["labels"].replace("_", " ").split(",")
            keywords = ", ".join(filter(None, [*labels[1:], *facts.get("tags", ())]))
            tags = {"keywords": keywords, "licence": facts.get("license")}
            description = re.sub(r"<[^<>]+>", " ", facts.get("description") or "")
            yield Recording(
                path,
                name_within(root, path),
                label=labels[0] or None,
                text=" ".join(description.split()) or None,
                group=f"freesound {sound_id}",
                tags={name: tag for name, tag in tags.items() if tag},
                listed_at=f"{listing.name}, row {row.number}",
            )


def _metadata(path: Path) -> dict[str, dict[str, Any]]:
    objects = json_objects(read_text(path), path) if path.is_file() else []
    return {name: facts for _, clips in objects for name, facts in clips.items()}


FSD50K = Corpus(
    _read,
    layout="FSD50K.ground_truth/dev.csv beside FSD50K.dev_audio/ (or the same for eval), "
    "as unpacked from FSD50K on Zenodo",
)
