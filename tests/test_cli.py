import re
import subprocess
import sys

import pytest
import typer

import earmark
from earmark.cli import app
from tests.support.question_tables import tone_rows, write_csv


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "earmark", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}


def test_short_commands_import_nothing_that_only_scoring_needs(tmp_path):
    table = write_csv(tmp_path / "tones.csv", tone_rows(tmp_path))
    bench = earmark.import_benchmark(table, tmp_path / "bench").root
    for command in (["fix", bench, "--list"], ["diff", bench, bench]):
        imported = {name.partition(".")[0] for name in imported_by(*command)}
        assert not imported & {"scipy", "jiwer", "matplotlib", "sklearn"}


def test_importing_the_strict_reader_compiles_no_long_pattern():
    code = (
        "import re, earmark.evaluate.reading.strict_reader\n"
        "print(max(len(p.pattern) for p in re._cache.values() if 'answer' in str(p.pattern)))"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 500


def test_help_imports_no_audio_library():
    imported = imported_by("--help")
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
