"""MMAE (arXiv 2606.07229): instructions for editing audio, with rubrics to judge the result by."""

from earmark.benchmark.suite import MetricDescription, Suite

_OFFICIALLY = (
    "The official scorer passes a rubric with two right votes, however many votes there are. The "
    "strict scorer needs a majority."
)

SUITE = Suite(
    builder="earmark.suites.mmae.builder:BUILDER",
    protocol="earmark.suites.mmae.scoring.protocol:MmaeProtocol",
    layout="earmark.suites.mmae.layout:MmaeLayout",
    metrics={
        "ifr": MetricDescription(
            "Instruction following",
            "The share of the rubrics about the requested change that an edit passes.",
            official_difference=_OFFICIALLY,
        ),
        "cr": MetricDescription(
            "Consistency",
            "The share of the rubrics about what should stay the same that an edit passes.",
            official_difference=_OFFICIALLY,
        ),
        "emr": MetricDescription(
            "Exact match",
            "The share of edits that pass all their rubrics.",
            is_item_score=True,
            official_difference=_OFFICIALLY,
        ),
    },
    review_stages="earmark.suites.mmae.review:STAGES",
    forms={"collect-mmae": "earmark.suites.mmae.review:FORM"},
    checks={"edit-witness": "earmark.suites.mmae.checks:EditWitness"},
    traits="earmark.suites.mmae.details:traits",
    commands="earmark.suites.mmae.commands:app",
    demo="earmark.suites.mmae.demo:DEMO",
    credit="earmark.suites.mmae.credit:CREDIT",
)
