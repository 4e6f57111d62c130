"""From replies to scores: outcomes, metrics and their intervals."""
