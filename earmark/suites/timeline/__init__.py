"""`timeline`: questions about intact excerpts of real recordings, answered by their timed labels.

The suite is written against `earmark.plugin`, as another package's would be.
"""

from earmark import Suite

SUITE = Suite(
    builder="earmark.suites.timeline.builder:BUILDER",
    traits="earmark.suites.timeline.details:traits",
    demo="earmark.suites.timeline.demo:DEMO",
)
