"""A stand-in for an OpenAI-compatible speech server, on loopback."""

import io
import json
import zlib
from http.server import BaseHTTPRequestHandler

import numpy as np
import soundfile

from tests.support.endpoint import Request, Response


def hum_for(request):
    """A sixteenth of a second for each character, at a pitch that depends on the text."""
    text, wav = request.body["input"], io.BytesIO()
    phases = np.arange(500 * len(text)) * (0.1 + zlib.crc32(text.encode()) / 2**32)
    soundfile.write(wav, np.sin(phases) / 2, 8000, format="WAV")
    content = wav.getvalue()
    # A server that streams cannot know the length when it writes the header.
    return Response(content[:4] + b"\xff" * 4 + content[8:40] + b"\xff" * 4 + content[44:])


def speech_settings(endpoint):
    """Makes the endpoint answer in bytes. Returns a manifest's `speech` for it."""
    endpoint.RequestHandlerClass = _Handler
    return {"engine": "openai", "model": "tts", "base_url": endpoint.url, "retries": 0}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/audio/speech"
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), {})
        self.server.requests.append(request)
        response = self.server.respond(request)
        self.send_response(response.status)
        self.end_headers()
        body = response.body
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
