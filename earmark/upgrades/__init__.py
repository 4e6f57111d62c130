"""Turns what an earlier release stored into today's records, when it is opened."""
