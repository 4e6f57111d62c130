"""Copies of audio files without their tags, pictures and video."""
