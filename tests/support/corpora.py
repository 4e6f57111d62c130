"""Small generated corpora and manifests."""

import zlib

import numpy as np
import soundfile
import yaml

import earmark


def write_noise(path, duration_s=1.0, rate_hz=16000, channels=1, **options):
    """Noise that differs by file and folder name. Returns the samples as 16-bit integers."""
    generator = np.random.default_rng(zlib.crc32("/".join(path.parts[-2:]).encode()))
    shape = (round(duration_s * rate_hz), channels)
    samples = generator.integers(-8000, 8000, shape, dtype=np.int16)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz, **options)
    return samples


def write_manifest(folder, tasks, builder="audiomarathon", **settings):
    path = folder / "manifest.yaml"
    content = {"name": "trial", "builder": builder, "seed": 1, **settings, "tasks": tasks}
    path.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    return path


def label_manifest(folder, labels=("bus", "metro", "park", "tram"), files=9, **settings):
    """A scene task at a hundredth of the usual lengths: 0.3 s files into clips of 0.9-3 s."""
    for label in labels:
        for number in range(files):
            write_noise(folder / "scenes" / label / f"{number}.wav", 0.3)
    task = {"corpus": "folder", "path": "scenes", "min_s": 0.9, "max_s": 3}
    return write_manifest(folder, {"asc": task}, **settings)


def build(manifest, name="bench", **options):
    """Build beside the manifest, in this process, and open the result."""
    earmark.build_benchmark(manifest, manifest.parent / name, **{"jobs": 1, **options})
    return earmark.open_benchmark(manifest.parent / name)


def digests(benchmark):
    return {item.id: item.digest for item in benchmark.items}
