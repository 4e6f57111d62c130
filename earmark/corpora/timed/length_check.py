"""Checking labels against the length of their recording."""

from collections.abc import Sequence

from earmark.audio.samples import Shape
from earmark.corpora.corpus import Mark

#: People and programs round their times, so a label may end a little after the recording.
_END_SLACK_S = 0.1
_HIGHEST_FRAME_RATE_HZ = 100


def overrun(marks: Sequence[Mark], shape: Shape) -> tuple[Mark, str] | None:
    """The first label that lies beyond the recording's end, and its likeliest cause."""
    late = [mark for mark in marks if (mark.end_s or 0) > shape.duration_s + _END_SLACK_S]
    if not late:
        return None
    first = min(late, key=lambda mark: (mark.listed_in, mark.line))
    found = (
        f"the label '{first.label:.40}' ends at {first.end_s:.10g} s, but the recording lasts "
        f"{shape.duration_s:.2f} s"
    )
    if unit := _unit_of([mark for mark in marks if mark.listed_in == first.listed_in], shape):
        return first, f"{found}. The times look like {unit}; convert them to seconds"
    return first, f"{found}; correct the time, or check that the labels are for this recording"


def _unit_of(marks: Sequence[Mark], shape: Shape) -> str | None:
    times = [time for mark in marks for time in mark.times_s]
    ratio = max(times) / (shape.duration_s + _END_SLACK_S)
    late = sum(time > shape.duration_s + _END_SLACK_S for time in times)
    if 2 * late < len(times) or ratio < 2:  # One wrong number is a slip, not a unit.
        return None
    if ratio > 1000:
        return "sample frames" if ratio <= shape.rate_hz else None
    if ratio > _HIGHEST_FRAME_RATE_HZ:
        return "milliseconds"
    return "frames or milliseconds" if all(float(time).is_integer() for time in times) else None
