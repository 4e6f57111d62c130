"""Stored replies: the log in each folder, and the rules for using its replies again."""
