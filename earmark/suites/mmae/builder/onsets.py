"""When the sounds of a scene start.

A sound may start at any tenth of a second, and may overlap others. Two rules let a listener be sure
which sound an instruction means: onsets are far enough apart to hear their order, and sounds with
the same label do not overlap.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

from earmark.suites.mmae.builder.scenes import Element, Scene

#: The longest event, as a share of the scene. Three of them fit one after another.
LONGEST_EVENT_SHARE = 0.25
#: A beep may replace any event, so each event leaves room for one before the scene ends.
BEEP_S = 0.5

_STEPS_PER_S = 10
#: The background is heard alone first.
_EARLIEST_S = 0.3
_LEAST_ONSET_GAP_S = 0.65
_LEAST_PAUSE_S = 0.15


def with_onsets(
    events: Sequence[Element], duration_s: float, generator: random.Random
) -> list[Element]:
    """Give each event a start. One starts in the first half, so any sound can take its place."""
    while True:
        placed: list[Element] = []
        for event in events:
            if starts_s := _apart_from_its_like(event, placed, duration_s):
                placed.append(replace(event, start_s=generator.choice(starts_s)))
        if len(placed) == len(events) and min(e.start_s for e in placed) <= duration_s / 2:
            return placed


def onset_for_addition(new: Element, scene: Scene, generator: random.Random) -> float:
    """A scene may be too full of one label to leave a gap. Then only the onsets are kept apart."""
    others = [
        element
        for element in (*scene.elements, *scene.removed_elements)
        if not element.is_background
    ]
    return generator.choice(
        _apart_from_its_like(new, others, scene.duration_s)
        or _distinct_onsets(new, others, scene.duration_s)
        or _distinct_onsets(new, [], scene.duration_s)
    )


def _distinct_onsets(new: Element, others: Sequence[Element], duration_s: float) -> list[float]:
    latest_s = duration_s - max(new.sound.shape.duration_s, BEEP_S)
    steps = range(round(_EARLIEST_S * _STEPS_PER_S), int(latest_s * _STEPS_PER_S))
    return [
        start_s
        for start_s in (step / _STEPS_PER_S for step in steps)
        if all(abs(start_s - other.start_s) > _LEAST_ONSET_GAP_S for other in others)
    ]


def _apart_from_its_like(new: Element, others: Sequence[Element], duration_s: float) -> list[float]:
    windows_s = [other.window_s for other in others if other.label == new.label]
    length_s = new.sound.shape.duration_s
    return [
        start_s
        for start_s in _distinct_onsets(new, others, duration_s)
        if all(
            start_s > end_s + _LEAST_PAUSE_S or start_s + length_s < first_s - _LEAST_PAUSE_S
            for first_s, end_s in windows_s
        )
    ]
