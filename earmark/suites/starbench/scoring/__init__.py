"""STAR-Bench's protocol: every item asked several ways, and averaged as the paper does."""

from earmark.suites.starbench.scoring.protocol import StarBenchProtocol

__all__ = ["StarBenchProtocol"]
