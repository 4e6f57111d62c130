"""A stand-in for an OpenAI-compatible server, on loopback, for scripted replies and faults."""

import base64
import io
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import soundfile

#: Return this from `respond` to close the connection without a reply.
HANG_UP = object()


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def parts(self):
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def clips(self):
        """Each audio part as (frames by channels, rate)."""
        payloads = [part[part["type"]] for part in self.parts if part["type"] != "text"]
        encoded = [(each.get("data") or each["url"]).rpartition(",")[2] for each in payloads]
        files = [io.BytesIO(base64.b64decode(each)) for each in encoded]
        return [soundfile.read(file, always_2d=True) for file in files]


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    #: If false, the body is sent as plain JSON even when a stream was requested.
    can_stream: bool = True


def completion(content, finish_reason="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 3}})


def failure(status, message="failed", **headers):
    return Response({"error": {"message": message}}, status, headers)


class Endpoint(ThreadingHTTPServer):
    """`respond` maps a Request to text, a Response or HANG_UP."""

    request_queue_size = 128

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # the client timed out or was killed
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(content := self.rfile.read(length)) < length:
            raise ConnectionError
        request = Request(json.loads(content), {k.lower(): v for k, v in self.headers.items()})
        self.server.requests.append(request)
        response = self.server.respond(request)
        if response is HANG_UP:
            raise ConnectionError
        if isinstance(response, str):
            response = completion(response)
        if request.body.get("stream") and response.status == 200 and response.can_stream:
            self._send(response, _as_events(response.body), "text/event-stream")
        else:
            self._send(response, json.dumps(response.body), "application/json")

    def _send(self, response, text, content_type):
        self.send_response(response.status)
        headers = {"Content-Type": content_type, "Content-Length": len(text), **response.headers}
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _as_events(body):
    if isinstance(body, list) and all("choices" in event for event in body):  # a recorded stream
        return "".join(f"data: {json.dumps(event)}\n\n" for event in body) + "data: [DONE]\n\n"
    if "error" in json.dumps(body) and "usage" not in body:  # The error is the only event.
        return f"data: {json.dumps(body)}\n\n"
    choice = body["choices"][0]
    deltas = [
        {key: piece}
        for key, text in choice["message"].items()
        if key != "role" and text
        for piece in (text[:2], text[2:])
    ]
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    events.append({"choices": [{"delta": {}, "finish_reason": choice["finish_reason"]}]})
    events.append({"choices": [], "usage": body["usage"]})
    about = {name: body[name] for name in ("model", "system_fingerprint") if name in body}
    return "".join(f"data: {json.dumps(about | each)}\n\n" for each in events) + "data: [DONE]\n\n"


@pytest.fixture
def serve():
    """`serve(respond)` starts an Endpoint that lasts for the test."""
    endpoints = []

    def start(respond):
        endpoints.append(Endpoint(respond))
        return endpoints[-1]

    yield start
    for endpoint in endpoints:
        endpoint.stop()


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("earmark.models.runner._FIRST_WAIT_S", 0.002)
