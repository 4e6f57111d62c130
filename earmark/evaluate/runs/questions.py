"""What a run keeps of its questions, so that it can be read without its benchmark."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item, Tag
from earmark.core.records import Record
from earmark.core.storage.files import write_lines
from earmark.core.storage.jsonl import read_records, write_records
from earmark.evaluate.scoring.results import Trial
from earmark.report.blocks import Player
from earmark.report.item_cards import clip_labels, clip_path

_FILE_NAME = "questions.jsonl"


class AskedItem(Record):
    id: str
    digest: str
    question: str
    choices: tuple[str, ...] = ()
    answer: str | None = None
    tags: dict[str, Tag]
    #: By each player's label, the path of its clip relative to the run folder.
    clips: dict[str, str]

    def players(self, run_folder: Path) -> list[Player]:
        return [Player(label, (run_folder / path).resolve()) for label, path in self.clips.items()]


def write_asked_items(run_folder: Path, benchmark: Benchmark, items: Iterable[Item]) -> None:
    start = run_folder.resolve()

    def described(item: Item) -> AskedItem:
        clips = dict(zip(clip_labels(item, len(item.audio)), item.audio, strict=True))
        if target := (item.references or {}).get("target"):
            clips["target"] = target
        paths = {label: clip_path(benchmark, clip) for label, clip in clips.items()}
        return AskedItem(
            **{name: getattr(item, name) for name in AskedItem.model_fields if name != "clips"},
            clips={label: os.path.relpath(path, start) for label, path in paths.items()},
        )

    write_records(run_folder / _FILE_NAME, map(described, items))


def write_prompts(path: Path, trials: Iterable[Trial]) -> None:
    lines = ({"id": t.item.id, "variant": t.variant or None, **t.prompt.content()} for t in trials)
    write_lines(path, (json.dumps(line, ensure_ascii=False) for line in lines))


def read_asked_items(run_folder: Path) -> list[AskedItem]:
    """It is empty if the folder lacks the file."""
    path = run_folder / _FILE_NAME
    return list(read_records(path, AskedItem)) if path.exists() else []
