"""Owning a benchmark: looking at it, correcting it, and selecting from it or merging it."""
