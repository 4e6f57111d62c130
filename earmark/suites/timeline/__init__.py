"""`timeline`: questions about intact excerpts of real recordings, answered by their timed labels.

The suite is written against `earmark.plugin`, as another package's would be.
"""

# `earmark --help` loads this file, and `earmark.plugin` would load the audio libraries.
from earmark.benchmark.suite import Suite

SUITE = Suite(
    builder="earmark.suites.timeline.builder:BUILDER",
    traits="earmark.suites.timeline.details:traits",
    demo="earmark.suites.timeline.demo:DEMO",
)
