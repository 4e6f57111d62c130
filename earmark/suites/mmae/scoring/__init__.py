"""Scoring edited audio by MMAE's rubrics."""
