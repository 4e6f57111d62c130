"""The log of what people decided. It lies apart from the items, so that it outlives a rebuild."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field

from earmark.benchmark.decisions.placeholders import text_digest, value_digest
from earmark.benchmark.item import ItemOf, Tag
from earmark.benchmark.rubrics.rubric import Rubric
from earmark.core.digests import digest_of
from earmark.core.records import Record
from earmark.core.storage.jsonl import Log

ItemT = TypeVar("ItemT", bound=ItemOf[Any])

REVIEW_FOLDER = "review"
ID_LENGTH = 10

_TAG = "tag:"


class Edit(Record):
    """The fields that a correction changes. None leaves a field as it is."""

    question: str | None = None
    choices: tuple[str, ...] | None = None
    answer: str | None = None
    thinking: str | None = None
    cue: tuple[str, ...] | None = None
    rubrics: tuple[Rubric, ...] | None = None
    #: The start and end of each part of a temporal item, within its uncut clip.
    parts_s: tuple[tuple[float, float], ...] | None = None
    split: str | None = None
    #: Only the tags that change. A value of None removes the tag.
    tags: dict[str, Tag | None] | None = None

    @property
    def texts(self) -> dict[str, Any]:
        """The fields of the item that are replaced as a whole."""
        skipped = ("parts_s", "tags")
        return {name: value for name, value in self if value is not None and name not in skipped}

    @property
    def values(self) -> dict[str, Any]:
        """The new value of each field and tag, by the names that `field_digest` takes."""
        return self.texts | {_TAG + name: value for name, value in (self.tags or {}).items()}

    @property
    def field_names(self) -> list[str]:
        """What it changes, as a person would name it."""
        return [*self.texts, *(self.tags or ()), *(["cuts"] if self.parts_s else [])]

    def overlaps(self, other: "Edit") -> bool:
        return not _touched(self).isdisjoint(_touched(other))


class Subject(Record):
    """The item that a decision was about, in digests. `subjects.py` finds the item by them."""

    #: What is heard.
    samples: str | None = None
    #: The recordings or file names behind that, unless an item with other samples had them too.
    source: str | None = None
    question: str | None = None
    #: The options and the answer.
    answers: str | None = None
    #: For each other item with the same samples: its id, and then each wording that it has had.
    neighbours: tuple[tuple[str, ...], ...] = ()


class Withdrawal(Record):
    """A recording that no item may use."""

    #: It is for people to read, and no release holds it.
    name: str | None = None
    #: The digests of the files that are known to hold it.
    files: tuple[str, ...]
    #: Its rate, channels and frames, and the digest of its samples. They identify a copy.
    shape: tuple[int, int, int] | None = None
    samples: str | None = None


class Correction(Record):
    """A line of `review/corrections.jsonl`: a decision, or the undoing of one."""

    format_version: Literal[1, 2, 3] = 3
    id: str
    #: The id and the digest of the item, when the line was written.
    item: str = ""
    base_digest: str = ""
    #: An edit without a subject has lapsed for good.
    subject: Subject | None = None

    edit: Edit = Edit()
    #: The digest of the value that the edit replaces, for each of its fields.
    old_values: dict[str, str] = Field(default_factory=dict)
    drop: Literal[True] | None = None
    rejected: Literal[True] | None = None
    withdraws: Withdrawal | None = None
    #: The id of the correction that this line takes back.
    undoes: str | None = None

    #: The ids that this decision had for earlier versions of the item, oldest first.
    replaces: tuple[str, ...] | None = None
    #: For a decision from review, the verdict that made it.
    verdict: str | None = None
    #: The model that made it, if no person did. Its fields are then marked as drafted.
    model: str | None = None
    author: str | None = None
    created_at: str | None = None
    reason: str | None = None

    @property
    def ids(self) -> tuple[str, ...]:
        return (*(self.replaces or ()), self.id)

    @property
    def takes_out(self) -> bool:
        return bool(self.drop or self.rejected or self.withdraws)

    @property
    def public_reason(self) -> str:
        """Why, in words that a release may show. An annotator's own note is private."""
        if self.model:
            return f"reworded by {self.model}"
        if self.reason:
            return self.reason
        if self.takes_out:
            return (
                "dropped" if self.drop else "rejected in review" if self.rejected else "withdrawn"
            )
        return "corrected in review" if self.verdict else "corrected"

    @property
    def summary(self) -> str:
        kinds = {"drop": self.drop, "rejection": self.rejected, "withdrawal": self.withdraws}
        return ", ".join([*filter(kinds.get, kinds), *self.edit.field_names])


def corrections_log(benchmark_root: Path) -> Log[Correction]:
    return Log(benchmark_root / REVIEW_FOLDER / "corrections.jsonl", Correction)


def latest(log: Iterable[Correction]) -> list[Correction]:
    """The last line of each decision, in the order in which the decisions were first made."""
    lines: dict[str, Correction] = {}
    for line in (each for each in log if not each.undoes):
        # A merge in git may put an older line after a newer one.
        if len(line.ids) >= len(lines.get(line.ids[0], line).ids):
            lines[line.ids[0]] = line
    return list(lines.values())


def in_force(log: Iterable[Correction]) -> list[Correction]:
    log = list(log)
    undone = {line.undoes for line in log}
    return [each for each in latest(log) if undone.isdisjoint(each.ids)]


def undoing(correction: Correction, **signature: str | None) -> Correction:
    """The line that takes a correction back. Two people who undo it write the same id."""
    first_id = correction.ids[0]
    id_ = digest_of(["undo", first_id])[:ID_LENGTH]
    return Correction(id=id_, item=correction.item, undoes=first_id, **signature)


def field_digest(name: str, value: Any) -> str:
    """The order of options is left out, because a build may deal them again."""
    return value_digest(tuple(sorted(map(text_digest, value))) if name == "choices" else value)


def field_of(item: ItemOf[Any], name: str) -> Any:
    return item.tags.get(name.removeprefix(_TAG)) if name.startswith(_TAG) else getattr(item, name)


def old_values(item: ItemOf[Any], edit: Edit) -> dict[str, str]:
    return {name: field_digest(name, field_of(item, name)) for name in edit.values}


def with_values(item: ItemT, values: dict[str, Any]) -> ItemT:
    """The item with some of an edit's `values`."""
    tags = item.tags | {k.removeprefix(_TAG): v for k, v in values.items() if k.startswith(_TAG)}
    texts = {name: value for name, value in values.items() if not name.startswith(_TAG)}
    return item.replace(**texts, tags={k: v for k, v in tags.items() if v is not None})


def corrected(item: ItemT, correction: Correction, values: dict[str, Any]) -> ItemT:
    """The item with these values of the correction, and with the record of who set them."""
    drafted = item.drafted
    if correction.model:
        drafted = (drafted or {}) | dict.fromkeys(correction.edit.texts, correction.model)
    return with_values(item, values).replace(
        corrections=(*(item.corrections or ()), correction.id), drafted=drafted
    )


def _touched(edit: Edit) -> set[str]:
    """The options and the answer count as one field, because each depends on the other."""
    return {"answer" if name == "choices" else name for name in edit.field_names}
