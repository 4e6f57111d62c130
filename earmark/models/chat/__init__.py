"""The wire of OpenAI-compatible servers: requests, replies, failures and connections."""
