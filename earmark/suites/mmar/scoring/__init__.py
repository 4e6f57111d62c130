"""MMAR's two scores: accuracy, and the quality of the reasoning as a judge model rates it."""

from earmark.suites.mmar.scoring.protocol import MmarProtocol

__all__ = ["MmarProtocol"]
