"""Taxonomies: their terms, how well a benchmark covers them, and ideas for the gaps."""
