"""What annotators decided: the verdict log, and what is computed from it directly."""
