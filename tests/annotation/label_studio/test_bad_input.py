"""What is refused, in one line, before any server is needed."""

import socket

import pytest

from earmark.annotation.label_studio.server_address import ServerAddress
from tests.support.review import question, write_benchmark


@pytest.fixture
def bench(tmp_path):
    return write_benchmark(tmp_path / "bench", [question(tags={"scene": "park"})])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "there is no review server"),
        (["--queue", "verfy"], "Did you mean 'verify'?"),
        (["--queue", "errors"], "--run must be given together"),
        (["--queue", "correct", "--people", 2], "--people needs"),
        (["--sample", 10], "at most 1"),
        (["--filter", "scene"], "KEY=VALUE"),
        (["--filter", "sceen=park"], "Did you mean 'scene'?"),
        (["--filter", "scene=bus"], "Choose from: park"),
    ],
)
def test_a_push_that_makes_no_sense(bench, cli, arguments, said):
    finished = cli("review", "push", bench, *arguments)
    assert (finished.status, finished.err.count("\n")) == (2, 1)
    assert said in finished.err
    assert not (bench / "review").exists()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("3 errors", "is not a list of findings"),
        ('{"findings": [{"items": []}]}', "the field 'severity' is missing"),
        (
            '{"findings": [{"check": "", "severity": "error", "items": ["x"], "message": ""}]}',
            "made from this benchmark",
        ),
    ],
)
def test_findings_that_cannot_be_used(bench, cli, content, said):
    (report := bench.parent / "qa.json").write_text(content)
    assert said in cli("review", "push", bench, "--flagged", report).err


def test_a_folder_of_other_things_is_left_alone(tmp_path, cli, review_home):
    for folder in (tmp_path, review_home):
        (folder / "thesis.tex").touch()
    assert "is not empty" in cli("review", "push", tmp_path, "--queue", "collect-mmar").err
    assert "holds other files" in cli("review", "serve").err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--public-url", "review.example.org"], "without a path, such as https://"),
        (["--public-url", "https://example.org/review"], "without a path"),
        (["--public-url", "https://example.org:port"], "without a path"),
        (["--host", "http://127.0.0.1"], "IPv4 address or a name"),
        ([__file__], "test_bad_input.py"),
    ],
)
def test_a_server_that_makes_no_sense_is_not_installed(cli, review_home, arguments, said):
    finished = cli("review", "serve", *arguments)
    assert (finished.status, said in finished.err) == (2, True)
    assert list(review_home.iterdir()) == []


@pytest.mark.parametrize(
    ("address", "warns"),
    [
        (ServerAddress(), False),
        (ServerAddress(public_url="https://review.invalid/"), False),
        (ServerAddress(public_url="http://review.invalid"), True),
        (ServerAddress(host="0.0.0.0"), True),
    ],
)
def test_other_machines_need_https(address, warns):
    assert bool(address.warning) == warns
    assert address.local_url == "http://127.0.0.1:8080"


@pytest.mark.slow
def test_a_busy_port_and_a_server_that_is_down(bench, cli, monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        port = ours.getsockname()[1]
        monkeypatch.setenv("LABEL_STUDIO_URL", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", "token")
        down = cli("review", "push", bench)
        ours.listen()
        busy = cli("review", "serve", "--port", port)
    assert (down.status, down.err.count("\n")) == (1, 1)
    assert "does not answer" in down.err
    assert (busy.status, busy.err.count("\n")) == (2, 1)
    assert "address already in use" in busy.err
