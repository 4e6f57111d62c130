"""Generated videos, and a site on loopback for the real yt-dlp to fetch them from."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from tests.support.media import write_media

#: As a page's content, makes the site accept the request and never answer.
HANG = object()


def ladder_hz(second):
    return 300 + 100 * second


def ladder(duration_s, rate_hz=48_000):
    """A tone whose pitch steps up each second, so that any stretch tells where it was cut."""
    frequencies_hz = ladder_hz(np.arange(round(duration_s * rate_hz)) // rate_hz)
    return 0.5 * np.sin(2 * np.pi * np.cumsum(frequencies_hz) / rate_hz)


def ladder_video(path, duration_s):
    codecs = {".webm": ("libopus", "libvpx"), ".mp4": ("aac", "mpeg4")}[path.suffix]
    return write_media(path, ladder(duration_s), 48_000, *codecs)


class VideoSite(ThreadingHTTPServer):
    """`pages` maps a path to bytes, to HTML, to an HTTP status or to HANG."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, name, content):
        self.pages[f"/{name}"] = content
        return f"{self.url}/{name}"

    @property
    def asked_for(self):
        return [path for path, _ in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        page = self.server.pages.get(self.path, 404)
        if page is HANG:
            self.server.closing.wait()
        elif isinstance(page, int):
            self.send_error(page)
        else:
            content = page.encode() if isinstance(page, str) else page
            self.send_response(200)
            self.send_header("Content-Type", "text/html" if isinstance(page, str) else "video/mp4")
            self.send_header("Content-Length", len(content))
            self.end_headers()
            with suppress(ConnectionError):  # yt-dlp hangs up once it has seen the headers
                self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = VideoSite()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
