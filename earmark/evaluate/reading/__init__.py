"""The parts of the strict reader. `earmark.evaluate.parsing` runs them in order."""
