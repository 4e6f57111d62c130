"""Words and numbers: how a transcript is split, and how numerals are spoken."""
