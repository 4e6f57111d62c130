"""Temporal items whose order is certain: an engine that approaches, passes and recedes."""

import math

from earmark.audio.edits import Excerpt, Gain
from earmark.audio.everyday_sounds import EverydaySound
from earmark.audio.motion import Moving
from earmark.audio.samples import to_frames
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.suites.starbench.builder.perception.binaural_setup import RATE_HZ
from earmark.suites.starbench.builder.temporal.items import ordering_item

_CAPTION = "A vehicle with a steady engine comes closer, goes past, and moves off."


def passing_item(number: int, context: PlanContext) -> PlannedItem:
    draw = context.random("pass", number)
    speed_m_s, closest_m = draw.randrange(10, 26), draw.randrange(6, 16)
    # All three lengths are drawn in the same way, so that a length does not reveal the order.
    lengths_s = [draw.randrange(25, 41) / 10 for _ in range(3)]
    gaps_s = [draw.randrange(3, 9) / 10 for _ in range(2)]
    starts_s = [sum(lengths_s[:index]) + sum(gaps_s[:index]) for index in range(3)]
    closest_at_s = starts_s[1] + lengths_s[1] * draw.uniform(0.35, 0.55)
    # A second is added at the end, because sound takes time to arrive.
    total_s = starts_s[2] + lengths_s[2] + 1
    engine = EverydaySound(
        name="engine",
        seed=draw.getrandbits(32),
        rate_hz=RATE_HZ,
        frames=to_frames(total_s, RATE_HZ),
    )
    moving = Moving(
        of=engine,
        start_m=(closest_m, round(speed_m_s * closest_at_s, 3), 0),
        end_m=(closest_m, round(speed_m_s * (closest_at_s - total_s), 3), 0),
    )
    heard = Gain(of=moving, gain_db=round(20 * math.log10(closest_m) - 3, 2))
    return ordering_item(
        "temporal_pass",
        "OSM",
        number,
        Excerpt(of=heard, start_frame=0, frames=to_frames(total_s - 1, RATE_HZ)),
        [
            (start_s, start_s + length_s)
            for start_s, length_s in zip(starts_s, lengths_s, strict=True)
        ],
        caption=_CAPTION,
        tags={"origin": "simulated"},
    )
