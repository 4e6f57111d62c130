"""A real llama-server on loopback, running SmolLM2-135M-Instruct."""

import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest

from earmark.core.storage.files import replacing
from tests.support import needs


@pytest.fixture(scope="session")
def llama_url(pytestconfig):
    """The base URL of a server that takes text only."""
    with _llama_server(pytestconfig.cache.mkdir("gguf"), hears=False) as url:
        yield url


@pytest.fixture(scope="session")
def llama_audio_url(pytestconfig):
    """The base URL of a server that takes audio, through a projector with random weights."""
    with _llama_server(pytestconfig.cache.mkdir("gguf"), hears=True) as url:
        yield url


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _llama_server(folder, hears):
    from tests.support import gguf_files

    executable = needs.program("llama-server")
    model, projector, port = folder / "smollm2.gguf", folder / "projector.gguf", free_port()
    if not model.exists():
        weights = needs.hub_model("HuggingFaceTB/SmolLM2-135M-Instruct")
        with replacing(model) as scratch:
            gguf_files.convert_smollm2(weights, scratch)
    command = [executable, "-m", model, "--host", "127.0.0.1", "--port", port, "--offline"]
    command += ["--ctx-size", 8192, "--parallel", 1, "--threads", 1]
    if hears:
        with replacing(projector) as scratch:
            gguf_files.write_random_projector(scratch)
        command += ["--mmproj", projector]
    log_path = folder / f"server-{port}.log"
    with (
        log_path.open("w") as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as server,
    ):
        try:
            _wait_until_healthy(server, port, log_path)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
    log_path.unlink()


def _wait_until_healthy(server, port, log_path):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
            return
        time.sleep(0.2)
    pytest.fail(f"llama-server did not start:\n{log_path.read_text()[-2000:]}")
