"""From items to requests: protocols, prompts and their audio, and sending them to a model."""
