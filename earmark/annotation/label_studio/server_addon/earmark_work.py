"""Which tasks are a person's own, and which of them comes next."""

# mypy: ignore-errors
from collections.abc import Iterator

from django.db.models import Q, QuerySet
from django.utils.timezone import now
from earmark_store import Store
from organizations.models import Organization
from projects.models import Project
from tasks.models import Annotation, Task, TaskLock
from users.models import User

_MARK = "earmark:"
#: Earmark hides a task from a person by skipping it in their name. A page would send a time.
_HIDING_SKIP = Q(was_cancelled=True, lead_time=None)


def is_maintainer(user: User) -> bool:
    return Organization.objects.order_by("id").values_list("created_by").first() == (user.id,)


def queues() -> QuerySet[Project]:
    return Project.objects.filter(description__contains=_MARK)


class Work:
    def __init__(self, user: User) -> None:
        self.user = user
        self.store = Store(user.id)
        self._tasks = Task.objects.filter(project__description__contains=_MARK).order_by("id")

    def annotations(self) -> QuerySet[Annotation]:
        """What the person has submitted, unless somebody else has overwritten it."""
        own = Q(completed_by=self.user) & (Q(updated_by=self.user) | Q(updated_by=None))
        return Annotation.objects.filter(own).exclude(_HIDING_SKIP).order_by("id")

    def handed_out(self) -> QuerySet[Task]:
        """The tasks that the person has been given, whether or not they are finished."""
        opened = self.store.opened()
        # The number of a task that was deleted by hand may pass to another one.
        found = self._tasks.filter(id__in=opened)
        ids = [task.id for task in found if task.data.get("ticket") == opened[task.id]]
        return self._tasks.filter(Q(id__in=ids) | Q(id__in=self.annotations().values("task")))

    def offered(self) -> QuerySet[Task]:
        """The tasks that the person could take now."""
        met = Annotation.objects.filter(completed_by=self.user).values("task")
        tasks = self._tasks.filter(is_labeled=False).exclude(id__in=met)
        locks = TaskLock.objects.filter(expire_at__gt=now()).exclude(user=self.user)
        held = tasks.filter(id__in=locks.values("task"))
        return tasks.exclude(id__in=[task.id for task in held if task.has_lock(self.user)])

    def came_back(self) -> list[Task]:
        marked = self.offered().filter(meta__has_key="back_to")
        return [task for task in marked if self.user.email.lower() in task.meta["back_to"]]

    def continuations(self) -> Iterator[tuple[dict, Task | None]]:
        """Each draft, newest first, with the task in which it can be finished, if there is one."""
        submitted = self._tasks.filter(id__in=self.annotations().values("task"))
        for draft in self.store.drafts():
            # A draft with a version changes something that was submitted.
            updated = draft.get("version") and submitted.filter(data__ticket=draft["ticket"]).last()
            yield draft, updated or self.successor(draft["ticket"])

    def successor(self, ticket: str) -> Task | None:
        """The task on offer that has this ticket, or that replaces the one which had it."""
        offered = self.offered()
        same = offered.filter(data__ticket=ticket).last()
        return same or offered.filter(meta__replaces__icontains=f'"{ticket}"').last()

    def urgent(self) -> list[Task]:
        """The tasks that go before all others, in order."""
        begun = [task for draft, task in self.continuations() if task and not draft.get("version")]
        return [*self.came_back(), *begun]

    def take(self, task: Task) -> None:
        task.set_lock(self.user)
        self.store.add_opened(task)
