"""The scorers' self-test."""

from collections.abc import Iterator

from earmark.benchmark.item import Item
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, load_protocol
from earmark.evaluate.scoring.results import Scorer, Trial
from earmark.models.prompt import Reply
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.wording import quoted, some_of


class ScorerSelfTest(Check):
    """A scorer that accepts a wrong option, or rejects the answer, given as the reply."""

    def findings(self) -> Iterator[Finding]:
        subject = self.subject
        protocol = load_protocol(subject.benchmark)
        playback = Playback(subject.benchmark, subject.cache, subject.workers, listens=False)
        tested: dict[object, dict[Scorer, str]] = {}
        for item in subject.items:
            # The checks named `key` and `options` report these items.
            if item.choices.count(item.answer or "") != 1:
                continue
            if (case := (item.task, item.choices, item.answer)) not in tested:
                tested[case] = _test(item, protocol, playback)
            if fault := tested[case].get("strict"):
                message = f"The strict scorer {fault}. Make the options more distinct."
                yield self.finding(message, [item], severity="error")
            elif fault := tested[case].get("official"):
                message = f"The official scorer {fault}. Reword an option, or report `strict`."
                yield self.finding(message, [item])


def _test(item: Item, protocol: Protocol, playback: Playback) -> dict[Scorer, str]:
    """What each scorer does wrong, if anything."""
    accepted: dict[Scorer, dict[str, None]] = {"strict": {}, "official": {}}
    rejecting: set[Scorer] = set()
    for trial in protocol.trials(item.model_copy(update={"audio": ()}), playback):
        for choice, text, is_asked_for in _replies(trial):
            result = protocol.grade(trial, Reply(text=text))
            for scorer, score in zip(accepted, (result.score, result.official_score), strict=True):
                if score and choice != trial.answer:
                    accepted[scorer][quoted(choice)] = None
                elif score == 0 and choice == trial.answer and is_asked_for:
                    rejecting.add(scorer)
    answer = quoted(item.answer or "")
    faults: dict[Scorer, str] = dict.fromkeys(rejecting, f"rejects the answer {answer}")
    for scorer, wrong in accepted.items():
        if wrong:
            faults[scorer] = f"accepts the wrong option {some_of(wrong)} for the answer {answer}"
    return faults


def _replies(trial: Trial) -> Iterator[tuple[str, str, bool]]:
    """Each option, a reply that chooses it, and whether the prompt asks for that form."""
    labels = trial.prompt.labels
    for position, choice in enumerate(trial.prompt.choices):
        if labels:
            yield choice, labels[position], True
        if choice.strip():
            yield choice, choice, not labels
