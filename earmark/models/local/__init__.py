"""Audio-language models that run in this process. The models import torch only when they load."""
