"""Simulated benchmarks, clean or with one cue that reveals nine answers in ten."""

import random

import numpy as np

from earmark.api.checking import check_benchmark
from tests.support.qa import benchmark, item, save

CHECKS = ("answer-position", "longest-option", "constant-answer", "text-shortcut", "audio-shortcut")
OPTION_CUES = (
    "position",
    "option length",
    "option text",
    "numeric rank",
    "option words",
    "overlap",
)
ITEM_CUES = ("question words", "length", "loudness", "leading silence", "format")
CUES = OPTION_CUES + ITEM_CUES

_WORDS = [a + b + c for a in "bdgkmp" for b in "aeiou" for c in ("n", "st", "ller", "ndering")]
_LABELS = ("Rain", "Wind", "Fire")


def simulated(root, count, seed, cue=None, tasks=1, group_size=1):
    """In a clean benchmark, half the tasks have classes, and a group shares its class and clip."""
    draw, items = random.Random(seed), []
    for task in range(tasks):
        has_classes = cue in ITEM_CUES if cue else (seed // 2 + task) % 2
        for number in range(count):
            planted = cue if number % 10 else None
            if number % group_size == 0:
                label = draw.randrange(len(_LABELS))
                clip = _clip(root, draw, planted, label)
            question, choices, answer = (
                _classification(draw, planted, label) if has_classes else _quiz(draw, planted)
            )
            fields = {"question": question, "choices": tuple(choices), "answer": answer}
            group = f"{task}-{number // group_size}"
            items.append(item(f"{task}-{number}", clip, task=f"t{task}", group=group, **fields))
    return items


def cues_found(root, items):
    report = check_benchmark(benchmark(root, items), only=CHECKS, jobs=1)
    assert not report.errors
    return {finding.details["cue"]: finding for finding in report.findings}


def _quiz(draw, cue):
    asked = draw.sample(_WORDS, 12)
    numbers = draw.sample(range(10, 100), 4)
    choices = [" ".join([str(n), *draw.sample(_WORDS, draw.randint(1, 3))]) for n in numbers]
    right = draw.randrange(4)
    if cue == "position":
        right = 1
    elif cue == "numeric rank":
        right = numbers.index(sorted(numbers)[1])
    elif cue == "option length":
        choices[right] += " " + "".join(draw.sample(_WORDS, 12))
    elif cue == "option text":
        choices[right] = "Yes"
    elif cue == "option words":
        choices[right] = f"{numbers[right]} probably {draw.choice(_WORDS)}"
    elif cue == "overlap":
        choices[right] = f"{numbers[right]} {asked[0]} {asked[1]}"
    return f"What is {' '.join(asked)}?", choices, choices[right]


def _classification(draw, cue, label):
    verb = ("heard", "playing", "recorded")[label if cue == "question words" else draw.randrange(3)]
    return f"What is {verb}?", draw.sample(_LABELS, 3), _LABELS[label]


def _clip(root, draw, cue, label):
    """Each property has one of three values, and the planted one follows the label."""
    steps = [label if cue == each else draw.randrange(3) for each in ITEM_CUES[1:]]
    path = root / f"{''.join(map(str, steps))}.wav"
    if not path.exists():
        length, loudness, silence, form = steps
        rate_hz, channels = ((8000, 1), (16000, 1), (8000, 2))[form]
        times_s = np.arange(round((2 + length / 2) * rate_hz)) / rate_hz
        wave = np.sin(2000 * times_s) * (times_s > 0.3 * silence) / 2 / 4**loudness
        save(path, np.tile(wave[:, np.newaxis], channels) / channels**0.5, rate_hz)
    return path.name
