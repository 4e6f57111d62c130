"""A run from start to end: its options, its folder, and the replies that it starts from."""
