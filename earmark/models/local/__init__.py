"""Audio-language models in this process. Importing any module here but `model` needs torch."""
