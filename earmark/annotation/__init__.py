"""Review in Label Studio: queues, the verdict log, and the state of each item."""
