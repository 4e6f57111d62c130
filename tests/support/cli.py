"""Running the command, in this process or in its own."""

import json
import logging
import subprocess
import sys
import time
from dataclasses import dataclass

from earmark.cli import main


@dataclass
class Finished:
    status: int
    out: str
    err: str


def run_earmark(arguments, capsys):
    capsys.readouterr()
    try:
        main([str(argument) for argument in arguments])
    except SystemExit as exit_:
        return Finished(exit_.code or 0, *capsys.readouterr())
    finally:
        logging.root.handlers.clear()  # the command's handler holds this test's stream
    raise AssertionError("the command always exits")


def kill_when(condition, *arguments):
    """Start the command in a process of its own, and kill it once `condition()` holds."""
    command = [sys.executable, "-m", "earmark", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while not condition():
                assert process.poll() is None, "the command ended before it could be killed"
                time.sleep(0.01)
        finally:
            process.kill()


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
