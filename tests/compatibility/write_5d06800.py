"""Wrote the folder `5d06800`. It runs only with that commit installed, and so uses its modules.

Run it in an empty folder, with the folder to write as its argument.
The verdicts are scripted, and the recordings are generated noise.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
from earmark.annotation.counted_items import counted_items
from earmark.annotation.policies import policy_of
from earmark.annotation.verdict_log import ReviewFolder, VerdictLog
from earmark.benchmark.corrections import Correction, Edit
from public_names import public_names

import earmark
from earmark.annotation.verdicts import Ticket, Verdict
from earmark.annotation.workflow import item_states

BENCHMARKS = ("city", "quiz", "both", "noisy", "v1.0", "v1.1", "quiz-v1")
MANIFEST = """\
name: city
builder: audiomarathon
seed: 3
tasks:
  asc: {corpus: folder, path: scenes, min_s: 0.1, max_s: 0.1, rate_hz: 8000}
review:
  stages:
    - {name: correction, queue: correct}
"""
QUIZ = """\
audio,question,answer
clips/0.wav,What barks?,a dog
clips/1.wav,What rings?,a phone
clips/2.wav,Who lives at 12 Elm Street?,Jane
clips/3.wav,What hums?,a fridge
clips/4.wav,What drips?,a tap
"""
MODELS = """\
def _logged(reply):
    with open("requests.log", "a") as log:
        log.write("asked\\n")
    return reply


def answer(prompt):
    return _logged("a bell")


def judge(prompt):
    return _logged("correct")
"""


def earmark_command(*words):
    subprocess.run([sys.executable, "-m", "earmark", *map(str, words)], check=True)


def write_sources():
    noise = np.random.RandomState(0)
    names = [f"scenes/{label}/{take}" for label in ("bus", "park", "tram") for take in range(3)]
    for name in (*names, *(f"clips/{row}" for row in range(5))):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(f"{name}.wav", noise.randint(-3000, 3000, 800).astype(np.int16), 8000)
    Path("city.yaml").write_text(MANIFEST)
    Path("quiz.csv").write_text(QUIZ)


def fix(folder, id_, reason, drop=False, **values):
    summary = earmark.fix_item(folder, id_, values, drop=drop, reason=reason, author="script")
    return summary.corrections[0].id


def judge(id_, decision, **fields):
    """Gives a verdict on the step that the item waits for."""
    benchmark, folder = earmark.open_benchmark("city"), ReviewFolder(Path("city"))
    folder.start()
    log, item = folder.verdicts.read(), next(item for item in benchmark if item.id == id_)
    step = item_states(benchmark, policy_of(benchmark), VerdictLog(log))[id_].need.step
    name = f"{len(log):016}"
    folder.tickets.append(Ticket(key=name, step=step, item=item))
    fields |= {"id": name, "annotation": name, "created_at": f"2026-01-01T00:00:{len(log):02}Z"}
    fields |= {"annotator": "scripted-a@earmark.invalid", "scripted": True}
    folder.verdicts.append(
        Verdict(step=step, decision=decision, server="http://127.0.0.1:8080", **fields)
    )
    if edit := fields.get("edit"):
        folder.corrections.append(Correction(id=name, item=id_, base_digest=item.digest, edit=edit))
        earmark_command("build", "city.yaml", "-o", "city")


def write_city():
    earmark_command("build", "city.yaml", "-o", "city")
    earmark_command("release", "city", "--version", "1.0", "-o", "v1.0", "--force")
    ids = [item.id for item in earmark.open_benchmark("city")]
    fix("city", ids[0], "A tram bell is heard.", answer="tram")
    fix("city", ids[0], "It is clearer.", question="Where was this recorded?")
    fix("city", ids[1], "The speaker withdrew consent.", drop=True)
    undone = fix("city", ids[2], "A slip.", answer="park")
    fix("city", ids[2], "It was raining.", **{"tag:weather": "rain"})
    earmark.undo_correction("city", undone, author="script")
    judge(ids[3], "edited", edit=Edit(question="Which place is this?"))
    judge(ids[4], "dropped")
    judge(ids[5], "approved")
    release = ("release", "city", "--version", "1.1", "--previous", "v1.0", "-o", "v1.1")
    earmark_command(*release, "--force")


def write_quiz():
    """A table without ids. Its source takes one correction over, and another one lapses."""
    earmark_command("import", "quiz.csv", "-o", "quiz")
    fix("quiz", "row-3", "It is a bell.", answer="a bell")
    fix("quiz", "row-4", "It is private.", drop=True)
    fix("quiz", "row-5", "It is a fan.", answer="a fan")
    fix("quiz", "row-6", "It is rain.", answer="rain")
    changed = QUIZ.replace("a fridge", "a fan").replace("What drips?", "What leaks?")
    Path("quiz.csv").write_text(changed)
    earmark_command("import", "quiz.csv", "-o", "quiz")
    earmark_command("release", "quiz", "--version", "1", "-o", "quiz-v1", "--force")


def write_derived():
    earmark_command("merge", "city", "quiz", "-o", "both")
    earmark_command("vary", "city", "-o", "noisy", "--by", "snr_db=10")
    last = earmark.open_benchmark("city")[-1].id
    fix("noisy", f"{last}--snr_db_10", "The noise hides it.", drop=True)


def write_runs():
    model, judge = "python:stored_models:answer", "python:stored_models:judge"
    for code in (MODELS.replace("a bell", "a cat"), MODELS):  # the second sets the first aside
        Path("stored_models.py").write_text(code)
        earmark_command("eval", "quiz", "--model", model, "-o", "quiz-run", "--judge", judge)
    for name in ("both", "noisy"):
        earmark_command("eval", name, "--model", model, "-o", f"{name}-run")


def observed(name):
    benchmark = earmark.open_benchmark(name)
    return {
        "digests": {item.id: item.digest for item in counted_items(benchmark)[0]},
        "states": earmark.review_status(name).states,
        "corrections": {each.id: each.state for each in earmark.list_corrections(name)},
    }


def main(output):
    write_sources()
    write_city()
    write_quiz()
    write_derived()
    write_runs()
    leftovers = shutil.ignore_patterns("*.html", "*.log", "__pycache__", "*.lock", ".git*")
    shutil.copytree(".", output / "project", ignore=leftovers)
    found = {name: observed(name) for name in BENCHMARKS}
    (output / "observed.json").write_text(json.dumps(found, indent=2) + "\n")
    (output / "public-names.txt").write_text("\n".join(public_names()) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
