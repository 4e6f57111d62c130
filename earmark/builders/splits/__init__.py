"""Dividing a benchmark's items among its splits."""
