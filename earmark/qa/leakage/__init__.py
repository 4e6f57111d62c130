"""The search for audio that also occurs elsewhere, by fingerprints."""
