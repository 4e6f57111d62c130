"""AudioMarathon (arXiv 2510.07293): short recordings joined into clips of 90 to 300 s."""

from earmark.benchmark.suite import MetricDescription, Suite

SUITE = Suite(
    builder="earmark.suites.audiomarathon.builder:BUILDER",
    protocol="earmark.suites.audiomarathon.scoring.protocol:AudioMarathonProtocol",
    layout="earmark.suites.audiomarathon.layout:AudioMarathonLayout",
    metrics={
        "macro_f1": MetricDescription(
            "Macro-F1",
            "The F1 score of each class, averaged so that rare and common classes count equally.",
        ),
        "task_mean": MetricDescription(
            "Task mean", "The mean of the tasks' scores, in which every task counts equally."
        ),
    },
    witness="earmark.suites.audiomarathon.witness:WITNESS",
    traits="earmark.suites.audiomarathon.details:traits",
    clip_limits_s=(90, 300),
    demo="earmark.suites.audiomarathon.demo:DEMO",
    credit="earmark.suites.audiomarathon.credit:CREDIT",
)
