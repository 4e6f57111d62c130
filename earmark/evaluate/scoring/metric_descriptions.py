"""What each metric is called on a page, and what it means."""

from earmark.benchmark.suite import MetricDescription, Suite

SCORER_MEANINGS = {
    "strict": "Earmark's own scorer. It reads a reply as a careful person would, and counts a "
    "missing or unreadable reply as wrong.",
    "official": "The benchmark's published scorer, with its faults. Use it to compare with "
    "the paper.",
    "reader": "The strict score, after a model has read the replies in which the strict scorer "
    "found no choice. That model sees neither the answer nor the audio.",
    "majority": "The strict score of the answer that most samples of a request gave. A reply "
    "without an answer has no vote, and in a tie the earlier sample wins.",
}

SPREAD_MEANING = "The standard deviation of a score between its samples."

#: The outcomes whose names do not explain themselves.
OUTCOME_MEANINGS = {
    "unparsed": "Earmark's reader found no single answer in the reply, so the strict score counts "
    "it as wrong. The reply may still mean the right answer. Its card says why it was not read.",
    "cut_short": "The model reached its limit of tokens before it had finished.",
    "failed": "The request got no reply. A score counts it as wrong. Controls, curves and "
    "thresholds leave its item out.",
    "missing": "The predictions have no reply to the request. It counts like a failed one.",
}

_SHARED = {
    "accuracy": MetricDescription(
        "Accuracy",
        "The share of questions for which the model chose the right option.",
        is_main=True,
    ),
    "word_accuracy": MetricDescription(
        "Word accuracy",
        "One minus the word error rate of a transcript, averaged over the items.",
        is_main=True,
    ),
    "wer": MetricDescription(
        "Word error rate",
        "The word errors of all transcripts, divided by all their words. Lower is better.",
        lower_is_better=True,
    ),
    "within_tolerance": MetricDescription(
        "Within tolerance",
        "The share of numbers that differ from the answer by no more than its tolerance.",
        is_main=True,
        is_item_score=True,
    ),
    "iou": MetricDescription(
        "Span overlap",
        "The time that a reply's span shares with the answer, divided by the time that the two "
        "cover together, averaged over the items.",
        is_main=True,
        is_item_score=True,
    ),
    "set_f1": MetricDescription(
        "Set F1",
        "How far the entries of a reply and of the answer overlap, averaged over the items.",
        is_main=True,
        is_item_score=True,
    ),
    "exact_match": MetricDescription(
        "Exact match",
        "The share of open questions whose reply equals an accepted answer, apart from letter "
        "case, punctuation, articles and the way numbers are written.",
        is_main=True,
        is_item_score=True,
    ),
    "token_f1": MetricDescription(
        "Token F1",
        "How far the words of a reply and of the nearest accepted answer overlap, averaged over "
        "the open questions.",
    ),
    "judged": MetricDescription(
        "Judged",
        "The share of open questions whose reply means the same as an accepted answer, as a "
        "judge model decided.",
    ),
    "acr": MetricDescription(
        "All-correct rate",
        "The share of items that the model answered correctly in every order that it was given.",
    ),
}


def describe_metric(name: str, suite: Suite) -> MetricDescription:
    """A metric that nobody describes gets a title from its name, and no meaning."""
    if described := suite.metrics.get(name) or _SHARED.get(name):
        return described
    return MetricDescription(name.replace("_", " ").capitalize(), "")
