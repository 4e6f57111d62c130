"""Asking a model a benchmark's questions, reading its replies, and scoring them."""
