"""Scoring inside another tool, which sends the exported requests itself."""

from collections.abc import Mapping

from earmark.benchmark.withholding import has_answer
from earmark.core.errors import InputError
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.asking.request_ids import request_id
from earmark.evaluate.scoring.metrics import Scores
from earmark.evaluate.scoring.population import Population
from earmark.evaluate.scoring.results import Result
from earmark.models.prompt import Reply


class Grader:
    """Reads and scores replies to exported requests in memory. It asks no judge."""

    def __init__(self, protocol: Protocol, playback: Playback) -> None:
        self._protocol = protocol
        self._trials = {
            request_id(trial): trial
            for item in filter(has_answer, protocol.benchmark)
            for trial in protocol.trials(item, playback)
        }

    def grade(self, request: str, reply: str | None) -> Result:
        """The result has the `score`, the `outcome` and, in `parsed`, the answer that was read."""
        if request not in self._trials:
            raise InputError(
                f"{self._protocol.benchmark.name} has no request '{request}' with an answer. "
                "Export the requests again, and give the grader the same options."
            )
        return self._protocol.grade(
            self._trials[request], None if reply is None else Reply(text=reply)
        )

    def scores(self, replies: Mapping[str, str | None]) -> Scores:
        """The benchmark's metrics over these requests, given by their ids."""
        results = [self.grade(request, reply) for request, reply in replies.items()]
        return Scores.of(
            self._protocol.metrics(Population(results).scored) if results else (), results
        )
