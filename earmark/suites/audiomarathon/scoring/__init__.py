"""Asking and scoring the items as AudioMarathon does."""
