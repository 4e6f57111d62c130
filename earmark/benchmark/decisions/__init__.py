"""What people decided about items, kept apart from the items so that it outlives a rebuild."""
