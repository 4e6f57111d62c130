"""Scoring edited audio by MMAE's rubrics."""

from earmark.evaluate.mmae.protocol import MmaeProtocol

__all__ = ["MmaeProtocol"]
