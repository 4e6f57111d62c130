"""Answering the rubrics of generated edits by measuring the edited clip."""
