"""Immutable versions of a benchmark: writing, comparing, verifying and sharing them."""
