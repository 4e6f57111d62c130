"""Asking each request several times: the mean, the spread and the majority vote."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean, stdev

from earmark.evaluate.reading.final_answer import final_answers
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.results import Result, Trial, sample_variant
from earmark.language.short_answers import comparable

MetricsOf = Callable[[Sequence[Result]], Iterable[Metric]]


def sampled_trials(trials: Iterable[Trial], samples: int) -> Iterator[Trial]:
    """The first sample is the trial itself, so a run can be given more samples later."""
    for trial in trials:
        yield trial
        for sample in range(1, samples):
            yield replace(
                trial,
                prompt=replace(trial.prompt, sample=sample),
                variant=sample_variant(trial.variant, sample),
                sample=sample,
            )


def by_sample(results: Iterable[Result]) -> list[list[Result]]:
    members = defaultdict(list)
    for result in results:
        members[result.trial.sample].append(result)
    return [members[sample] for sample in sorted(members)]


def sampled_metrics(results: Sequence[Result], metrics_of: MetricsOf) -> Iterator[Metric]:
    """Each metric as the mean of its values in the samples, with the interval of all requests."""
    if len(samples := by_sample(results)) < 2:
        yield from metrics_of(results) if results else ()
        return
    values = defaultdict(list)
    for metric in (metric for sample in samples for metric in metrics_of(sample)):
        values[metric.key].append(metric.value)
    for metric in metrics_of(results):
        each = values[metric.key] or [metric.value]
        spread = stdev(each) if len(each) > 1 else None
        yield metric.moved_to(fmean(each)).replace(samples=each, spread=spread)


def with_votes(results: Sequence[Result]) -> Sequence[Result]:
    """Mark, for each request, the earliest sample that gave the most common answer."""
    if not any(result.trial.sample for result in results):
        return results
    winners = set()
    for samples in _by_request(result for result in results if result.item.kind != "edit"):
        votes = list(map(_vote_of, samples))
        common = Counter(vote for vote in votes if vote is not None).most_common(1)
        winners.add(id(samples[votes.index(common[0][0]) if common else 0]))
    return [replace(each, wins_vote=True) if id(each) in winners else each for each in results]


def majority_metrics(results: Sequence[Result], metrics_of: MetricsOf) -> Iterator[Metric]:
    """The strict metrics of the one sample that the winners of the votes form."""
    winners = [replace(r, trial=replace(r.trial, sample=0)) for r in results if r.wins_vote]
    for metric in metrics_of(winners) if winners else ():
        if metric.scorer == "strict":
            yield metric.replace(scorer="majority")


def sample_notes(results: Sequence[Result]) -> Iterator[str]:
    if (count := len(by_sample(results))) < 2:
        return
    yield f"Each request was asked {count} times, and each score is the mean of these samples."
    replies = (
        [(r.reply.text, r.reply.audio_sha256) for r in samples if r.reply and r.has_reply]
        for samples in _by_request(results)
    )
    repeated = [each for each in replies if len(each) > 1]
    if repeated and all(len(set(each)) == 1 for each in repeated):
        yield (
            "All samples gave the same replies. The temperature is 0 unless you set one, as with "
            "--setting temperature=0.7."
        )


def _by_request(results: Iterable[Result]) -> Iterable[list[Result]]:
    members = defaultdict(list)
    for result in results:
        members[id(result.item), result.trial.first_variant].append(result)
    return members.values()


def _vote_of(result: Result) -> Hashable:
    """None for a reply that gives no answer, which has no vote."""
    if result.item.kind in ("open", "transcript") and result.reply and result.has_reply:
        return comparable(final_answers(result.reply.text)[0]) or None
    if result.item.kind == "set" and result.parsed:
        from earmark.language.set_answers import parse_set

        return frozenset(map(comparable, parse_set(result.parsed)))
    return result.parsed
