"""A second, naive way to answer the suite's questions: the labels on a grid of 10 ms.

It reads an item as a test taker does, from its question and options, and shares no code with the
suite. It knows the English wording and the default gap.
"""

import json
import re
from itertools import groupby

import numpy as np

GAP_STEPS = 100
ORDINALS = ("the person who speaks first", "the second", "the third", "the fourth")
SPEAKER = r"the person who speaks first|the \w+ person to speak|the person speaking at \d+ s"


def runs_in(steps):
    runs, position = [], 0
    for is_heard, run in groupby(steps):
        length = len(list(run))
        runs += [(position, position + length)] * bool(is_heard)
        position += length
    return runs


def numbers_in(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


class Grid:
    def __init__(self, labels, item):
        start, end = (round(100 * item.details[key]) for key in ("start_s", "end_s"))
        self.item, self.heard, self.crossing = item, {}, set()
        for begins_s, ends_s, name in labels:
            low, high = round(100 * begins_s), round(100 * ends_s)
            if low < end and high > start:
                steps = self.heard.setdefault(name, np.zeros(end - start, bool))
                steps[max(low - start, 0) : high - start] = True
                self.crossing |= {name} if low < start or high > end else set()
        self.by_onset = sorted(self.heard, key=lambda name: self.heard[name].argmax())

    def events(self, name):
        steps = self.heard[name].copy()
        for low, high in runs_in(~steps):
            steps[low:high] = low > 0 and high < len(steps) and high - low < GAP_STEPS
        return runs_in(steps)

    def resolve(self, text):
        """The label that a name in a question or an option means."""
        if moment := re.match(r"the person speaking at (\d+)", text):
            (name,) = [name for name, steps in self.heard.items() if steps[100 * int(moment[1])]]
            return name
        places = [place for place, ordinal in enumerate(ORDINALS) if text.startswith(ordinal)]
        return self.by_onset[places[0]] if places else text

    @property
    def asked(self):
        found = re.search(rf'"([^"]+)"|({SPEAKER})', self.item.question)
        return self.resolve(found[1] or found[2])

    def is_right(self, text):
        return getattr(self, self.item.task.removeprefix("open-"))(text)

    def presence(self, text):
        steps = self.heard.get(self.asked, np.zeros(1, bool))
        if part := re.search(r"etween (\d+) s and (\d+) s", self.item.question):
            steps = steps[100 * int(part[1]) : 100 * int(part[2])]
        return text == ("Yes" if steps.any() else "No")

    def when(self, text):
        events, question = self.events(self.asked), self.item.question
        assert len(events) == 1 or '"' not in question
        event = events[-1 if "last turn" in question else 0]
        return np.allclose(numbers_in(text), np.array(event) / 100, atol=0.051)

    def count(self, text):
        assert self.asked not in self.crossing
        return text == str(len(self.events(self.asked)))

    def duration(self, text):
        assert self.asked not in self.crossing
        total_s = sum(high - low for low, high in self.events(self.asked)) / 100
        return abs(numbers_in(text)[0] - total_s) <= (0.051 if total_s < 9.95 else 0.51)

    def speakers(self, text):
        return text == str(len(self.heard))

    def longest(self, text):
        winner = max(self.heard, key=lambda name: self.heard[name].sum())
        return self._named(text) == winner

    def order(self, text):
        names = [self._named(part) for part in re.split(r", (?:then )?", text)]
        is_by_last = '"' not in self.item.question
        times = [runs_in(self.heard[name])[-is_by_last][is_by_last] for name in names]
        return times == sorted(times)

    def next(self, text):
        events, moment = (
            self.events(self.asked),
            re.search(r"speaking at (\d+)", self.item.question),
        )
        low = max(a for a, _ in events if a <= 100 * int(moment[1])) if moment else events[0][0]
        others = (name for name in self.heard if name != self.asked)
        start, name = min((a, n) for n in others for a, _ in runs_in(self.heard[n]) if a > low)
        if text.startswith("somebody"):
            return self.heard[name][:start].any() != ("not" in text)
        return self._named(text) == name

    def overlap(self, text):
        own = self.heard[self.asked]
        others = {n for n, steps in self.heard.items() if n != self.asked and (steps & own).any()}
        if text in ("Yes", "No"):
            return (text == "Yes") == bool(others)
        return set(json.loads(text)) == others if text.startswith("[") else text in others

    def _named(self, text):
        return self.by_onset[int(text) - 1] if text.isdigit() else self.resolve(text)
