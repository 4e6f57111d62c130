"""What the test run says on a machine that lacks some programs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

_TESTS = """
import pytest
from tests.support import needs

@pytest.mark.parametrize("name", ["absent-a", "absent-a", "absent-b"])
def test_program(name):
    needs.program(name)
"""


@pytest.mark.slow
def test_the_run_ends_with_the_one_command_that_installs_them(tmp_path):
    root = Path(__file__).parents[1]
    (tmp_path / "test_absent.py").write_text(_TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-c", "pyproject.toml", "-p", "tests.conftest"]
    environment = os.environ | {"EARMARK_FAIL_ON_SKIP": "", "PYTEST_ADDOPTS": ""}
    output = subprocess.check_output([*command, tmp_path], cwd=root, env=environment, text=True)
    assert output.splitlines()[1:-1] == [
        "Skipped 3 for lack of absent-a, absent-b.",
        "To install what is missing, run: make test-programs",
    ]
