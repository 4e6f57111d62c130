"""The output of `earmark review status` for each benchmark that has been pushed to this server."""

# mypy: ignore-errors
import json
import subprocess
import threading
from functools import lru_cache
from pathlib import Path

from django.conf import settings

_REGISTER = Path(settings.BASE_DATA_DIR).with_name("benchmarks")
_TIMEOUT_S = 300
_ONE_AT_A_TIME = threading.Lock()


def reports() -> list[dict[str, str]]:
    """The most recently pushed benchmark comes first. Each push writes the files read here."""
    found = []
    for file in sorted(_REGISTER.glob("*.json"), key=lambda each: -each.stat().st_mtime):
        entry = json.loads(file.read_text(encoding="utf-8"))
        if (folder := Path(entry["folder"])).is_dir():
            found.append({"id": file.stem, "folder": str(folder)})
    return found


def report(id_: str) -> str:
    entry = (_REGISTER / f"{id_}.json").read_text(encoding="utf-8")
    folder = Path(json.loads(entry)["folder"])
    with _ONE_AT_A_TIME:
        return _output(entry, _times_of_change(folder))


def _times_of_change(folder: Path) -> tuple[tuple[str, int], ...]:
    files = (*folder.glob("*.*"), *folder.glob("review/*.*"))
    return tuple((f.name, f.stat().st_mtime_ns) for f in sorted(files) if f.name[0] != ".")


@lru_cache(maxsize=64)
def _output(entry: str, _changes: object) -> str:
    """The server cannot import Earmark, so it runs the command itself."""
    settings_ = json.loads(entry)
    command = [settings_["python"], "-m", "earmark", "review", "status", settings_["folder"]]
    try:
        finished = subprocess.run(
            command,
            env=settings_["environment"] | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"`earmark review status` could not be run: {error}"
    return finished.stdout + finished.stderr
