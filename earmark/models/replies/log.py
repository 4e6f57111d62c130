"""`reply-log.jsonl`: every reply that was got for one output folder. Lines are only ever added."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import Field, JsonValue

from earmark.core.errors import InputError
from earmark.core.records import CompactRecord, Record
from earmark.core.storage.jsonl import Log
from earmark.models.prompt import Reply

LOG_NAME = "reply-log.jsonl"
#: `FOLDER/set-aside/N` is how a user names the Nth run that was set aside in the folder's log.
SET_ASIDE = "set-aside"


class LoggedModel(Record):
    """A model that was asked. With its settings, --reuse finds replies from another address."""

    spec: str
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    #: The release that stored its replies, if that release made other keys than this one.
    release: str | None = None


class SetAsideRun(Record):
    """A run whose files were replaced. Its replies are in the lines before this one."""

    number: int
    content: dict[str, JsonValue]


class Entry(CompactRecord):
    """A line of the log. It holds a reply, a model, a run, or the start of a generation."""

    #: The digest of the model, the prompt, the audio and the number of the attempt.
    request: str | None = None
    #: The path of an edited clip is relative to the folder.
    reply: Reply | None = None
    #: A random name for the command that got the reply. The model may change between commands.
    session: str | None = None
    #: The key under which an earlier line has this reply. That line no longer counts.
    replaces: str | None = None
    model: LoggedModel | None = None
    set_aside: SetAsideRun | None = None
    #: --fresh writes this. The replies before it are kept, but no longer used.
    starts_generation: bool | None = None


@dataclass
class Generation:
    """What a log holds since its last --fresh."""

    folder: Path
    replies: dict[str, Entry] = field(default_factory=dict)
    models: list[LoggedModel] = field(default_factory=list)
    is_first: bool = True

    @classmethod
    def of(cls, folder: Path, entries: Iterable[Entry]) -> Self:
        generation = cls(folder)
        for entry in entries:
            generation.add(entry)
        return generation

    def add(self, entry: Entry) -> None:
        if entry.starts_generation:
            self.replies.clear()
            self.models.clear()
            self.is_first = False
        if entry.model and entry.model not in self.models:
            self.models.append(entry.model)
        if entry.request and entry.reply:
            self.replies.pop(entry.replaces or "", None)
            self.replies[entry.request] = entry

    def reply(self, request: str) -> Reply | None:
        """With the full path of any edited clip."""
        reply = entry.reply if (entry := self.replies.get(request)) else None
        if reply and reply.audio:
            return reply.replace(audio=str(self.folder.absolute() / reply.audio))
        return reply


def log_in(folder: Path) -> Log[Entry]:
    return Log(folder / LOG_NAME, Entry)


def names_a_set_aside_run(path: Path) -> bool:
    return path.parent.name == SET_ASIDE and path.name.isdecimal()


def until_set_aside(path: Path, entries: Sequence[Entry]) -> tuple[Generation, SetAsideRun]:
    """The run that `FOLDER/set-aside/N` names, and the replies that its folder had at that time."""
    folder = path.parent.parent
    runs = {e.set_aside.number: (at, e.set_aside) for at, e in enumerate(entries) if e.set_aside}
    if int(path.name) not in runs:
        known = f"Choose from: {', '.join(map(str, runs))}." if runs else "It has none."
        raise InputError(f"{folder} has no run that was set aside as number {path.name}. {known}")
    position, run = runs[int(path.name)]
    return Generation.of(folder, entries[:position]), run
