"""How long short commands take, which is mostly the time to start.

    python -m benchmarks.startup [--peer PYTHON]

`earmark --help` runs against a Python that only imports the command-line library. Then `fix
--list`, `diff`, `qa` and `score` run on 40 items with a warm cache. With `--peer`, they run
against the Earmark that is installed in that Python. They are compared by CPU time.
"""

import argparse
import csv
import json
import random
import sys
import tempfile
import wave
from functools import partial
from pathlib import Path

from benchmarks.timing import EARMARK, run, time_ratios

ITEMS = 40
CHOICES = ("dog", "cat", "rain", "car")
COMMANDS = {
    "fix --list": ("fix", "bench", "--list"),
    "diff": ("diff", "bench", "bench"),
    "qa": ("qa", "bench"),
    "score": ("score", "bench", "table.csv", "-o", "run"),
}


def write_table(folder: Path) -> None:
    """Questions with their audio, and a prediction for each."""
    with (folder / "table.csv").open("w", newline="") as table:
        rows = csv.writer(table)
        rows.writerow(["id", "audio", "question", "choices", "answer", "prediction"])
        for number in range(ITEMS):
            with wave.open(str(folder / f"{number}.wav"), "wb") as file:
                file.setparams((1, 2, 16000, 0, "NONE", ""))
                file.writeframes(random.Random(number).randbytes(32000))
            question, answer = f"What is sound {number}?", CHOICES[number % len(CHOICES)]
            reply = ("A", "The answer is cat.")[number % 2]
            rows.writerow([number, f"{number}.wav", question, json.dumps(CHOICES), answer, reply])


def cpu_s(folder: Path, python: str, command: tuple[str, ...]) -> float:
    return run(folder, python, "-m", "earmark", *command, statuses=(0, 1)).cpu_s


def time_help() -> None:
    print("--help")
    sides = {
        "Earmark": lambda: run(Path(), *EARMARK, "--help").wall_s,
        "import typer": lambda: run(Path(), sys.executable, "-c", "import typer").wall_s,
    }
    print(f"  {time_ratios(sides)['import typer']:.1f} times the import's time")


def time_commands(root: Path, pythons: dict[str, str]) -> None:
    for side, python in pythons.items():
        (root / side).mkdir()
        write_table(root / side)
        run(root / side, python, "-m", "earmark", "import", "table.csv", "-o", "bench")
    for name, command in COMMANDS.items():
        print(name)
        sides = {s: partial(cpu_s, root / s, python, command) for s, python in pythons.items()}
        for warm_up in sides.values():
            warm_up()
        for ratio in time_ratios(sides).values():
            print(f"  {ratio:.2f} of the peer's CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", metavar="PYTHON", help="a Python with another Earmark")
    peer = parser.parse_args().peer
    time_help()
    with tempfile.TemporaryDirectory() as root:
        time_commands(Path(root), {"Earmark": sys.executable} | ({"peer": peer} if peer else {}))


if __name__ == "__main__":
    main()
