"""Verdicts of releases up to 0.2, which named a mishap only in the words of their problem."""

from pathlib import Path

from earmark.annotation.verdicts.verdict import Mishap, Verdict
from earmark.core.storage.jsonl import Log, write_records

_MISHAPS: dict[str, Mishap] = {
    "it was overwritten by": "overwritten",
    "the task's text was changed on the server": "task changed",
}


def name_mishaps(path: Path, target: Path) -> None:
    """Nothing is written for a log without any."""
    stored = Log(path, Verdict).read()
    if (named := [_named(verdict) for verdict in stored]) != stored:
        write_records(target, named)


def _named(verdict: Verdict) -> Verdict:
    for beginning, mishap in _MISHAPS.items():
        if (verdict.problem or "").startswith(beginning):
            return verdict.replace(mishap=mishap)
    return verdict
