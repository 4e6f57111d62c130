"""`earmark --help`, against a Python that only imports the command-line library.

python -m benchmarks.startup
"""

import sys
from pathlib import Path

from benchmarks.timing import EARMARK, run, time_ratios

if __name__ == "__main__":
    sides = {
        "Earmark": lambda: run(Path(), *EARMARK, "--help").wall_s,
        "import typer": lambda: run(Path(), sys.executable, "-c", "import typer").wall_s,
    }
    print(f"  {time_ratios(sides)['import typer']:.1f} times the import's time")
