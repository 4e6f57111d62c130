"""A benchmark folder in git. Each of its files either merges or is ignored."""

from pathlib import Path, PurePath

from earmark.benchmark.decisions.placeholders import map_texts
from earmark.benchmark.stored.header import Header
from earmark.core.records import Record
from earmark.core.storage.files import write_text

#: What a clone needs of `benchmark.json`. That file stays out of git, as it describes one machine.
DEFINITION = "definition.jsonl"

_IGNORED = (
    *("/audio/", "/benchmark.json", "/items.jsonl", "/*.html"),
    *("/reply-log.jsonl", "/intermediate-replies.jsonl"),
    *("/review/accounts.json", "/review/review.json", "/review/playable/"),
    *("/.earmark.lock", "/.earmark-source", "/.earmark-written.json", "/.incoming/", "/.staging/"),
)
_MERGED = ("/*.jsonl", "/review/*.jsonl", "/review/*.csv")
_RULES = {
    ".gitignore": ("# These belong to one machine, or Earmark writes them again.", *_IGNORED),
    ".gitattributes": (
        "# When two branches change these files, git keeps the lines of both.",
        *(f"{pattern} merge=union -text" for pattern in _MERGED),
    ),
}


class Definition(Record):
    """The line of `definition.jsonl`. Two lines show that git has merged two different builds."""

    header: Header
    #: The digest of `uncorrected.jsonl`, which makes the lines of different builds differ.
    items_sha256: str

    @classmethod
    def of(cls, header: Header, items_sha256: str) -> "Definition":
        shared = header.model_dump(mode="json", exclude={"tools", "left_out", "notes"})
        return cls(header=map_texts(shared, _without_folders), items_sha256=items_sha256)


def add_git_rules(root: Path) -> None:
    """Add the rules that the files lack. A person's own rules stay."""
    for name, (comment, *rules) in _RULES.items():
        path = root / name
        present = path.read_text("utf-8").splitlines() if path.exists() else [comment]
        if missing := [rule for rule in rules if rule not in present]:
            write_text(path, "\n".join([*present, *missing]))


def _without_folders(text: str) -> str:
    return PurePath(text).name if PurePath(text).is_absolute() else text
