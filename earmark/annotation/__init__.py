"""Review in Label Studio: queues, the verdict log, and what the verdicts add up to."""
