"""MMAR's two scores: accuracy, and the quality of the reasoning as a judge model rates it."""
