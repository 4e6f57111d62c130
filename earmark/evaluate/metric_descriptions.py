"""What each metric is called on a page, and what it means."""

from earmark.core.suite import MetricDescription, Suite

SCORER_MEANINGS = {
    "strict": "Earmark's own scorer. It reads a reply as a careful person would, and counts a "
    "missing or unreadable reply as wrong.",
    "official": "The benchmark's published scorer, with its faults. Use it to compare with "
    "the paper.",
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
