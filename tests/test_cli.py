import re
import subprocess
import sys

import pytest
import typer

import earmark
from earmark.cli import app


def test_help_imports_no_audio_library():
    command = [sys.executable, "-X", "importtime", "-m", "earmark", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "soundfile", "av", "pydantic", "openai", "torch"}


@pytest.mark.parametrize("group", [[], ["review"], ["cache"]])
def test_help_cuts_no_summary_short_in_80_columns(cli, group, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    summaries = cli(*group, "--help").out.partition("Commands:")[2]
    assert summaries
    assert "..." not in summaries


def test_help_lists_every_command_under_a_job(cli):
    listed = re.findall(r"^    ([a-z-]+)  ", cli("--help").out, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)


def test_every_public_name_resolves():
    assert [getattr(earmark, name).__name__ for name in earmark.__all__] == earmark.__all__ != []


def test_a_traceback_needs_debug(cli, tmp_path):
    command = ("build", tmp_path / "absent.yaml", "-o", tmp_path / "bench")
    finished = cli(*command)
    assert (finished.status, finished.err.count("\n")) == (2, 1)
    with pytest.raises(earmark.InputError):
        cli(*command, "--debug")


def test_names_reach_the_terminal_as_text(cli, tmp_path):
    finished = cli("build", tmp_path / "[bold]\x1b[2J.yaml", "-o", tmp_path / "bench")
    assert "[bold]\\x1b[2J.yaml" in finished.err
