"""Estimating the requests of a run without sending them."""

from collections import Counter
from collections.abc import Sequence

from earmark.audio.errors import UnreadableAudio
from earmark.core.records import Record
from earmark.evaluate.scoring.results import Trial
from earmark.models.model import RequestError
from earmark.models.runner import Runner


class RunEstimate(Record):
    requests: int
    #: Requests that were already answered, or are the same as another request of this run.
    reused: int
    to_send: int
    #: The audio in the requests to send, before any adaptation.
    audio_hours: float
    #: Of the requests to send, those whose audio would be changed to fit.
    adapted: int
    #: Requests that would fail before they are sent, counted by reason.
    refused: dict[str, int]
    #: How many stored requests would first be asked again, to check the model.
    to_check: int = 0
    #: How to get stored replies that the run would not use.
    hints: tuple[str, ...] = ()


def estimate_run(trials: Sequence[Trial], runner: Runner) -> RunEstimate:
    known, refused = set[str](), Counter[str]()
    to_send = adapted = 0
    audio_s = 0.0
    for prompt in (trial.prompt for trial in trials):
        if (cache_key := runner.request_key(prompt)) in known or runner.cached(prompt):
            continue
        try:
            heard = prompt.audio if runner.model.HEARS_AUDIO else ()
            duration_s = sum(part.shape.duration_s for part in heard)
            adapted += bool(runner.model.adaptations(prompt))
        except (RequestError, UnreadableAudio) as error:
            refused[str(error)] += 1
            continue
        known.add(cache_key)
        to_send += 1
        audio_s += duration_s
    return RunEstimate(
        requests=len(trials),
        reused=len(trials) - to_send - refused.total(),
        to_send=to_send,
        audio_hours=audio_s / 3600,
        adapted=adapted,
        refused=dict(refused.most_common()),
    )
