"""Scoring edited audio by MMAE's rubrics."""

from earmark.suites.mmae.scoring.protocol import MmaeProtocol

__all__ = ["MmaeProtocol"]
