"""STAR-Bench's 951 perception items, against a plain Pyroomacoustics loop.

    python -m benchmarks.starbench_build [--runs 5]

Both sides are whole processes that start with nothing cached. The loop is handed the same scenes
and ready-made dry sources, and renders each distinct clip only once.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import EARMARK, RUNS, afresh, time_ratios

MANIFEST = "name: speed\nbuilder: starbench\nseed: 7\ntasks: {perception: {}}\n"


def write_scenes(benchmark: Path, folder: Path) -> None:
    """Describe each clip of the benchmark in plain numbers."""
    import soundfile

    import earmark
    from earmark.audio.hrtf import KEMAR
    from earmark.audio.rooms import InRoom, shifted
    from earmark.audio.synthesis import Tone
    from earmark.benchmark.stored.folder import BenchmarkFolder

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--loop", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.loop:
        plain_loop(Path("scenes.json"), Path("output"))
        return
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch)).joinpath("manifest.yaml").write_text(MANIFEST)
        build = (*EARMARK, "build", "manifest.yaml", "-o", "output")
        loop = ("env", f"PYTHONPATH={Path.cwd()}", sys.executable, __file__, "--loop")
        afresh(folder, *build)
        write_scenes(folder / "output", folder)
        sides = {
            "Earmark": lambda: afresh(folder, *build).wall_s,
            "loop": lambda: afresh(folder, *loop).wall_s,
        }
        print(f"{1 / time_ratios(sides, arguments.runs)['loop']:.1f} times as fast as the loop")


if __name__ == "__main__":
    main()
