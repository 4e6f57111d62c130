"""The task `music`: pieces from notes or from recorded tracks, and their edits."""
