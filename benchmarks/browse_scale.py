"""Time `browse` and its page on many items, against a hundredth of them.

python -m benchmarks.browse_scale [ITEMS]
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

import earmark
from earmark.tables.sheet_writing import write_sheet


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(items: int, folder: Path) -> dict[str, float]:
    rows = (
        {
            "id": f"q{number}",
            "task": f"task {number % 10}",
            "question": f"Which bird sings in recording {number}?",
            "choices": ["A lark", "A wren", "A crow", "An owl"],
            "answer": "ABCD"[number // 10 % 4],
            "audio": f"audio/{number}.wav",
        }
        for number in range(items)
    )
    write_sheet(folder / "questions.jsonl", rows)
    path = folder / f"{items}.html"
    times_s = {"write": seconds(lambda: earmark.browse_benchmark(folder / "questions.jsonl", path))}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        times_s["open"] = seconds(
            lambda: (page.goto(path.as_uri()), page.wait_for_selector(".card"))
        )
        times_s["filter"] = seconds(lambda: page.select_option("select[name=task]", "task 3"))
        times_s["search"] = seconds(lambda: page.fill("#search", "recording 13?"))
    print(f"{items:,} items: {path.stat().st_size / 1e6:.1f} MB")
    return times_s


if __name__ == "__main__":
    items = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as name:
        small, large = (measure(count, Path(name)) for count in (items // 100, items))
    for step, time_s in large.items():
        print(f"{step}: {time_s:.2f} s, which is {time_s / small[step]:.1f} times as long")
