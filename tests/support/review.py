"""Items to review, and scripted verdicts on them."""

import soundfile
import yaml

import earmark
from earmark.annotation.queues.markup import ANCHOR
from earmark.api.reviewing import pull_review, push_review, review_status
from earmark.benchmark.item import Clip, Item, Turn
from earmark.benchmark.rubrics.rubric import RubricQuestion, ScoringPoint
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header
from tests.support.corpora import write_noise

DONE = "Right as it now stands"
AWKWARD = "It costs $5, or $question if a<b & <think>下雨</think>"


def question(id_="q1", **fields):
    defaults = {
        "task": "clips",
        "group": id_,
        "question": "What rings?",
        "choices": ("A phone", "A bell", "A glass"),
        "answer": "A bell",
        "audio": (Clip(path=f"audio/{id_}.wav"),),
    }
    return Item(id=id_, **defaults | fields)


def reasoned_question(id_="r1"):
    points = (
        ScoringPoint(name="Hears it", scoring_point="Notes the long ring.", note="One point."),
        ScoringPoint(name="Concludes", scoring_point="Rules out the phone."),
    )
    return question(id_, thinking="It rings long.\nSo a bell.", cue=("long ring",), rubrics=points)


def editing_request(id_="e1"):
    rubrics = (
        RubricQuestion(
            category="Instruction Following",
            question="Is rain heard in <audio output[0.5s:]>?",
            right_choice="Yes",
            wrong_choices=("No", "None of the above"),
        ),
        RubricQuestion(
            category="Consistency",
            question="Is the voice of <audio input1> pleasant?",
            right_choice="Yes",
            wrong_choices=("No", "None of the above"),
        ),
    )
    turns = (
        Turn(instruction="Put the rain of input 2 behind the voice.", audio=(0, 1)),
        Turn(instruction="Make the rain faint."),
    )
    audio = tuple(Clip(path=f"audio/{id_}-{number}.wav") for number in (1, 2))
    return Item(
        id=id_,
        task="collected",
        group=id_,
        question=turns[0].instruction,
        audio=audio,
        turns=turns,
        rubrics=rubrics,
    )


def write_benchmark(path, items, builder=None, review=None):
    """A benchmark folder. Clips that are not there yet become two seconds of fading stereo."""
    for clip in (clip for item in items for clip in item.clips):
        if not (file := path / clip.path).exists():
            samples = write_noise(file, 2, channels=2) / 2**13
            soundfile.write(file, samples * [[0.9998**n, 0.2] for n in range(len(samples))], 16000)
    manifest = {"builder": builder, "review": review} if builder else None
    BenchmarkFolder(path).write(Header(name="trial", manifest=manifest), items)
    return path


def result(**controls):
    """What the page submits: a list is ticked, and a string is typed. `decision` is ticked."""
    parts = []
    for name, given in controls.items():
        is_typed = isinstance(given, str) and name != "decision"
        values = [given] if isinstance(given, str) else given
        kind, key = ("textarea", "text") if is_typed else ("choices", "choices")
        parts.append({"from_name": name, "to_name": ANCHOR, "type": kind, "value": {key: values}})
    return parts


def correction(**changes):
    """The correcting page of `question()`, as it is submitted."""
    boxes = {"question": "What rings?", "answer": "A bell", "wrong": "A phone\nA glass"}
    return result(**{"decision": DONE} | boxes | changes)


def collected_row(**changes):
    """MMAR's form, filled in."""
    typed = {"url": "https://videos.invalid/1", "timestamp": "0:05,0:21", "question": "Who?"}
    typed |= {"rationale": "Low.", "answer": "A man", "choices": "A boy"}
    ticked = {"modality": ["speech"], "sub-category": ["Speaker Analysis"]}
    return result(decision="Row complete", **typed | ticked | changes)


def set_policy(bench, **policy):
    (bench / "review.yaml").write_text(yaml.safe_dump(policy))


def offered_to(people, bench):
    """Those who have a task after a push. On the real server, the first of them then holds it."""
    queues = push_review(bench).queues
    return [person for person in people if any(map(person.next_task, queues))]


def take(person, bench, page):
    """Push, and submit the page for the person's next task. Returns the task."""
    task = next(filter(None, map(person.next_task, push_review(bench).queues)))
    return task | {"annotation": person.annotate(task["id"], page)}


def only_queue(bench, **selection):
    (queue,) = push_review(bench, **selection).queues
    return queue


def pulled(bench):
    """The state and the content of the benchmark's first item, after a pull."""
    assert [verdict.problem for verdict in pull_review(bench).new if verdict.problem] == []
    item = earmark.open_benchmark(bench).items[0]
    return review_status(bench).states[item.id], item


def tick(page, name):
    page.locator(f'input[name="{name}"]').first.check()
