"""The request runner against a stand-in endpoint with a fixed delay: throughput and memory.

python -m benchmarks.requests_throughput

The peer is the ideal client, which keeps every slot busy and takes no time itself.
"""

import asyncio
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.timing import RUNS
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header

CONCURRENCY = 32
REPLY = json.dumps({"choices": [{"message": {"content": "A"}, "finish_reason": "stop"}]}).encode()
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


def write_benchmark(folder: Path, items: int, files: int, shape: tuple[float, int, int]) -> None:
    duration_s, rate_hz, channels = shape
    folder.mkdir()
    for number in range(files):
        size = (round(duration_s * rate_hz), channels)
        noise = np.random.default_rng(number).integers(-9000, 9000, size, np.int16)
        soundfile.write(folder / f"{number}.wav", noise, rate_hz)
    questions = [
        Item(
            id=str(number),
            task="noise",
            question=f"Question {number}?",
            choices=("yes", "no"),
            answer="yes",
            audio=(Clip(path=f"{number % files}.wav"),),
            group=str(number),
        )
        for number in range(items)
    ]
    BenchmarkFolder(folder).write(Header(name="noise"), questions)


async def evaluate(folder: Path, delay_s: float) -> tuple[float, float]:
    """Seconds from the first request to the last reply, and the client's peak memory in MB."""
    times: list[float] = []

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while not reader.at_eof():
            try:
                head = await reader.readuntil(b"\r\n\r\n")
            except asyncio.IncompleteReadError:
                break
            times.append(time.perf_counter())
            left = int(re.findall(rb"(?i)content-length: (\d+)", head)[0])
            while left:
                left -= len(await reader.readexactly(min(left, 1 << 20)))
            await asyncio.sleep(delay_s)
            writer.write(HEAD % len(REPLY) + REPLY)
            times.append(time.perf_counter())
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        command = [sys.executable, "-m", "earmark", "eval", folder, "--model", "openai:stand-in"]
        command += ["--base-url", url, "--concurrency", CONCURRENCY, "-o", f"{folder}-run"]
        client = os.posix_spawn(
            sys.executable,
            list(map(str, command)),
            os.environ | {"EARMARK_CACHE": f"{folder}-cache", "OPENAI_API_KEY": ""},
            file_actions=[(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)],
        )
        _, status, usage = await asyncio.to_thread(os.wait4, client, 0)
    if status:
        sys.exit("The run failed.")
    return times[-1] - times[0], usage.ru_maxrss / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        requests, delay_s = 2000, 0.2
        write_benchmark(folder := Path(scratch, "short"), requests, requests, (3, 16000, 1))
        shares = []
        for _ in range(RUNS):
            for kept in ("run", "cache"):
                shutil.rmtree(f"{folder}-{kept}", ignore_errors=True)
            elapsed_s, _ = asyncio.run(evaluate(folder, delay_s))
            shares.append(requests * delay_s / CONCURRENCY / elapsed_s)
        print(
            f"{requests:,} requests of 3 s: {statistics.median(shares):.1%} of ideal "
            f"({min(shares):.1%} to {max(shares):.1%})"
        )
        for name, shape in {
            "16 kHz mono": (300, 16000, 1),
            "48 kHz stereo": (300, 48000, 2),
        }.items():
            write_benchmark(folder := Path(scratch, name), 128, 4, shape)
            _, peak_mb = asyncio.run(evaluate(folder, delay_s=2))
            print(f"128 requests of 300 s, {name}: {peak_mb:,.0f} MB at the peak")


if __name__ == "__main__":
    main()
