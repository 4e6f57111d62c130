"""How a benchmark looks in a notebook: its items as rows, and the first few with players."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.audio.edits import converted, excerpt
from earmark.audio.errors import UnreadableAudio
from earmark.audio.transcode import file_recipe, mp3_bytes, mp3_rate_hz
from earmark.benchmark.item import Item, Tag
from earmark.core.errors import counted

if TYPE_CHECKING:
    from earmark.benchmark.benchmark import Benchmark

_ITEMS_SHOWN = 3
_TASKS_SHOWN = 10
_PREVIEW_S = 15
_PREVIEW_RATE_HZ = 24000
_PREVIEW_COMPRESSION = 0.7


def with_tags(row: dict[str, object], tags: dict[str, Tag]) -> dict[str, object]:
    """A tag that has the name of a column gets the prefix `tag_`."""
    return row | {f"tag_{name}" if name in row else name: value for name, value in tags.items()}


def item_row(benchmark: "Benchmark", item: Item) -> dict[str, object]:
    row: dict[str, object] = {
        "id": item.id,
        "task": item.task,
        "kind": item.kind,
        "question": item.question,
        "choices": list(item.choices),
        "answer": item.answer,
        "other_answers": list(item.other_answers or ()),
        **({"unit": item.unit, "tolerance": item.tolerance} if item.kind == "number" else {}),
        "audio": [str(benchmark.audio_path(clip, fetch=False)) for clip in item.audio],
        "split": item.split,
        "group": item.group,
    }
    return with_tags(row, item.tags)


def benchmark_html(benchmark: "Benchmark") -> str:
    tasks = Counter(item.task for item in benchmark)
    listed = [f"{task} ({count:,})" for task, count in tasks.most_common(_TASKS_SHOWN)]
    more = ", ..." if len(tasks) > _TASKS_SHOWN else ""
    summary = f"{counted(len(benchmark), 'item')}. Tasks: {', '.join(listed)}{more}"
    rows = "".join(_item_html(benchmark, item) for item in benchmark.items[:_ITEMS_SHOWN])
    return (
        f"<p><b>{escape(benchmark.name)}</b>: {escape(summary)}</p>"
        "<table><tr><th>id</th><th>audio</th><th>question</th><th>options</th><th>answer</th></tr>"
        f"{rows}</table>{notes_html(benchmark.header.notes)}"
    )


def notes_html(notes: Iterable[str]) -> str:
    return "".join(f"<p>Note: {escape(note)}</p>" for note in notes)


def _item_html(benchmark: "Benchmark", item: Item) -> str:
    cells = (
        escape(item.id),
        "<br>".join(_player(benchmark.audio_path(clip, fetch=False)) for clip in item.audio),
        escape(item.question),
        "<br>".join(map(escape, item.choices)),
        "<br>".join(map(escape, item.answers)),
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _player(path: Path) -> str:
    """The audio is embedded, because a browser cannot open the files of a notebook's server."""
    try:
        whole, locations = file_recipe(path)
        rate_hz, channels, frames = whole.shape
        start = excerpt(whole, 0, min(frames, _PREVIEW_S * rate_hz))
        preview = converted(start, mp3_rate_hz(_PREVIEW_RATE_HZ), 2 if channels == 2 else 1)
        content = mp3_bytes(preview.shape, preview.blocks(locations), _PREVIEW_COMPRESSION)
    except UnreadableAudio as error:
        return escape(f"{path.name}: {error.reason}")
    player = f'<audio controls src="data:audio/mpeg;base64,{b64encode(content).decode()}"></audio>'
    if start.shape.frames < frames:
        return f"{player}<br>The first {_PREVIEW_S} s of {whole.shape.duration_s:.0f} s"
    return player
