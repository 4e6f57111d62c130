"""Experiments beyond a plain score: controls, degradation, the hearing test and sweeps."""
