"""Models behind one interface, and the one runner that sends them requests."""
