"""Seeded teams that reject, leave, mistype, update and change the policy, until nothing is left."""

import os
import random
import re

import pytest

import earmark
from earmark.annotation.queues.markup import BROKEN, LEAVE
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.api.reviewing import push_review, review_status
from tests.support.review import (
    DONE,
    editing_request,
    question,
    result,
    set_policy,
    write_benchmark,
)

pytestmark = pytest.mark.slow

#: Set EARMARK_TEST_SEEDS to try more.
_SEEDS = range(int(os.environ.get("EARMARK_TEST_SEEDS", "1")))
_MOST_ROUNDS = 200
_ITEMS = {
    "audiomarathon": [question("q1"), question("q2"), question("q3", choices=(), answer="HELLO")],
    "mmar": [question(f"q{n}") for n in range(3)],
    "mmae": [editing_request(f"e{n}") for n in range(3)],
    "starbench": [
        question("q1", task="temporal", drafted={"question": "a program"}),
        question("q2", task="spatial"),
        question("q3", task="perception"),
    ],
}


class Simulation:
    def __init__(self, bench, people, tasks_of, seed, changes_policy):
        self.bench, self.people, self.tasks_of = bench, people, tasks_of
        self.random = random.Random(seed)
        self.policy_changes = 3 * changes_policy
        #: By the annotation's id: who gave it, on which task, and the note of its last version.
        self.given = {}
        self.pages = 0

    def run(self):
        """Work until nobody is offered anything, and return the status."""
        for _ in range(_MOST_ROUNDS):
            queues = push_review(self.bench).queues
            tasks = self.tasks_of(self.bench)
            assert_blind(tasks)
            self.assert_nothing_lost()
            steps = {task.id: step for task, step in tasks}
            offers = [(p, task) for p in self.people for q in queues if (task := p.next_task(q))]
            if not offers:
                return review_status(self.bench)
            self.random.shuffle(offers)
            for person, task in {task["id"]: (person, task) for person, task in offers}.values():
                page, note = self.page(steps[task["id"]].queue, task["data"])
                self.given[person.annotate(task["id"], page)] = (person, task, note)
            self.change_minds(steps)
        raise AssertionError("the review does not end")

    def change_minds(self, steps):
        present = [id_ for id_, (_, task, _) in self.given.items() if task["id"] in steps]
        if self.random.random() < 0.25:
            person, task, _ = self.given[id_ := self.random.choice(present)]
            page, note = self.page(steps[task["id"]].queue, task["data"])
            person.update(id_, page)
            self.given[id_] = (person, task, note)
        if self.policy_changes and self.random.random() < 0.3:
            self.policy_changes -= 1
            policies = [{}, {"independent": False}, *({"team": n} for n in (1, 2, 3, 6))]
            set_policy(self.bench, **self.random.choice(policies))

    def page(self, queue, data):
        self.pages += 1
        note = f"page {self.pages}."
        weights = {
            "answer": {"B": 12, "A": 4},
            "verify": {"Approve": 10, "Reject": 6},
            "adjudicate": {"Keep": 6, "Send back": 8, "Drop": 2},
        }.get(queue, {DONE: 16, "Beyond repair": 0.5}) | {LEAVE: 3, BROKEN: 0.5}
        (decision,) = self.random.choices(list(weights), list(weights.values()))
        boxes = {name: data[name] for name in ("question", "answer", "wrong") if name in data}
        for position, rubric in enumerate(data.get("old", ())):
            boxes |= {f"old_{box}_{position}": rubric[box] for box in ("text", "right", "wrong")}
        wording, options = ("old_text_0", "old_wrong_0") if "old" in data else ("question", "wrong")
        if decision == DONE and self.random.random() < 0.6:
            boxes[wording] += f" ({self.pages})"
        if decision == DONE and self.random.random() < 0.2:
            boxes[options] = "Twice\nTwice"
        return result(decision=decision, note=note, reasons=["Other"], **boxes), note

    def assert_nothing_lost(self):
        verdicts = ReviewFolder(self.bench).verdicts.read()
        logged = " ".join(f"{verdict.note} {verdict.raw}" for verdict in verdicts)
        assert [note for _, _, note in self.given.values() if note not in logged] == []


def assert_blind(tasks):
    blind = {step.item for task, step in tasks if step.queue == "answer" and task.is_open}
    assert [step for _, step in tasks if step.queue != "answer" and step.item in blind] == []


def finish(simulation):
    """Follow the messages, as a maintainer would. Returns how many were needed."""
    policy = {}
    for advice in range(6):
        status = simulation.run()
        if status.is_met:
            return advice
        assert sum(len(each.items) for each in status.waiting) == status.counts["pending"]
        assert all(each.obstacle for each in status.waiting), status.waiting
        name, value = re.search(r"`(\w+): (\w+)`", status.waiting[0].obstacle).groups()
        policy = status.policy.model_dump(include={"team", "independent"}) | {name: value}
        simulation.policy_changes = 0
        set_policy(simulation.bench, **policy)
    raise AssertionError(f"the advice does not help: {policy}")


@pytest.mark.parametrize("size", [1, 2, 3, 6])
@pytest.mark.parametrize("suite", _ITEMS)
@pytest.mark.parametrize("seed", _SEEDS)
def test_any_team_ends_with_the_policy_met_or_a_remedy(tmp_path, fake, tasks_of, suite, size, seed):
    bench = write_benchmark(tmp_path / "bench", _ITEMS[suite], suite)
    seed = f"{suite} {size} {seed}"
    finish(Simulation(bench, fake.team(size), tasks_of, seed, changes_policy=True))
    assert {each.state for each in earmark.list_corrections(bench)} <= {"applied", "undone"}


@pytest.mark.parametrize("size", [1, 2, 3, 6])
@pytest.mark.parametrize("suite", _ITEMS)
@pytest.mark.parametrize("seed", _SEEDS)
def test_a_team_that_states_its_size_never_gets_stuck(tmp_path, fake, tasks_of, suite, size, seed):
    bench = write_benchmark(tmp_path / "bench", _ITEMS[suite], suite, {"team": size})
    seed = f"{suite} {size} {seed}"
    assert finish(Simulation(bench, fake.team(size), tasks_of, seed, changes_policy=False)) == 0


def test_the_simulation_on_the_real_server(tmp_path, annotators, tasks_of):
    bench = write_benchmark(tmp_path / "bench", _ITEMS["starbench"], "starbench")
    finish(Simulation(bench, annotators, tasks_of, seed=1, changes_policy=True))
    assert review_status(bench).verdicts >= len(_ITEMS["starbench"])
