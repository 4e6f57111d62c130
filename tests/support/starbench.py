"""Generated inputs for STAR-Bench, and two-ear measures that share no code with the product."""

import itertools
import json
from collections import defaultdict

import h5py
import numpy as np
import soundfile

from tests.support.corpora import build, write_manifest, write_noise


def build_star(folder, name="bench", seed=1, **tasks):
    return build(write_manifest(folder, tasks, builder="starbench", seed=seed), name)


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def right_minus_left_db(samples):
    return level_db(samples[:, 1]) - level_db(samples[:, 0])


def write_events(path, starts_s=(0, 3, 6), duration_s=9, rate_hz=16000, channels=1):
    """Three dying tones, each an octave above the last."""
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    wave = np.zeros(len(times_s))
    for index, start_s in enumerate(starts_s):
        since_s = np.maximum(times_s - start_s, 0)
        wave += 0.4 * np.sin(2 * np.pi * 500 * 2**index * since_s) * np.exp(-since_s)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.tile(wave[:, None], channels), rate_hz)
    return path


def write_sofa(path, elevations_deg=(0,), swap_ears=False):
    """A head that only weakens the far ear, measured every 10 degrees."""
    places = [(a, e, 1.5) for e in elevations_deg for a in range(0, 360, 10)]
    responses = np.zeros((len(places), 2, 32))
    leftness = np.sin(np.radians([place[0] for place in places]))
    responses[:, 0, 4], responses[:, 1, 4] = 1 + 0.8 * leftness, 1 - 0.8 * leftness
    ears = np.array([[0, 0.09, 0], [0, -0.09, 0]])[:, :, None]
    with h5py.File(path, "w") as sofa:
        sofa["Data.IR"] = responses[:, ::-1] if swap_ears else responses
        sofa["ReceiverPosition"] = ears[::-1] if swap_ears else ears
        sofa["Data.SamplingRate"] = [44100.0]
        sofa["SourcePosition"] = np.array(places, dtype=float)
        sofa["SourcePosition"].attrs["Type"] = "spherical"
    return path


def write_starss(root, name, sounds, duration_s=4, rate_hz=24000):
    """`sounds` maps a class number to its azimuths at start and end, counter-clockwise."""
    frames, rows = duration_s * rate_hz, []
    field = np.zeros((frames, 4))
    for sound, ends_deg in sounds.items():
        azimuth = np.radians(np.linspace(*ends_deg, frames))
        gains = np.stack([1 + 0 * azimuth, np.sin(azimuth), 0 * azimuth, np.cos(azimuth)], axis=1)
        field += np.random.default_rng(sound).normal(0, 0.05, (frames, 1)) * gains
        for frame, degrees in enumerate(np.linspace(*ends_deg, duration_s * 10)):
            rows.append(f"{frame},{sound},0,{round(degrees)},0,200")
    for kind in ("foa_dev", "metadata_dev"):
        (root / kind / "dev-test-tau").mkdir(parents=True, exist_ok=True)
    soundfile.write(root / "foa_dev" / "dev-test-tau" / f"{name}.wav", field, rate_hz)
    labels = root / "metadata_dev" / "dev-test-tau" / f"{name}.csv"
    labels.write_text("\n".join(rows) + "\n")
    return labels


def perception_row(id_, task="range_azimuth", **fields):
    kind = "Absolute Perception Range" if "range" in task else "Relative Discrimination Sensitivity"
    return {
        "id": id_,
        "task": "Foundational Acoustic Perception",
        "category": kind,
        "sub-category": task,
        "source": "invented",
        "question": "Which quadrant?",
        "options": ["Front-Right (0°-90°)", "Front-Left (270°-360°)", "Unable to determine"],
        "answer": "Front-Right (0°-90°)",
        "audio_paths": [f"starbench_audios/foundation_perception/{id_}_r1m_az30_el0.wav"],
    } | fields


def temporal_row(id_, **fields):
    folder = f"starbench_audios/holistic_reasoning/temporal/{id_}"
    orders = [" -> ".join(f"clip {n}" for n in order) for order in itertools.permutations("123")]
    return {
        "id": id_,
        "task": "Temporal Reasoning",
        "category": "Continuous Processes",
        "sub-category": "In-Situ State Evolution",
        "question": "Order the clips.",
        "options": [*orders, "I don't know."],
        "audio_paths": [f"{folder}/seg_{n}.wav" for n in (1, 2, 3)],
        "global_caption": "A kettle boils.",
        "uncut_audio_path": f"{folder}/whole_clips.wav",
    } | fields


def spatial_row(id_, **fields):
    return {
        "id": id_,
        "task": "Spatial Reasoning",
        "category": "Dynamic Trajectory Tracking",
        "question": "Which way does it travel?",
        "options": ["From left to right", "From right to left", "Remains unchanged"],
        "answer": "From left to right",
        "audio_paths": [f"starbench_audios/holistic_reasoning/spatial/{id_}.wav"],
    } | fields


def write_release(root, rows, with_audio=False):
    """Invented rows in the published layout."""
    names = {"F": "foundation_perception", "T": "holistic_reasoning_temporal"}
    files = defaultdict(list)
    for row in rows:
        files[names.get(row["task"][0], "holistic_reasoning_spatial")].append(row)
        for path in filter(None, [*row["audio_paths"], row.get("uncut_audio_path")]):
            if with_audio:
                write_noise(root / path, 0.05, channels=1 if "temporal" in path else 2)
    (root / "meta_info").mkdir(parents=True, exist_ok=True)
    for name, members in files.items():
        (root / "meta_info" / f"{name}.json").write_text(json.dumps(members), encoding="utf-8")
    return root
