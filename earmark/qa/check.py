"""What a check is."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from earmark.benchmark.item import Item
from earmark.core.records import Settings
from earmark.qa.findings import Finding, Moment, Severity
from earmark.qa.subject import Subject


class Check:
    """The class behind an `earmark.checks` entry point.

    The first line of a subclass's docstring says what it looks for. A check that looks at one item
    at a time overrides `faults`. Any other check overrides `findings`.
    """

    SEVERITY: ClassVar[Severity] = "warning"
    #: Whether it has nothing to do when no clip can be read.
    NEEDS_AUDIO: ClassVar[bool] = False
    #: Whether it also gets the items that `earmark vary` made. These repeat their originals and are
    #: degraded on purpose, so most checks would only report that.
    SEES_VARIANTS: ClassVar[bool] = False
    #: What `qa.thresholds.<name>` may set.
    Options: ClassVar[type[Settings]] = Settings

    def __init__(self, name: str, subject: Subject, options: Settings) -> None:
        self.name = name
        self.subject = subject
        self.options: Any = options
        #: A note on what the check covered, such as the items that it could not judge.
        self.remark: str | None = None

    def obstacle(self) -> str | None:
        """The reason why the check cannot run, or None if it can."""
        return "no audio" if self.NEEDS_AUDIO and not self.subject.audio.is_present else None

    def faults(self, item: Item) -> Iterable[str]:
        """For each fault of the item, a message with the evidence and the remedy."""
        return ()

    def findings(self) -> Iterable[Finding]:
        for item in self.subject.items:
            for message in self.faults(item):
                yield self.finding(message, [item])

    def finding(
        self,
        message: str,
        items: Iterable[Item] = (),
        *,
        severity: Severity | None = None,
        task: str | None = None,
        moments: Sequence[Moment] = (),
        **details: Any,
    ) -> Finding:
        items = tuple(items)
        tasks = {item.task for item in items}
        return Finding(
            check=self.name,
            severity=severity or self.SEVERITY,
            items=tuple(dict.fromkeys(item.id for item in items)),
            message=message,
            task=task or (tasks.pop() if len(tasks) == 1 else None),
            details=details,
            moments=tuple(moments),
        )
