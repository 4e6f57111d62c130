"""MMAU (arXiv 2410.19168): multiple-choice questions on sounds, speech and music."""

from earmark.benchmark.suite import Suite

SUITE = Suite(
    protocol="earmark.suites.mmau.protocol:MmauProtocol",
    layout="earmark.suites.mmau.layout:MmauLayout",
    credit="earmark.suites.mmau.credit:CREDIT",
)
