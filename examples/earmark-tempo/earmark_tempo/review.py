"""How the items are checked, by people and by `earmark qa`."""

from collections.abc import Iterator

from earmark import plugin
from earmark_tempo.builder import TempoDetails

STAGES = (plugin.Stage(name="tapping", queue="answer"),)


class TooFewBeats(plugin.Check):
    """Clips that are too short to hold four beats."""

    def faults(self, item: plugin.Item) -> Iterator[str]:
        beats = sum(self.subject.durations_s(item)) * TempoDetails.of(item).tempo_bpm / 60
        if 0 < beats < 4:
            yield f"The clip holds only {beats:.1f} beats. Raise duration_s."
