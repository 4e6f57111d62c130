"""The public functions that make runs, score them and compare them."""
