"""Time `earmark review push` on as many items as AudioMarathon has.

    earmark review serve                  # in another terminal
    python -m benchmarks.review_push

The peer is the SDK's bare import of the same tasks into the same server. Clips are short, since a
push reads only their headers. The projects that this makes are deleted at the end.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from label_studio_sdk import LabelStudio

from earmark.annotation.label_studio.pulling import project_mark
from earmark.annotation.label_studio.server import ServerFolder
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header


def write_benchmark(path, count):
    (path / "audio").mkdir()
    items = []
    for number in range(count):
        clip = Clip(path=f"audio/{number}.wav")
        soundfile.write(path / clip.path, np.zeros(160), 16000)
        choices = ("airport", "bus", "park", "tram")
        fields = {"id": str(number), "group": str(number), "answer": choices[number % 4]}
        items.append(Item(task="asc", question="Where?", choices=choices, audio=(clip,), **fields))
    BenchmarkFolder(path).write(Header(name="speed"), items)


def children_cpu_s():
    times = os.times()
    return times.children_user + times.children_system


def timed_push(bench):
    started, cpu_before_s = time.perf_counter(), children_cpu_s()
    command = [sys.executable, "-m", "earmark", "review", "push", bench]
    said = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - started, children_cpu_s() - cpu_before_s, said.splitlines()[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--items", type=int, default=6567)
    count, account = parser.parse_args().items, ServerFolder().account()
    client = LabelStudio(base_url=account.url, api_key=account.token, timeout=600)
    with tempfile.TemporaryDirectory() as scratch:
        write_benchmark(bench := Path(scratch), count)
        pushes = {"first push": timed_push(bench), "second push": timed_push(bench)}
        mark = project_mark(ReviewFolder(bench))
    (ours,) = [project for project in client.projects.list() if mark in (project.description or "")]
    tasks = [
        {"data": task.data}
        for task in client.tasks.list(project=ours.id, include="id,data", page_size=2000)
    ]
    peer = client.projects.create(title="speed: peer", label_config=ours.label_config)
    started = time.perf_counter()
    client.projects.import_tasks(id=peer.id, request=tasks)
    bare_s = time.perf_counter() - started
    print(f"bare import of {len(tasks):,} tasks: {bare_s:.1f} s")
    for name, (seconds, cpu_s, said) in pushes.items():
        ratio = f"{seconds / bare_s:.1f} times the bare import"
        print(f"{name}: {seconds:.1f} s ({cpu_s:.1f} s of its own CPU), {ratio}. {said}")
    for project in (ours, peer):
        client.projects.delete(project.id)


if __name__ == "__main__":
    main()
