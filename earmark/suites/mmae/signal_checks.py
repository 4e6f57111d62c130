"""Answering a procedural item's rubrics by comparing an edited clip with the item's stems.

Only samples and the checks are used, never a recipe. So running `check_edit` on an item's own
target is an independent test that its rubrics are true.
"""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import median
from typing import NamedTuple

from earmark.audio.decode import read_samples
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics import SignalCheck
from earmark.core.errors import InputError
from earmark.suites.mmae.details import ProceduralDetails
from earmark.suites.mmae.unmixing import ABSENT_DB, Fit, TimedSamples, Unmixing

#: A stem below this level counts as gone.
GONE_DB = -18.0

#: If the stems leave more than this unexplained, the excerpt is not the scene and all checks fail.
_UNRECOGNISABLE_DB = -7
#: If the stems leave more than this unexplained in any half second, the clip is not clean.
_UNCLEAN_DB = -9
_MOST_VOLUME_CHANGE_DB = 15


class Measurement(NamedTuple):
    passes: bool
    evidence: str


def check_edit(benchmark: Benchmark, item: Item, edited: Path) -> dict[str, Measurement]:
    """Measure each rubric that has a check, by rubric id. Raises UnreadableAudio or InputError."""
    checks = {id_: each.check for id_, each in judged_rubrics(item).items() if each.check}
    if not checks:
        return {}
    starts_s = ProceduralDetails.of(item).stem_starts_s
    references = item.references or {}
    named = {name for c in checks.values() for name in (*c.stems, *c.instead_of, *c.beside)}
    if not starts_s or not named <= starts_s.keys() <= references.keys():
        raise InputError(f"{item.id} is missing stems that its signal checks name. Build it again.")
    stems = {
        name: TimedSamples(*read_samples(benchmark.audio_path(references[name])), start_s)
        for name, start_s in starts_s.items()
    }
    unmixing = Unmixing(TimedSamples(*read_samples(edited)), stems)
    return {id_: _measure(check, unmixing, stems) for id_, check in checks.items()}


def _measure(
    check: SignalCheck, unmixing: Unmixing, stems: Mapping[str, TimedSamples]
) -> Measurement:
    if not check.stems:
        foreign_db = unmixing.whole.worst_foreign_db
        evidence = f"what is no part of the scene reaches {foreign_db:.0f} dB"
        return Measurement(foreign_db <= _UNCLEAN_DB, f"{evidence} (allowed: {_UNCLEAN_DB})")
    concerned = [stems[name] for name in (*check.stems, *check.instead_of)]
    start_s = min(stem.start_s for stem in concerned)
    end_s = max(stem.start_s + len(stem.samples) / stem.rate_hz for stem in concerned)
    fit, where = unmixing.within(start_s, end_s), f"from {start_s:.1f} to {end_s:.1f} s"
    if fit.foreign_db > _UNRECOGNISABLE_DB:
        return Measurement(False, f"{where}, the clip is not recognisable as the scene")
    volume_db = _volume_db(unmixing.whole, check.beside)
    level_db = _summed_db(fit, check.stems) - volume_db
    lowest_db = -math.inf if check.lowest_db is None else check.lowest_db
    highest_db = math.inf if check.highest_db is None else check.highest_db
    bounds = {"at least": check.lowest_db, "at most": check.highest_db}
    wanted = ", ".join(f"{words} {db:+g}" for words, db in bounds.items() if db is not None)
    evidence = f"{where}, it is at {round(level_db):+} dB (wanted: {wanted})"
    if (
        check.instead_of
        and (old_db := _summed_db(fit, check.instead_of) - volume_db) > level_db - 6
    ):
        return Measurement(False, f"{evidence}, and its old form at {old_db:+.0f} dB")
    return Measurement(lowest_db <= level_db <= highest_db, evidence)


def _summed_db(fit: Fit, names: Iterable[str]) -> float:
    return 10 * math.log10(sum(10 ** (fit.levels_db.get(n, ABSENT_DB) / 10) for n in names))


def _volume_db(fit: Fit, untouched: Iterable[str]) -> float:
    """How much the whole clip was turned up, judged by the untouched stems that are still there."""
    levels_db = (fit.levels_db[name] for name in untouched)
    return median([each for each in levels_db if abs(each) <= _MOST_VOLUME_CHANGE_DB] or [0])
