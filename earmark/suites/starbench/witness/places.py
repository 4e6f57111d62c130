"""Questions about the position of one sound, or about two positions of it."""

import re
from collections.abc import Sequence

from earmark.audio.geometry import Position
from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.witness.distances import hear_distance, hear_farther
from earmark.suites.starbench.witness.ears import Arrival, first_arrival
from earmark.suites.starbench.witness.hearing import SAME, concluded, options_saying
from earmark.suites.starbench.witness.heights import hear_height

_SAME_BELOW_DEG = 45
_UNSURE_WITHIN_DEG = 5


def hear_places(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    def asks(pattern: str) -> bool:
        return bool(re.search(pattern, question, re.IGNORECASE))

    if len(sounds) == 1 and asks(r"quadrant|clockwise") and options_saying("left", choices):
        return _quadrant(first_arrival(sounds[0]), choices)
    if asks(r"elevation|how high|height|above the floor"):
        return hear_height(question, choices, sounds)
    if asks(r"farther|further away"):
        return hear_farther(question, choices, sounds)
    if asks(r"how far|distance"):
        return hear_distance(choices, sounds)
    if len(sounds) == 2 and asks(r"direction|azimuth") and asks(rf"\b{_SAME_BELOW_DEG}\b"):
        return _same_direction(first_arrival(sounds[0]), first_arrival(sounds[1]), choices)
    return None


def _quadrant(arrival: Arrival, choices: Sequence[str]) -> Hearing:
    """The side is measured. Front against back is a guess unless the head is KEMAR's."""
    on_side = options_saying("right" if arrival.side > 0 else "left", choices)
    if not (arrival.side and on_side):
        return Hearing(str(arrival))
    is_behind = {90 < azimuth < 270 for azimuth in arrival.azimuths_deg} == {True}
    likely = options_saying("back|behind|rear" if is_behind else "front", on_side) or on_side
    return Hearing(str(arrival), likely[0], on_side)


def _same_direction(first: Arrival, second: Arrival, choices: Sequence[str]) -> Hearing:
    evidence = f"first {first}; then {second}"
    angles_deg = [
        Position(one).angle_to(Position(other))
        for one in first.azimuths_deg
        for other in second.azimuths_deg
    ]
    if angles_deg and max(angles_deg) < _SAME_BELOW_DEG - _UNSURE_WITHIN_DEG:
        return concluded(evidence, SAME, choices)
    if angles_deg and min(angles_deg) > _SAME_BELOW_DEG + _UNSURE_WITHIN_DEG:
        return concluded(evidence, "different", choices)
    if first.side * second.side < 0:
        return concluded(evidence, "different", choices, is_sure=False)
    return Hearing(f"{evidence}; that leaves the angle between them open")
