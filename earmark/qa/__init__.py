"""Checks that say what is wrong with a benchmark."""
