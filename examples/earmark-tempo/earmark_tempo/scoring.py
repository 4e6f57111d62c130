"""Accuracy, and a second metric that forgives a tempo that is off by a factor of two."""

from collections.abc import Iterator, Sequence

from earmark import plugin
from earmark_tempo.builder import TempoDetails


class TempoProtocol(plugin.Protocol):
    def metrics(self, results: Sequence[plugin.Result]) -> Iterator[plugin.Metric]:
        yield from super().metrics(results)
        yield from plugin.sliced_means("octave_accuracy", "strict", results, _within_an_octave, [])


def _within_an_octave(result: plugin.Result) -> float:
    """A reply that chose no option scores 0, and so stays in the denominator."""
    tempo_bpm = TempoDetails.of(result.item).tempo_bpm
    return float(result.parsed is not None and int(result.parsed) / tempo_bpm in (0.5, 1, 2))
