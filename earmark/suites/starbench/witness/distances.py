"""Questions about the distance of a sound that is straight ahead.

The direct sound falls by 6 dB when the distance doubles, while a room's reverberation stays about
the same. So their ratio gives an estimate, which holds only for the room that it was fitted to.
The distance is certain only beside a clip of the same sound at 1 m, which QA has.
"""

import re
from collections.abc import Sequence
from itertools import product

from earmark.audio.samples import Block, to_amplitude, to_frames
from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.witness.ears import onset_frame
from earmark.suites.starbench.witness.hearing import SAME, concluded, level_db, options_saying

_METRES = re.compile(r"(\d+(?:\.\d+)?) ?m\b")
_NEAR_UP_TO_M, _FAR_FROM_M = 3, 8
# Fitted to the built-in sounds in the large default room.
_RATIO_AT_ONE_METRE_DB = 16
# At 10 m, the echo from the floor arrives 1.3 ms after the direct sound.
_DIRECT_S = 0.0011
# If a sound swells slowly, its echoes arrive before it is loud enough to be measured.
_ABRUPT_RISE_DB = 30
_TOLERANCES = (0.9, 1, 1.1)
_SAME_LEVEL_WITHIN_DB = 3
_TOO_GRADUAL = Hearing("the sound begins too gradually to be measured before its first echo")


def hear_distance(choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    """Of two sounds, the second is the same source at 1 m."""
    stated = {float(metres) for metres in _METRES.findall(" ".join(choices))}
    if len(sounds) > 2 or stated != {_NEAR_UP_TO_M, _FAR_FROM_M}:
        return None

    def verdict(distance_m: float) -> str:
        return ("near", "medium", "far")[(distance_m > _NEAR_UP_TO_M) + (distance_m >= _FAR_FROM_M)]

    if len(sounds) == 1:
        ratio_db, distance_m = direct_to_reverberant_db(sounds[0]), _estimated_m(sounds[0])
        evidence = f"the direct-to-reverberant ratio is {ratio_db:.1f} dB, as at {distance_m:.1f} m"
        return concluded(evidence, verdict(distance_m), choices, is_sure=False)
    if not _begins_abruptly(sounds[1]):
        return _TOO_GRADUAL
    distance_m = _times_farther(*sounds)
    allowed = {verdict(distance_m * each) for each in _TOLERANCES}
    evidence = f"the direct sound is as loud as at {distance_m:.1f} m"
    return _among(evidence, verdict(distance_m), allowed, choices)


def hear_farther(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    """Of three sounds, the last is the same source at 1 m."""
    if len(sounds) not in (2, 3):
        return None
    same_below_m = float(stated[1]) if (stated := _METRES.search(question)) else _NEAR_UP_TO_M

    def verdict(first_m: float, second_m: float) -> str:
        if abs(first_m - second_m) < same_below_m:
            return SAME
        return "1|first" if first_m > second_m else "2|second"

    if len(sounds) == 3 and _begins_abruptly(sounds[2]):
        first_m, second_m = (_times_farther(sound, sounds[2]) for sound in sounds[:2])
        allowed = {verdict(first_m * a, second_m * b) for a, b in product(_TOLERANCES, repeat=2)}
        evidence = f"the direct sound is as loud as at {first_m:.1f} m and then {second_m:.1f} m"
        return _among(evidence, verdict(first_m, second_m), allowed, choices)
    # The levels give the ratio of the distances exactly, and the reverberation their rough size.
    ratio = _times_farther(sounds[1], sounds[0])
    first_m = (_estimated_m(sounds[0]) * _estimated_m(sounds[1]) / ratio) ** 0.5
    is_clear = max(ratio, 1 / ratio) > to_amplitude(_SAME_LEVEL_WITHIN_DB)
    is_clear &= any(map(_begins_abruptly, sounds[:2]))
    allowed = {SAME, "2|second" if ratio > 1 else "1|first"} if is_clear else set()
    evidence = f"the source moves from about {first_m:.1f} m to {first_m * ratio:.1f} m"
    return _among(evidence, verdict(first_m, first_m * ratio), allowed, choices)


def direct_to_reverberant_db(sound: Sound) -> float:
    """A source straight ahead cancels in the difference of the ears, and the room does not."""
    left, right = sound.samples.T
    return level_db(_direct(sound, onset_frame(sound))) - level_db(left - right)


def _estimated_m(sound: Sound) -> float:
    return to_amplitude(_RATIO_AT_ONE_METRE_DB - direct_to_reverberant_db(sound))


def _times_farther(sound: Sound, other: Sound) -> float:
    """The direct sound begins at the same frame at any distance, and is clearest when near."""
    onset = min(onset_frame(sound), onset_frame(other))
    return to_amplitude(level_db(_direct(other, onset)) - level_db(_direct(sound, onset)))


def _direct(sound: Sound, onset: int) -> Block:
    return sound.part(onset, onset + to_frames(_DIRECT_S, sound.rate_hz)).samples


def _begins_abruptly(sound: Sound) -> bool:
    onset = onset_frame(sound)
    earlier = onset - 2 * to_frames(_DIRECT_S, sound.rate_hz)
    if earlier <= 0:
        return True
    rise_db = level_db(_direct(sound, onset)) - level_db(_direct(sound, earlier))
    return rise_db >= _ABRUPT_RISE_DB


def _among(evidence: str, likeliest: str, allowed: set[str], choices: Sequence[str]) -> Hearing:
    hearing = concluded(evidence, likeliest, choices, is_sure=False)
    possible = options_saying("|".join(sorted(allowed)), choices) if allowed else ()
    return Hearing(hearing.evidence, hearing.choice, possible if hearing.choice else ())
