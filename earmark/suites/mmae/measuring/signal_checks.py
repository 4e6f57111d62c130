"""Answering a procedural item's rubrics by comparing an edited clip with the item's stems.

Only samples and the checks are used, never a recipe. So running `check_edit` on an item's own
target is an independent test that its rubrics are true.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from earmark.audio.decode import read_samples
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.rubric import SignalCheck
from earmark.core.errors import InputError
from earmark.suites.mmae.details import ProceduralDetails, SplicedDetails, is_spoken
from earmark.suites.mmae.measuring.band_fitting import BandFitting
from earmark.suites.mmae.measuring.measurement import Measurement
from earmark.suites.mmae.measuring.speech_checks import check_speech
from earmark.suites.mmae.measuring.splice_checks import check_splices
from earmark.suites.mmae.measuring.unmixing import ABSENT_DB, Fit, TimedSamples, Unmixing

#: A stem below this level counts as gone.
GONE_DB = -18.0

_MOST_VOLUME_CHANGE_DB = 15
#: A sound's new form must be this much louder than its old one.
_NEW_ABOVE_OLD_DB = 6
#: If the stems leave less than this unexplained, the clip has their fine detail.
_SAME_DETAIL_DB = -15
_MOST_SEMITONES_OFF = 0.5
_MOST_SPEED_ERROR = 0.04
#: A clip that correlates this well with the untouched sounds still has them.
_LEAST_LIKENESS = 0.15


class _Limits(NamedTuple):
    """How much of a clip the stems may leave unexplained."""

    #: Above this, an excerpt is not the scene, and every check of it fails.
    unrecognisable_db: float
    #: Above this in any half second, the clip is not clean.
    unclean_db: float


_LIMITS = {Unmixing: _Limits(-7, -9), BandFitting: _Limits(-10, -19)}


def check_edit(
    benchmark: Benchmark, item: Item, edited: Path, transcript: str | None = None
) -> dict[str, Measurement]:
    """Measure each rubric that has a check, by rubric id. Raises UnreadableAudio or InputError.

    Rubrics about spoken words need the clip's `transcript`, and are left out without it.
    """
    checks = {id_: each.check for id_, each in judged_rubrics(item).items() if each.check}
    if not checks:
        return {}
    if is_spoken(item):
        return check_speech(benchmark, item, checks, edited, transcript)
    if SplicedDetails.of(item).splices:
        return check_splices(benchmark, item, checks, edited)
    starts_s = ProceduralDetails.of(item).stem_starts_s
    references = item.references or {}
    named = {name for c in checks.values() for name in (*c.stems, *c.instead_of, *c.beside)}
    if not starts_s or not named <= starts_s.keys() <= references.keys():
        raise InputError(f"{item.id} is missing stems that its signal checks name. Build it again.")
    stems = {
        name: TimedSamples(*read_samples(benchmark.audio_path(references[name])), start_s)
        for name, start_s in starts_s.items()
    }
    clip = TimedSamples(*read_samples(edited))
    unmixing = Unmixing(clip, stems)
    if item.tags.get("waveform") == "open":
        _refuse_another_recording(checks.values(), unmixing)
    if (
        item.tags.get("waveform") in ("free", "open")
        and unmixing.whole.worst_foreign_db > _SAME_DETAIL_DB
    ):
        fitting = BandFitting(clip, stems)
        # In bands alone, any noise resembles applause. So the whole clip must resemble the scene.
        if fitting.whole.foreign_db <= _LIMITS[BandFitting].unrecognisable_db:
            return _measure_pitch_and_speed(checks, fitting, stems)
    return {id_: _measure(check, unmixing, stems) for id_, check in checks.items()}


def _refuse_another_recording(checks: Iterable[SignalCheck], unmixing: Unmixing) -> None:
    """An instruction that only describes a new sound allows any recording of it."""
    untouched = {name for check in checks for name in check.beside}
    has_foreign_sound = unmixing.whole.worst_foreign_db > _LIMITS[Unmixing].unclean_db
    if has_foreign_sound and unmixing.likeness(untouched) >= _LEAST_LIKENESS:
        raise InputError(
            "the output has a sound that is not the target's recording, and only a model can tell "
            "whether it is the right kind; judge with a model, or use --option waveform=fixed,free"
        )


def _measure_pitch_and_speed(
    checks: Mapping[str, SignalCheck], fitting: BandFitting, stems: Mapping[str, TimedSamples]
) -> dict[str, Measurement]:
    """Measure the levels, and for each changed sound also its pitch and speed."""
    results = {id_: _measure(check, fitting, stems) for id_, check in checks.items()}
    changes = {id_: check for id_, check in checks.items() if check.stems and check.instead_of}
    retimed = [
        check.stems[0]
        for check in changes.values()
        if stems[check.stems[0]].duration_s != stems[check.instead_of[0]].duration_s
    ]
    speed = fitting.speed_against(retimed) if retimed else 1
    for id_, check in changes.items():
        window_s = _window_s(check.stems, stems)
        semitones = fitting.semitones_above(check.stems[0], check.instead_of, *window_s)
        is_right = abs(semitones) <= _MOST_SEMITONES_OFF and abs(speed - 1) <= _MOST_SPEED_ERROR
        evidence = (
            f"{results[id_].evidence}; its pitch is {semitones:+g} semitones from the right one"
        )
        if retimed:
            evidence += f", and its speed is {speed:.2f} times the right one"
        results[id_] = Measurement(results[id_].passes and is_right, evidence)
    return results


def _measure(
    check: SignalCheck, fitting: Unmixing | BandFitting, stems: Mapping[str, TimedSamples]
) -> Measurement:
    limits = _LIMITS[type(fitting)]
    if not check.stems:
        foreign_db = fitting.whole.worst_foreign_db
        evidence = f"what is no part of the scene reaches {foreign_db:.0f} dB"
        allowed_db = limits.unclean_db
        return Measurement(foreign_db <= allowed_db, f"{evidence} (allowed: {allowed_db})")
    start_s, end_s = _window_s((*check.stems, *check.instead_of), stems)
    fit, where = fitting.within(start_s, end_s), f"from {start_s:.1f} to {end_s:.1f} s"
    if fit.foreign_db > limits.unrecognisable_db:
        return Measurement(False, f"{where}, the clip is not recognisable as the scene")
    volume_db = _volume_db(fitting.whole, check.beside)
    level_db = _summed_db(fit, check.stems) - volume_db
    lowest_db = -math.inf if check.lowest_db is None else check.lowest_db
    highest_db = math.inf if check.highest_db is None else check.highest_db
    bounds = {"at least": check.lowest_db, "at most": check.highest_db}
    wanted = ", ".join(f"{words} {db:+g}" for words, db in bounds.items() if db is not None)
    evidence = f"{where}, it is at {round(level_db):+} dB (wanted: {wanted})"
    if check.instead_of:
        old_db = _summed_db(fit, check.instead_of) - volume_db
        if old_db > level_db - _NEW_ABOVE_OLD_DB:
            return Measurement(False, f"{evidence}, and its old form at {old_db:+.0f} dB")
    return Measurement(lowest_db <= level_db <= highest_db, evidence)


def _window_s(names: Sequence[str], stems: Mapping[str, TimedSamples]) -> tuple[float, float]:
    start_s = min(stems[name].start_s for name in names)
    return start_s, max(stems[name].start_s + stems[name].duration_s for name in names)


def _summed_db(fit: Fit, names: Iterable[str]) -> float:
    return 10 * math.log10(sum(10 ** (fit.levels_db.get(n, ABSENT_DB) / 10) for n in names))


def _volume_db(fit: Fit, untouched: Iterable[str]) -> float:
    """How much the whole clip was turned up, judged by the untouched stems that are still there."""
    levels_db = (fit.levels_db[name] for name in untouched)
    return median([each for each in levels_db if abs(each) <= _MOST_VOLUME_CHANGE_DB] or [0])
