"""A small benchmark of beeps and hisses, and stand-in models that hear more or less of it."""

import re

import numpy as np
import soundfile

import earmark
from tests.support.corpora import build, write_manifest

RATE_HZ = 16000


def beeps_and_hisses(folder, files=6, duration_s=0.4, **settings):
    """A label task with one recording a clip, so that the items are independent."""
    times = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    for number in range(files):
        sounds = {
            "beep": 0.3 * np.sin(2 * np.pi * (400 + 10 * number) * times),
            "hiss": np.random.default_rng(number).normal(0, 0.1, len(times)),
        }
        for label, samples in sounds.items():
            (folder / "sounds" / label).mkdir(parents=True, exist_ok=True)
            soundfile.write(folder / "sounds" / label / f"{number}.wav", samples, RATE_HZ)
    task = {
        "corpus": "folder",
        "path": "sounds",
        "min_s": duration_s * 0.9,
        "max_s": duration_s * 1.2,
    }
    return build(write_manifest(folder, {"asc": task | settings}))


def listen(text, clips):
    """The letter of the option that fits the last clip's end; "A" if nothing is heard."""
    options = dict(re.findall(r"^([A-H])\. (.*)$", text, re.MULTILINE))
    end = clips[-1][0][-4000:] if clips else np.zeros((1, 1))
    if not end.any():
        return "A"
    if "channel" in text:
        word = ("left", "right")[np.abs(end).sum(axis=0).argmax()]
    else:
        crossings = np.mean(np.diff(np.sign(end.sum(axis=1))) != 0)
        word = "hiss" if crossings > 0.25 else "beep"
    return next(label for label, option in options.items() if word in option.lower())


def listener(request):
    return listen(request.text, request.clips)


def evaluate(benchmark, endpoint, folder, settings=None, **keywords):
    settings = earmark.ModelSettings(**{"base_urls": [endpoint.url], **(settings or {})})
    keywords = {"embed_minutes": 0, **keywords}
    return earmark.evaluate_model(benchmark, "openai:m", folder, settings=settings, **keywords)
