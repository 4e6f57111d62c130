"""STAR-Bench's protocol: every item asked several ways, and averaged as the paper does."""

from earmark.evaluate.starbench.protocol import StarBenchProtocol

__all__ = ["StarBenchProtocol"]
