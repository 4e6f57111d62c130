"""Wrote the folder `7424da0`. It runs only with that commit installed, and so uses its modules.

Run it in an empty folder, with the folder to write as its argument.
The verdicts are scripted, and the recordings are generated noise.
"""

import json
import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
from earmark.annotation.ledger import Ledger, ReviewFolder
from earmark.annotation.policies import policy_of
from earmark.annotation.process import standings
from earmark.benchmark.corrections import Correction, Edit
from public_names import public_names
from records import records_of

import earmark
from earmark.annotation.verdicts import Ticket, Verdict

MANIFEST = """\
name: stored
builder: audiomarathon
seed: 3
tasks:
  asc: {corpus: folder, path: recordings, min_s: 0.2, max_s: 0.2, rate_hz: 8000}
review:
  stages:
    - {name: correction, queue: correct}
    - {name: inspection, queue: verify, on_failure: revise}
"""
MODEL = """\
def answer(prompt):
    with open("requests.log", "a") as log:
        log.write("asked\\n")
    return "B"
"""


def earmark_command(*words):
    subprocess.run([sys.executable, "-m", "earmark", *map(str, words)], check=True)


def write_project():
    noise = np.random.RandomState(0)
    for label in ("bus", "park", "tram"):
        Path("recordings", label).mkdir(parents=True)
        for take in range(4):
            samples = noise.randint(-3000, 3000, 800).astype(np.int16)
            soundfile.write(f"recordings/{label}/{take}.wav", samples, 8000)
    Path("manifest.yaml").write_text(MANIFEST)
    Path("stored_model.py").write_text(MODEL)
    earmark_command("build", "manifest.yaml", "-o", "bench")


def judge(number, annotator, decision, **fields):
    """Gives a verdict on the step that the item of that number waits for."""
    benchmark, folder = earmark.open_benchmark("bench"), ReviewFolder(Path("bench"))
    folder.start()
    log, item = folder.verdicts.read(), benchmark.items[number]
    step = standings(benchmark.items, policy_of(benchmark), Ledger(log))[item.id].need.step
    name = f"{len(log):016}"
    folder.tickets.append(Ticket(key=name, step=step, item=item))
    fields |= {"id": name, "annotation": name, "created_at": f"2026-01-01T00:00:{len(log):02}Z"}
    fields |= {"annotator": f"scripted-{annotator}@earmark.invalid", "scripted": True}
    folder.verdicts.append(
        Verdict(step=step, decision=decision, server="http://127.0.0.1:8080", **fields)
    )
    if edit := fields.get("edit"):
        folder.corrections.append(
            Correction(id=name, item=item.id, base_digest=item.digest, edit=edit)
        )
        earmark_command("build", "manifest.yaml", "-o", "bench")


def write_review():
    judge(0, "a", "edited", edit=Edit(question="Where was this recorded?"))
    judge(0, "b", "approved")
    judge(1, "a", "approved")
    judge(1, "b", "rejected", reasons=("key is wrong",), note="It is a park.")
    judge(2, "a", "dropped")
    judge(3, "a", "approved")
    judge(3, "b", "approved")
    judge(4, "a", "skipped")


def write_records(path, benchmark, runs):
    path.write_bytes(lzma.compress(json.dumps(records_of(benchmark, runs)).encode()))


def main(output):
    write_project()
    write_review()
    earmark_command("eval", "bench", "--model", "python:stored_model:answer", "-o", "run")
    earmark_command("release", "bench", "--version", "1.0.0", "-o", "release", "--force")
    Path("review-status.json").write_text(earmark.review_status("bench").model_dump_json(indent=2))
    leftovers = shutil.ignore_patterns("*.html", "*.log", "__pycache__", "*.lock")
    shutil.copytree(".", output / "project", ignore=leftovers)
    (output / "public-names.txt").write_text("\n".join(public_names()) + "\n")

    earmark_command("demo", "-o", "demo")
    for folder in filter(Path.is_dir, Path("demo").glob("[a-z]*")):
        runs = sorted((folder / "runs").iterdir())
        write_records(output / f"demo-{folder.name}.json.xz", folder / "benchmark", runs)
    earmark_command("init", "starbench")
    earmark_command("build", "starbench.yaml", "-o", "starbench")
    earmark_command("eval", "starbench", "--model", "random", "-o", "random", "--embed-minutes", 0)
    write_records(output / "starbench.json.xz", Path("starbench"), [Path("random")])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
