"""The search for ways to answer without listening."""
