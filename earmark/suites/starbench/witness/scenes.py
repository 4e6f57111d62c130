"""Questions about a scene: where a sound is, which is further to one side, and how one moves.

The witness cannot recognise sounds. It is sure only if the sounds play one after another and the
question refers to them by number. For any other scene, it measures the whole clip and guesses.
"""

import re
from collections.abc import Sequence
from statistics import fmean

from earmark.audio.geometry import Position
from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.witness.ears import balance_db, first_arrival, side_of
from earmark.suites.starbench.witness.hearing import SAME, concluded, options_saying, stretches

_ORDINALS = ("first", "second", "third")
_TURN = re.compile(rf"\b({'|'.join(_ORDINALS)}) sound\b", re.IGNORECASE)
_COUNTS = {"two": 2, "three": 3}
_SIDES = ("left", "ahead|front|cent(?:re|er)|middle", "right")
_STILL = r"stays|remains|unchanged|stationary|still"


def hear_scene(question: str, choices: Sequence[str], sound: Sound) -> Hearing | None:
    turns = _turns_asked_about(question, sound)
    if options_saying("left to right|right to left", choices):
        return _motion(turns[0] if turns else sound, choices, is_sure=len(turns) == 1)
    if len(turns) == 2 and (side := re.search(r"further to the (left|right)", question)):
        return _relation(turns, _TURN.findall(question), side[1], choices)
    if not (options_saying("left", choices) and options_saying("right", choices)):
        return None
    if len(turns) == 1:
        arrival = first_arrival(turns[0])
        return concluded(str(arrival), _SIDES[arrival.side + 1], choices)
    balance = balance_db(sound.samples)
    evidence = f"over the whole clip the right ear is at {balance:+.1f} dB against the left"
    return concluded(evidence, _SIDES[side_of(balance) + 1], choices, is_sure=False)


def _turns_asked_about(question: str, sound: Sound) -> list[Sound]:
    stated = re.search(r"(two|three) sounds play one after another", question, re.IGNORECASE)
    spans = stretches(sound) if stated else []
    if not stated or len(spans) != _COUNTS[stated[1].casefold()]:
        return []
    indices = [_ORDINALS.index(name.casefold()) for name in _TURN.findall(question)]
    margin = sound.rate_hz // 100  # of the pause before, in which the first wave begins
    return [sound.part(spans[i][0] - margin, spans[i][1]) for i in indices if i < len(spans)]


def _motion(sound: Sound, choices: Sequence[str], is_sure: bool) -> Hearing:
    fifth = max(1, len(sound.samples) // 5)
    start_db, end_db = balance_db(sound.samples[:fifth]), balance_db(sound.samples[-fifth:])
    evidence = f"the right ear goes from {start_db:+.1f} to {end_db:+.1f} dB against the left"
    if side_of(start_db) == side_of(end_db):
        return concluded(evidence, _STILL, choices, is_sure)
    is_crossing = side_of(start_db) == -side_of(end_db)
    way = "left to right" if end_db > start_db else "right to left"
    return concluded(evidence, way, choices, is_sure and is_crossing)


def _relation(
    turns: Sequence[Sound], ordinals: Sequence[str], side: str, choices: Sequence[str]
) -> Hearing:
    first, second = arrivals = [first_arrival(turn) for turn in turns]
    evidence = f"for the {ordinals[0]} sound {first}; for the {ordinals[1]} {second}"
    if first.azimuths_deg and second.azimuths_deg:
        one, other = (fmean(Position(a).lateral_deg for a in e.azimuths_deg) for e in arrivals)
        lead, is_sure = round((one - other) / 10), True
    else:  # within a side, the balance depends on the sound as much as on its direction
        lead, is_sure = first.side - second.side, first.side != second.side
    winner = ordinals[(lead > 0) != (side == "right")]
    return concluded(evidence, f"{winner} sound" if lead else SAME, choices, is_sure)
