"""Speech synthesis with Piper, Coqui, or a server that implements OpenAI's speech API."""
