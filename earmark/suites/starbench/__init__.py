"""STAR-Bench (arXiv 2510.24693): a hearing test, temporal re-ordering and spatial reasoning."""

from earmark.benchmark.suite import MetricDescription, Suite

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
