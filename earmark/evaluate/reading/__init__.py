"""The stages of the strict reader. `earmark.evaluate.reading.strict_reader` runs them in order."""
