"""Running whole processes side by side, for the scripts in this folder."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

EARMARK = (sys.executable, "-m", "earmark")
RUNS = 5


class Spent(NamedTuple):
    wall_s: float
    cpu_s: float
    #: The peak memory of the largest process.
    peak_mb: float
    output: str


def run(folder: Path, *command: object, statuses: tuple[int, ...] = (0,)) -> Spent:
    """Run and measure a command in `folder`, which also holds its cache."""
    environment = os.environ | {"EARMARK_CACHE": str(folder / "cache")}
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_s, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        spent = Spent(
            wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, output.read()
        )
    if process.returncode not in statuses:
        sys.exit(spent.output)
    return spent


def afresh(folder: Path, *command: object) -> Spent:
    """Like `run`, but first remove `cache` and `output` and flush the last run's writes."""
    for name in ("cache", "output"):
        shutil.rmtree(folder / name, ignore_errors=True)
    os.sync()
    return run(folder, *command)


def time_ratios(sides: Mapping[str, Callable[[], float]], runs: int = RUNS) -> dict[str, float]:
    """Run the sides in turn. Return the median ratio of the first side's time to each other's."""
    rounds = []
    for number in range(1, runs + 1):
        rounds.append({name: side() for name, side in sides.items()})
        times = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in rounds[-1].items())
        print(f"  run {number}: {times}", flush=True)
    ours, *peers = sides
    return {peer: statistics.median(each[ours] / each[peer] for each in rounds) for peer in peers}
