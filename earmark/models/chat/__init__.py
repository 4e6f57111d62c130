"""The HTTP protocol of OpenAI-compatible servers: requests, replies, errors and connections."""
