"""The task `speech`: spoken sentences, and their edits."""
