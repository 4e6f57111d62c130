"""Sheets, published rows and a scripted drafting model, for MMAR's tests."""

import json

import soundfile
import yaml

from earmark.tables.sheet_writing import write_sheet
from tests.support import needs
from tests.support.cli import read_jsonl
from tests.support.videos import ladder

RUBRIC = [
    {"name": f"Step {n}", "scoring_point": f"Notes cue {n}.", "note": "Hearing.", "choices": [0, 1]}
    for n in range(5)
]


def real_metadata():
    return needs.shared_data("mmar/MMAR-meta.jsonl")


def real_rows():
    return read_jsonl(real_metadata())


def sheet_row(id_="a", **cells):
    return {
        "id": id_,
        "url": "ladder.wav",
        "timestamp": "0:01,0:03",
        "question": "How does the pitch move?",
        "choices": ["Up", "Down", "Not at all"],
        "answer": "Up",
        **cells,
    }


def published_row(id_="a", **cells):
    labels = {"modality": "sound", "category": "Signal Layer", "sub-category": "Anomaly Detection"}
    reasoning = {"thinking": "Each step is higher.", "cue": ["steps"], "rubric": RUBRIC}
    return sheet_row(id_, audio_path=f"./audio/{id_}.wav") | labels | reasoning | cells


def write_project(folder, rows, sheet="sheet.csv", **settings):
    """A manifest, its sheet, and the ten-second recording that `sheet_row` cuts from."""
    soundfile.write(folder / "ladder.wav", ladder(10, 8000), 8000)
    write_sheet(folder / sheet, rows)
    manifest = {"name": "m", "builder": "mmar", "tasks": {"clips": {"sheet": sheet, **settings}}}
    (folder / "m.yaml").write_text(yaml.safe_dump(manifest))
    return folder / "m.yaml"


def asked_fields(request):
    return request.body["response_format"]["json_schema"]["schema"]["properties"]


def scripted_drafts(request):
    fields = asked_fields(request)
    if "thinking" in fields:
        draft = {"thinking": "Drafted thinking.", "cue": ["drafted cue"]}
    elif "distractors" in fields:
        draft = {"distractors": [f"Wrong {n}" for n in range(fields["distractors"]["minItems"])]}
    elif "sub_category" in fields:
        draft = {"sub_category": fields["sub_category"]["enum"][-1]}
    else:
        draft = {"rubrics": RUBRIC}
    return json.dumps(draft)
