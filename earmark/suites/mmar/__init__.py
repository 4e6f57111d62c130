"""MMAR (arXiv 2505.13032): reasoning questions on clips from online videos."""

from earmark.benchmark.suite import MetricDescription, Suite

SUITE = Suite(
    builder="earmark.suites.mmar.builder:BUILDER",
    protocol="earmark.suites.mmar.scoring.protocol:MmarProtocol",
    layout="earmark.suites.mmar.layout:MmarLayout",
    metrics={
        "reasoning": MetricDescription(
            "Reasoning",
            "The share of an item's rubrics that a judge finds in the model's reasoning, "
            "or 0 if the answer is wrong.",
        ),
    },
    review_stages="earmark.suites.mmar.review:STAGES",
    forms={"collect-mmar": "earmark.suites.mmar.review:FORM"},
    clip_limits_s=(None, 30),
    demo="earmark.suites.mmar.demo:DEMO",
    credit="earmark.suites.mmar.credit:CREDIT",
)
