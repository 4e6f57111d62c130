"""The task `speech`: edits of real recordings, or of sentences that a speech engine reads."""
