"""How often the shortcut finder detects a planted cue, and how often it raises a false alarm.

python benchmarks/shortcut_finder.py --trials 20 --clean 200
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.shortcuts import CUES, cues_found, simulated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20, help="benchmarks for each planted cue")
    parser.add_argument("--clean", type=int, default=200, help="benchmarks without a cue")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_CACHE"] = str(Path(scratch, "cache"))
        root = Path(scratch)
        for cue in CUES:
            found = sum(
                cue in cues_found(root, simulated(root, 30, seed, cue))
                for seed in range(arguments.trials)
            )
            print(f"{cue}: found in {found} of {arguments.trials} benchmarks of 30 items")
        alarms = 0
        for seed in range(arguments.clean):
            count, tasks, group_size = (
                (30, 60, 120)[seed % 3],
                (1, 3)[seed % 2],
                (1, 4)[seed % 5 < 2],
            )
            items = simulated(root, count, 1000 + seed, tasks=tasks, group_size=group_size)
            alarms += bool(cues_found(root, items))
        print(f"false alarms: {alarms} of {arguments.clean} clean benchmarks")


if __name__ == "__main__":
    main()
