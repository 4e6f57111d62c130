"""What the server of `sabotage` imports once for all its children."""

import httpx  # noqa: F401
import matplotlib.figure  # noqa: F401
import openai  # noqa: F401

import earmark
import earmark.builders.audiomarathon
import earmark.cli
import earmark.evaluate.audiomarathon

API = [getattr(earmark, name) for name in earmark.__all__]
