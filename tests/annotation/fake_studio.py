"""An in-memory stand-in for Label Studio, for tests of the process that need many rounds.

It offers tasks by the real server's rules. The simulation also runs once on the real server.
"""

import copy
import itertools
from datetime import UTC, datetime, timedelta

from earmark.annotation.label_studio.client import Project, ServerTask

MAINTAINER = "maintainer@earmark.invalid"


class FakeStudio:
    url = "http://fake.invalid"
    home = next_work_link = None

    def __init__(self, audio_root):
        self.audio_root = audio_root
        self.now = datetime.now(UTC)
        self.stored = {}
        self._accounts, self._projects, self._overlaps = {1: MAINTAINER}, [], {}
        self._ids = itertools.count(2)

    def team(self, size):
        """Sign up this many more people."""
        people = []
        for _ in range(size):
            id_ = len(self._accounts) + 1
            self._accounts[id_] = f"{chr(95 + id_)}@earmark.invalid"
            people.append(FakeAnnotator(self, id_))
        return people

    def touch(self, task):
        self.now += timedelta(seconds=2)
        task["updated_at"] = self.now
        return self.now.isoformat()

    def accounts(self):
        return dict(self._accounts)

    def own_account(self):
        return MAINTAINER

    def link(self, project):
        return f"{self.url}/projects/{project.id}/data"

    def projects(self):
        return list(self._projects)

    def create_project(self, title, description, maximum_annotations, **_):
        self._projects.append(project := Project(next(self._ids), title, description))
        self._overlaps[project] = maximum_annotations
        return project

    def tasks(self, project):
        return [
            ServerTask(
                id_,
                project,
                task["data"],
                copy.deepcopy(task["annotations"]),
                self._overlaps[project],
                is_offered=True,
                updated_at=task["updated_at"],
            )
            for id_, task in self.stored.items()
            if task["project"] == project
        ]

    def last_change(self, project):
        return [(task.id, task.updated_at) for task in self.tasks(project)]

    def add_tasks(self, project, tasks):
        for task in tasks:
            self.stored[id_ := next(self._ids)] = task | {"project": project, "annotations": []}
            self.touch(self.stored[id_])
            for annotation in task["annotations"]:
                self.annotate(id_, annotation)

    def delete_tasks(self, project, tasks):
        unchanged = [t for t in tasks if self.stored[t.id]["updated_at"] == t.updated_at]
        for task in unchanged:
            del self.stored[task.id]
        return len(unchanged) == len(tasks)

    def annotate(self, task_id, annotation):
        time = self.touch(task := self.stored[task_id])
        stamps = {"id": next(self._ids), "created_at": time, "updated_at": time}
        task["annotations"].append({"was_cancelled": False, **stamps, **annotation})
        return stamps["id"]

    def add_annotation(self, task, annotation):
        self.annotate(task.id, annotation)

    def find(self, annotation_id):
        """The task and the annotation."""
        pairs = ((task, each) for task in self.stored.values() for each in task["annotations"])
        return next(pair for pair in pairs if pair[1]["id"] == annotation_id)

    def delete_annotation(self, annotation):
        task, stored = self.find(annotation["id"])
        task["annotations"].remove(stored)
        self.touch(task)

    def protect_ids(self):
        pass

    def recount(self, project):
        pass

    def share_folder(self, project, folder):
        return True

    def serves(self, path):
        return True


class FakeAnnotator:
    """It has the methods of the real tests' `Annotator`."""

    def __init__(self, studio, id_):
        self._studio, self._id = studio, id_
        self.email = studio.accounts()[id_]

    def next_task(self, queue):
        (project,) = (p for p in self._studio.projects() if self._studio.link(p) == queue.link)
        for task in self._studio.tasks(project):
            if task.is_open and all(a["completed_by"] != self._id for a in task.annotations):
                return self._studio.stored[task.id] | {"id": task.id}
        return None

    def annotate(self, task_id, result, **fields):
        return self._studio.annotate(
            task_id, {"completed_by": self._id, "result": result, **fields}
        )

    def update(self, annotation_id, result, **fields):
        task, annotation = self._studio.find(annotation_id)
        annotation |= {"result": result, "updated_at": self._studio.touch(task), **fields}
