"""What the server remembers about a person. Unlike Label Studio's records, it outlives a task."""

# mypy: ignore-errors
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from tasks.models import Task

_TABLE = """CREATE TABLE IF NOT EXISTS records (
    account INTEGER, kind TEXT, key TEXT, time REAL, content TEXT, PRIMARY KEY (account, kind, key)
)"""
_PUT = """INSERT INTO records VALUES (?, ?, ?, ?, ?) ON CONFLICT (account, kind, key)
    DO UPDATE SET time = excluded.time, content = excluded.content WHERE excluded.time >= time"""
_ALL = "SELECT content FROM records WHERE account = ? AND kind = ? ORDER BY time DESC"


class Store:
    def __init__(self, account: int) -> None:
        self._account = account

    def opened(self) -> dict[int, str]:
        """The ticket of each task that was handed out and not submitted. A lock ends too soon."""
        return dict(filter(None, self._all("opened")))

    def add_opened(self, task: Task) -> None:
        self._put("opened", str(task.id), [task.id, task.data.get("ticket")])

    def submitted(self) -> dict[int, str]:
        """The queue's title for each annotation."""
        return dict(self._all("submitted"))

    def add_submitted(self, task_id: int, annotation_id: int, queue: str) -> None:
        self._put("submitted", str(annotation_id), [annotation_id, queue])
        self._put("opened", str(task_id), None)

    def drafts(self, *, with_ended: bool = False) -> list[dict]:
        """Newest first. An ended draft has no changes, and keeps an older copy from coming back."""
        return [draft for draft in self._all("draft") if with_ended or draft["changes"]]

    def save_draft(self, draft: dict) -> None:
        """A request that arrives late does not replace a newer draft."""
        self._put("draft", draft["ticket"], draft, draft["time"])

    def _put(self, kind: str, key: str, content: object, time: float = 0) -> None:
        self._run(_PUT, kind, key, time, json.dumps(content))

    def _all(self, kind: str) -> list:
        return [json.loads(content) for (content,) in self._run(_ALL, kind)]

    def _run(self, statement: str, *values: object) -> list[tuple]:
        path = Path(settings.BASE_DATA_DIR, "earmark.sqlite3")
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            database.execute(_TABLE)
            return database.execute(statement, (self._account, *values)).fetchall()
