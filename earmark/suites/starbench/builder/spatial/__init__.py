"""The task `spatial`: where sounds are, and how they move."""
