"""Questions about the position of one sound, or about two positions of it."""

import re
from collections.abc import Sequence

from earmark.audio.geometry import Position
from earmark.audio.samples import to_amplitude
from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.witness.ears import Arrival, first_arrival
from earmark.suites.starbench.witness.hearing import SAME, concluded, options_saying

_SAME_BELOW_DEG = 45
_UNSURE_WITHIN_DEG = 5
_SAME_LEVEL_WITHIN_DB = 3
# Levels give a ratio of distances, never metres. This one is 3 m for a source that was 5 m away.
_FARTHER_FROM_RATIO = 1.6


def hear_places(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    def asks(pattern: str) -> bool:
        return bool(re.search(pattern, question, re.IGNORECASE))

    if len(sounds) == 1 and asks(r"quadrant|clockwise") and options_saying("left", choices):
        return _quadrant(first_arrival(sounds[0]), choices)
    if asks(r"elevation|how high|height|above the floor"):
        return Hearing("on the midline both ears hear alike, so height cannot be measured")
    if len(sounds) == 1 and asks(r"how far|distance"):
        return Hearing("distance cannot be measured without knowing how loud the source is")
    if len(sounds) == 2 and asks(r"farther|further away"):
        return _farther(first_arrival(sounds[0]), first_arrival(sounds[1]), choices)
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


def _farther(first: Arrival, second: Arrival, choices: Sequence[str]) -> Hearing:
    """The louder sound cannot be the farther one. Whether they count as the same is a guess."""
    drop_db = first.level_db - second.level_db
    evidence = f"the direct sound changes by {-drop_db:+.1f} dB"
    farther = options_saying("2|second" if drop_db > 0 else "1|first", choices)
    same = options_saying(SAME, choices)
    if len(farther) != 1 or len(same) != 1:
        return Hearing(f"{evidence}, which does not match exactly one option")
    likely = farther if to_amplitude(abs(drop_db)) > _FARTHER_FROM_RATIO else same
    is_clear = abs(drop_db) > _SAME_LEVEL_WITHIN_DB
    return Hearing(evidence, likely[0], (*farther, *same) if is_clear else ())
