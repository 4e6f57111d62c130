"""Builders turn a manifest into planned items, and then into a benchmark folder."""
