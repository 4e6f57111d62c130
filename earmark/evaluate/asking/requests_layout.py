"""`export --format requests`: every request of the protocol, for another tool to send."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.folder import audio_file_name
from earmark.core.errors import InputError, counted
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file, write_lines
from earmark.formats.format import Export, Format

if TYPE_CHECKING:  # Every command that opens a published file loads every layout.
    from earmark.evaluate.scoring.results import Trial

FILE_NAME = "requests.jsonl"


class RequestsLayout(Format):
    """Its options are those of the benchmark's protocol."""

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self._protocol_options = options or {}

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return False

    def read(self, path: Path) -> Benchmark:
        raise InputError(f"{path} holds requests. Give the benchmark that they were made from.")

    def write(self, export: Export) -> Iterable[str]:
        from earmark.core.parallel import Workers
        from earmark.evaluate.asking.playback import Playback
        from earmark.evaluate.asking.scope import scope_of
        from earmark.evaluate.asking.sending import check_audio_unchanged

        protocol = scope_of(export.benchmark, options=self._protocol_options).protocol
        benchmark = protocol.benchmark
        with Cache() as cache, Workers() as workers:
            check_audio_unchanged(benchmark, cache)
            for clip in (clip for item in benchmark for clip in item.clips):
                benchmark.own_audio_path(clip)  # It refuses a link that leads out of the folder.
            playback = Playback(benchmark, cache, workers, listens=True)
            trials = [trial for item in benchmark for trial in protocol.trials(item, playback)]
            playback.prepare(trial.prompt for trial in trials)
            rows = (_row(trial, export, cache) for trial in trials)
            distinct = {row["request_id"]: row for row in rows}.values()
        write_lines(export.path(FILE_NAME), (json.dumps(r, ensure_ascii=False) for r in distinct))
        options = "".join(f" --option {k}={v}" for k, v in self._protocol_options.items())
        yield (
            f"{FILE_NAME} has {counted(len(distinct), 'request')}. Give the model only their "
            "`parts`. Put its replies in a table with the columns request_id and prediction, and "
            f"run: earmark score BENCH TABLE -o RUN{options}"
        )


def _row(trial: "Trial", export: Export, cache: Cache) -> dict[str, object]:
    from earmark.evaluate.asking.request_ids import request_id

    item, prompt = trial.item, trial.prompt
    return {
        "request_id": request_id(trial),
        "id": item.id,
        "variant": trial.variant,
        "task": item.task,
        "kind": item.kind,
        "system": prompt.system,
        "parts": [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "audio", "audio": _copied(part.path, export, cache)}
            for part in prompt.parts
        ],
        "choices": prompt.choices,
        "labels": prompt.labels,
        "target": trial.answer,
        "split": item.split,
        "group": item.group,
        "tags": item.tags,
    }


def _copied(source: Path, export: Export, cache: Cache) -> str:
    """The clip's path in the export. It is named by its digest, so that it tells nothing."""
    if not source.is_file():
        export.missing_audio.add(name := f"audio/{source.name}")
        return name
    name = audio_file_name(cache.file_digest(source), source.suffix.lower())
    if not export.path(name).exists():
        copy_file(source, export.path(name))
    return name
