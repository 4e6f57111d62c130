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
            official_difference="The official scorer takes the letters of the options as its "
            "classes, including letters that are never right. The strict scorer takes the labels "
            "that occur as answers. The official scorer also leaves out unread replies.",
        ),
        "task_mean": MetricDescription(
            "Task mean",
            "The mean of each task's macro-F1, or word accuracy for transcripts. It covers the "
            "paper's ten tasks, which count equally.",
            official_difference="Each scorer takes the mean of its own scores for the tasks.",
        ),
    },
    witness="earmark.suites.audiomarathon.witness:WITNESS",
    traits="earmark.suites.audiomarathon.details:traits",
    clip_limits_s=(90, 300),
    demo="earmark.suites.audiomarathon.demo:DEMO",
    credit="earmark.suites.audiomarathon.credit:CREDIT",
)
