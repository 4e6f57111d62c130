"""STAR-Bench (arXiv 2510.24693): a hearing test, temporal re-ordering and spatial reasoning."""

from earmark.benchmark.suite import MetricDescription, Suite

_OFFICIALLY = (
    "The official scorer asks every spatial item exactly three times, whatever its number of "
    "options, and rounds each task's score before it takes their mean."
)

SUITE = Suite(
    builder="earmark.suites.starbench.builder:BUILDER",
    protocol="earmark.suites.starbench.scoring.protocol:StarBenchProtocol",
    layout="earmark.suites.starbench.layout:StarBenchLayout",
    metrics={
        "aa": MetricDescription(
            "Average accuracy",
            "The share of correct replies over all the orders in which the items are asked. "
            "Perception, temporal and spatial items weigh the same, and so do the ten "
            "perception tasks, however many items each has.",
            is_main=True,
            official_difference=_OFFICIALLY,
        ),
        "acr": MetricDescription(
            "All-correct rate",
            "The share of items that are correct in every order. It is weighted like the average "
            "accuracy: perception, temporal and spatial items weigh the same, and so do the ten "
            "perception tasks.",
            official_difference=_OFFICIALLY,
        ),
        "swap_accuracy": MetricDescription(
            "Swap accuracy",
            "The share of questions that the model answers correctly both as they are and "
            "with the ears swapped.",
        ),
    },
    review_stages="earmark.suites.starbench.review:STAGES",
    review_queues={"cuts": "earmark.suites.starbench.review:MovingCuts"},
    recut="earmark.suites.starbench.recutting:recut",
    witness="earmark.suites.starbench.witness:WITNESS",
    traits="earmark.suites.starbench.details:traits",
    demo="earmark.suites.starbench.demo:DEMO",
    credit="earmark.suites.starbench.credit:CREDIT",
)
