"""Keeping private things out of a release: local paths, removed text and the tags of audio."""
