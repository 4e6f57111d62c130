"""Speech synthesis: Piper, Coqui, and servers that speak OpenAI's speech API."""
