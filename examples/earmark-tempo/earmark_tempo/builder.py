"""The task `clicks`, which needs no corpus."""

from collections.abc import Iterator

from pydantic import PositiveFloat, PositiveInt

from earmark import plugin
from earmark_tempo.click_track import RATE_HZ, ClickTrack

QUESTION = "What is the tempo of the clicks, in beats per minute?"


class TempoDetails(plugin.Details):
    tempo_bpm: int


class Clicks(plugin.Task):
    tempi_bpm: tuple[PositiveInt, ...] = (60, 90, 120, 180)
    takes: PositiveInt = 3
    duration_s: PositiveFloat = 6

    def plan(self, context: plugin.PlanContext) -> Iterator[plugin.PlannedItem]:
        dealer, options = plugin.OptionDealer(), [str(tempo) for tempo in self.tempi_bpm]
        for tempo_bpm, answer in zip(self.tempi_bpm, options, strict=True):
            for take in range(self.takes):
                id_ = plugin.item_id(context.task, f"{tempo_bpm} bpm, take {take}")
                draw = context.random(id_)
                track = ClickTrack(
                    frames=round(self.duration_s * RATE_HZ),
                    first_frame=draw.randrange(RATE_HZ // 4),
                    period_frames=round(60 / tempo_bpm * RATE_HZ),
                    pitch_hz=draw.randrange(600, 2400),
                )
                wrong = [option for option in options if option != answer]
                yield plugin.PlannedItem(
                    id=id_,
                    task=context.task,
                    question=QUESTION,
                    choices=dealer.deal(answer, wrong, len(options), draw),
                    answer=answer,
                    audio=[plugin.ClipPlan(recipe=track)],
                    group=id_,
                    details=TempoDetails(tempo_bpm=tempo_bpm),
                )


_MANIFEST = """\
name: tempo
builder: tempo
tasks:
  clicks: {tempi_bpm: [60, 90, 120, 180], takes: 3, duration_s: 6}
"""

BUILDER = plugin.Builder(tasks={"clicks": Clicks}, template=_MANIFEST)
DEMO = plugin.Demo(_MANIFEST, models=("signal", "half-time"))
