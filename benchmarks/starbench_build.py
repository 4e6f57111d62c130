"""Times STAR-Bench's 951 perception items against a plain Pyroomacoustics loop.

    python benchmarks/starbench_build.py [--runs 3] [--limit N]

Both sides are whole processes that start with nothing cached, and take turns. The loop is handed
the same scenes and ready-made dry sources, and renders each distinct clip only once. The exit
status is 1 if the median ratio of wall times is under 3, which needs two idle cores.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LEAST_RATIO = 3
MANIFEST = "name: speed\nbuilder: starbench\nseed: 7\ntasks: {perception: {}}\n"


def write_scenes(benchmark: Path, folder: Path) -> None:
    """Describe each clip of the benchmark in plain numbers."""
    import soundfile

    import earmark
    from earmark.audio.head import KEMAR
    from earmark.audio.rooms import InRoom, shifted
    from earmark.audio.synthesis import Tone
    from earmark.benchmark.folder import BenchmarkFolder

    built = {item.id for item in earmark.open_benchmark(benchmark).items}
    plan = [item for item in BenchmarkFolder(benchmark).read_plan() if item.id in built]
    scenes, tones = [], []
    for clip in {clip.recipe_sha256: clip for item in plan for clip in item.audio}.values():
        recipe = clip.recipe
        if isinstance(recipe, InRoom):
            dry = folder / f"{recipe.of.name}.wav"
            if not dry.exists():
                soundfile.write(dry, recipe.of.samples(), recipe.shape.rate_hz)
            source_m = shifted(recipe.listener_m, recipe.offset_m)
            scenes.append([recipe.room.model_dump(), recipe.listener_m, source_m, str(dry)])
        else:
            parts = [(part.shape.frames, next(part.find(Tone), None)) for part in recipe.inputs]
            sines = [(n, t.frequency_hz, t.peak_dbfs) if t else (n, 0, 0) for n, t in parts]
            tones.append(["FLOAT" if clip.encoding == "float32" else "PCM_16", sines])
    content = {"sofa": str(KEMAR), "scenes": scenes, "tones": tones}
    (folder / "scenes.json").write_text(json.dumps(content))


def plain_loop(scenes_path: Path, output: Path) -> None:
    import h5py
    import numpy as np
    import pyroomacoustics as pra
    import soundfile
    from pyroomacoustics.directivities import MeasuredDirectivity, Rotation3D

    given = json.loads(scenes_path.read_text())
    output.mkdir()
    with h5py.File(given["sofa"]) as sofa:
        responses, places = sofa["Data.IR"][:], np.radians(sofa["SourcePosition"][:, :2])
    grid = pra.doa.GridSphere(spherical_points=np.array([places[:, 0], np.pi / 2 - places[:, 1]]))
    ahead = Rotation3D([0, 0], "yz")
    ears = [MeasuredDirectivity(ahead, grid, responses[:, ear], 44100) for ear in (0, 1)]
    for number, (room, listener_m, source_m, dry_path) in enumerate(given["scenes"]):
        dry, rate_hz = soundfile.read(dry_path)
        materials = pra.Material(room["absorption"])
        shoebox = pra.ShoeBox(
            room["size_m"], fs=rate_hz, materials=materials, max_order=room["max_order"]
        )
        shoebox.add_source(source_m, signal=dry)
        for ear in ears:
            shoebox.add_microphone(listener_m, directivity=ear)
        shoebox.simulate()
        soundfile.write(output / f"scene{number}.wav", 0.1 * shoebox.mic_array.signals.T, rate_hz)
    for number, (subtype, sines) in enumerate(given["tones"]):
        parts = [
            10 ** (peak_dbfs / 20) * np.sin(2 * np.pi * hz / 48000 * np.arange(frames))
            for frames, hz, peak_dbfs in sines
        ]
        soundfile.write(output / f"tone{number}.wav", np.concatenate(parts), 48000, subtype)


def timed(command: list[object], folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds of a process that finds no cache and no output."""
    for name in ("cache", "output"):
        shutil.rmtree(folder / name, ignore_errors=True)
    environment = os.environ | {"EARMARK_CACHE": str(folder / "cache")}
    started_s, cpu_s = time.perf_counter(), sum(os.times()[2:4])
    finished = subprocess.run(list(map(str, command)), env=environment, capture_output=True)
    if finished.returncode:
        sys.exit(finished.stderr.decode())
    return time.perf_counter() - started_s, sum(os.times()[2:4]) - cpu_s


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3, help="of each side (default 3)")
    parser.add_argument("--limit", type=int, help="fewer items, at which start-up dominates")
    parser.add_argument("--loop", nargs=2, type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.loop:
        plain_loop(*arguments.loop)
        return 0
    ratios = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        manifest, output = folder / "manifest.yaml", folder / "output"
        manifest.write_text(MANIFEST)
        build = [sys.executable, "-m", "earmark", "build", manifest, "-o", output]
        build += ["--limit", arguments.limit] if arguments.limit else []
        loop = [sys.executable, __file__, "--loop", folder / "scenes.json", output]
        for run in range(arguments.runs):
            ours = timed(build, folder)
            if run == 0:
                write_scenes(output, folder)
            theirs = timed(loop, folder)
            ratios.append((theirs[0] / ours[0], theirs[1] / (ours[1] or 1)))
            print(
                f"run {run + 1}: Earmark {ours[0]:.1f} s ({ours[1]:.1f} s of CPU), "
                f"plain loop {theirs[0]:.1f} s ({theirs[1]:.1f} s of CPU)",
                flush=True,
            )
            if theirs[1] < 0.9 * theirs[0]:
                print("  The machine was busy, so the build cannot have had its second core.")
    wall, cpu = map(statistics.median, zip(*ratios, strict=True))
    print(f"median ratio: {wall:.2f} by the clock, {cpu:.2f} by CPU time; {LEAST_RATIO} is needed")
    return int(wall < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
