"""The settings of review and QA, from a manifest or from files in the benchmark folder."""
