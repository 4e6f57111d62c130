"""Rows, predictions, scripted models and real stems, for MMAE's tests."""

import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import soundfile
import yaml

import earmark
from earmark.audio.sources import Sources
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import Services
from earmark.builders.manifest import read_manifest
from earmark.builders.planning.last_build import LastBuild
from earmark.builders.planning.plan import make_plan
from earmark.builders.planning.plan_store import PlanStore
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.tables.sheet_writing import write_sheet
from earmark.upgrades.designs import with_older_items
from tests.support import needs

RATE_HZ = 8000
#: What each baseline must score on items that Earmark made: IFR, CR and EMR.
BASELINES = {"target": [1, 1, 1], "identity": [0, 1, 0], "noise": [0, 0, 0]}
EXAMPLE = Path(__file__).parents[2] / "examples" / "debian_edits.py"


def real_metadata():
    return needs.shared_data("mmae/MMAE-meta.sample.json")


def debian_manifest(folder, items, music_items=0, **settings):
    needs.debian_file("/usr/share/asterisk/sounds/en_US_f_Allison", "asterisk-core-sounds-en-g722")
    needs.debian_file("/usr/share/doc/asterisk-core-sounds-en", "asterisk-core-sounds-en")
    needs.debian_file("/usr/share/sonic-pi/samples", "sonic-pi-samples")
    manifest = runpy.run_path(str(EXAMPLE))["write_example"](folder)
    example = yaml.safe_load(manifest.read_text())
    counts = {"procedural": items, "loops": music_items}
    tasks = {name: example["tasks"][name] | {"items": n} for name, n in counts.items() if n}
    manifest.write_text(yaml.safe_dump(example | settings | {"tasks": tasks}))
    return manifest


def planned(folder, seed=7, splits=None, **tasks):
    """The plan of a manifest, for tests that need no rendered clip."""
    settings = {"name": "m", "builder": "mmae", "seed": seed, "tasks": tasks}
    (folder / "m.yaml").write_text(
        yaml.safe_dump(settings | ({"splits": splits} if splits else {}))
    )
    with Cache() as cache, Workers(1) as workers:
        services = Services(cache, workers, Sources(cache, workers))
        manifest = read_manifest(folder / "m.yaml")
        with PlanStore(manifest, folder / "bench", services) as store:
            plan = make_plan(manifest, services, LastBuild(with_older_items), store, reuse=False)
            plan.check_has_items()
            items = list(map(PlannedItem.model_validate_json, plan.lines()))
        return SimpleNamespace(items=items, notes=plan.notes, left_out=plan.left_out)


def scores_of(benchmark, editor, folder, **options):
    """The `signal` judge's IFR, CR and EMR."""
    run = earmark.evaluate_model(
        benchmark, editor, folder, judge="signal", options=options, embed_minutes=0
    )
    assert run.is_complete
    return [run.scores.metric(name).value for name in ("ifr", "cr", "emr")]


def write_tone(path, frequency_hz, duration_s=2):
    path.parent.mkdir(parents=True, exist_ok=True)
    times_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * frequency_hz * times_s), RATE_HZ)
    return path


def pitch_hz(samples, rate_hz):
    return round(np.abs(np.fft.rfft(samples[:, 0])).argmax() * rate_hz / len(samples))


def build(folder, **tasks):
    manifest = folder / "m.yaml"
    manifest.write_text(yaml.safe_dump({"name": "m", "builder": "mmae", "tasks": tasks}))
    summary = earmark.build_benchmark(manifest, folder / "bench", jobs=1)
    return earmark.open_benchmark(folder / "bench"), summary


def build_collected(folder, rows, **settings):
    write_tone(folder / "low.wav", 200)
    write_tone(folder / "high.wav", 900)
    write_sheet(folder / "edits.csv", rows)
    return build(folder, collected={"sheet": "edits.csv", **settings})


def rubric(category="Instruction Following", question="Is <audio output> higher?", **fields):
    choices = {"right_choice": "Right", "wrong_choices": ["Wrong", "None of the above"]}
    return {"category": category, "question": question, **choices, **fields}


KEPT = rubric("Consistency", "Is <audio output[0.5s:1s]> as clean as <audio input1[-1.5s:]>?")


def turn(role, *paths, text=None):
    audio = [{"type": "audio", "audio_url": str(path)} for path in paths]
    return {"role": role, "content": [*([{"type": "text", "text": text}] if text else []), *audio]}


def published_row(id_, **fields):
    return {
        "id": id_,
        "complexity": "single",
        "modality": "sound",
        "granularity": ["local"],
        "operations": [{"granularity": "local", "operation": "alteration"}],
        "messages": [turn("user", f"wav/{id_}/audio1.wav", text="Raise it.")],
        "tags": [["pitch"]],
        "rubrics": [rubric(), KEPT],
        **fields,
    }


def write_published(folder, rows):
    """Metadata whose first inputs are at 200 Hz, and second ones at 300 Hz."""
    for path in set(re.findall(r"wav/\w+/audio\d.wav", json.dumps(rows))):
        write_tone(folder / path, 100 + 100 * int(path[-5]))
    (folder / "MMAE-meta.json").write_text(json.dumps(rows))
    return folder / "MMAE-meta.json"


def write_predictions(folder, ids):
    """Outputs at 900 Hz."""
    for id_ in ids:
        write_tone(folder / f"out/{id_}.wav", 900)
    rows = [{"id": id_, "messages": [turn("assistant", f"out/{id_}.wav")]} for id_ in ids]
    (folder / "predictions.json").write_text(json.dumps(rows))
    return folder / "predictions.json"


def choosing(text="Right"):
    """A judge that picks the choice with that text."""

    def respond(request):
        letter = re.search(rf"^([A-Z])\. {text}$", request.text, re.MULTILINE)[1]
        return json.dumps({"reason": "So it sounds.", "choice": letter})

    return respond
