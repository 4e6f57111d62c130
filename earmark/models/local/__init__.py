"""Audio-language models that run in this process. All modules here except `model` need torch."""
