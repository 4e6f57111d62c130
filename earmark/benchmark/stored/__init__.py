"""The benchmark folder on disk: its header, its items and its history."""
