"""Questions about pure tones: when one sounds, and which of two is higher, louder or longer."""

import re
from collections.abc import Sequence

from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.witness.hearing import (
    SAME,
    concluded,
    level_db,
    stretches,
    strongest_line,
)

_PURE_SHARE = 0.8  # a tone of one or two steps of 16 bits is nearly square
_LONGEST_S = 60
_SILENT = r"no sound|no tone|absent|not present|silen(?:t|ce)|neither"
#: For the words in a question: the unit to measure, and the least difference that counts.
_ATTRIBUTES = {
    r"loud|volume": ("dBFS", 0.5),
    r"longer|duration": ("ms", 2.0),
    r"pitch|frequency": ("Hz", 0.5),
}


def hear_tones(question: str, choices: Sequence[str], sound: Sound) -> Hearing | None:
    if len(sound.samples) > _LONGEST_S * sound.rate_hz or len(spans := stretches(sound)) > 2:
        return None
    tones = [sound.part(*span) for span in spans]
    lines = [strongest_line(tone) for tone in tones]
    if any(share < _PURE_SHARE for _, share in lines):
        return None
    if re.search(r"\bhalf\b", " ".join([question, *choices]), re.IGNORECASE):
        return _which_half(spans, sound, choices)
    asked = [each for words, each in _ATTRIBUTES.items() if re.search(words, question, re.I)]
    is_reversed = re.search(r"\b(?:lower|quieter|softer|shorter|less)\b", question, re.IGNORECASE)
    if len(tones) != 2 or len(asked) != 1 or is_reversed:
        return None
    ((unit, tolerance),) = asked
    first, second = (
        {"Hz": hz, "dBFS": level_db(tone.samples), "ms": 1000 * len(tone.samples) / tone.rate_hz}[
            unit
        ]
        for tone, (hz, _) in zip(tones, lines, strict=True)
    )
    verdict = SAME if abs(first - second) < tolerance else "first" if first > second else "second"
    return concluded(f"the tones measure {first:.1f} and {second:.1f} {unit}", verdict, choices)


def _which_half(spans: list[tuple[int, int]], sound: Sound, choices: Sequence[str]) -> Hearing:
    if not spans:
        return concluded("the clip is silent", _SILENT, choices)
    start, end, middle = spans[0][0], spans[-1][1], len(sound.samples) / 2
    evidence = f"a tone sounds from {start / sound.rate_hz:.2f} to {end / sound.rate_hz:.2f} s"
    if start < middle < end:
        return Hearing(f"{evidence}, in both halves")
    return concluded(evidence, "first" if end <= middle else "second", choices)
