"""The task `procedural`: scenes of labelled sounds, and their edits."""
