"""What the server of `sabotage` imports once for all its children."""

import httpx  # noqa: F401
import matplotlib.figure  # noqa: F401
import openai  # noqa: F401

import earmark
import earmark.cli
import earmark.suites.audiomarathon.builder
import earmark.suites.audiomarathon.scoring

API = [getattr(earmark, name) for name in earmark.__all__]
