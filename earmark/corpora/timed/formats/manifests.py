"""JSON: the manifests of Lhotse and NeMo, and Label Studio's exports."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

from earmark.corpora.timed.formats.tables import add_rows
from earmark.corpora.timed.label_file import LabelFile, seconds_in
from earmark.tables.rows import MissingColumnError, table_of_records
from earmark.tables.table_files import json_objects

_Object = dict[str, Any]
_Reader = Callable[[_Object, int, LabelFile], None]

#: Label Studio puts a folder or a query before a file's name, and a prefix on an uploaded one.
_SERVED_FROM = re.compile(r"^.*?(?:[?&]d=|/upload/\d+/(?:[0-9a-f]{8}-)?|://[^/]*/)")
_NAMES_A_TIME = re.compile(
    r'"(?:start|begin|onset|offset|duration|annotations|audio_filepath)', re.I
)


def read_json(text: str, file: LabelFile) -> None:
    """Raises MissingColumnError for JSON that has no timed labels."""
    if not _NAMES_A_TIME.search(text):
        raise MissingColumnError(f"{file.path} has no timed labels. Export them again.")
    objects = json_objects(text, file.path)
    if text.lstrip().startswith("["):
        file.unit = "entry"
    if not (read := _reader_for(objects[0][1] if objects else {})):
        add_rows(table_of_records(file.path, objects, []), file)
        return
    for number, content in objects:
        try:
            read(content, number, file)
        except ValueError as error:
            file.problems.append((number, str(error)))
        except (LookupError, TypeError, AttributeError) as error:
            found = f"a field is missing or has the wrong type ({error})"
            file.problems.append((number, f"{found}; export the file again"))


def _reader_for(first: _Object) -> _Reader | None:
    readers: dict[str, _Reader] = {
        "supervisions": _add_cut,
        "recording_id": _add_supervision,
        "sources": _add_recording,
        "audio_filepath": _add_nemo,
        "annotations": _add_task,
        "annotation_id": _add_short_task,
    }
    return next((read for key, read in readers.items() if key in first), None)


def _seconds(value: object) -> float:
    return seconds_in(str(value))


def _add_recording(recording: _Object, number: int, file: LabelFile) -> None:
    if (source := recording["sources"][0])["type"] == "file":
        file.audio_paths[recording["id"]] = source["source"]


def _add_cut(cut: _Object, number: int, file: LabelFile) -> None:
    """A cut's supervisions count from its own start, and only the cut was labelled."""
    _add_recording(cut["recording"], number, file)
    start_s = _seconds(cut["start"])
    entry = file.entry(cut["recording"]["id"], number)
    entry.labelled.append((start_s, start_s + _seconds(cut["duration"])))
    for supervision in cut["supervisions"]:
        _add_supervision(supervision, number, file, start_s)


def _add_supervision(
    supervision: _Object, number: int, file: LabelFile, offset_s: float = 0
) -> None:
    recording, custom = supervision["recording_id"], supervision.get("custom") or {}
    start_s = offset_s + _seconds(supervision["start"])
    times_s = start_s, start_s + _seconds(supervision["duration"])
    label = custom.get("label") or custom.get("event_label") or custom.get("audio_event")
    _add_spoken(file, recording, number, times_s, label, supervision)
    for kind, items in (supervision.get("alignment") or {}).items():
        for item in items:  # Their times count from the start of the recording, even in a cut.
            symbol, start, duration, *_ = item.values() if isinstance(item, dict) else item
            if symbol:
                item_s = _seconds(start), _seconds(start) + _seconds(duration)
                file.add(recording, number, item_s, symbol, tier=f"{kind}s")


def _add_nemo(content: _Object, number: int, file: LabelFile) -> None:
    recording, start_s = content["audio_filepath"], _seconds(content.get("offset") or 0)
    duration = content.get("duration")
    end_s = math.inf if duration is None else start_s + _seconds(duration)
    if content.get("rttm_filepath"):  # For diarisation, the line says which part was labelled.
        file.is_map_only = True
        file.entry(recording, number).labelled.append((start_s, end_s))
        file.includes += filter(None, [content["rttm_filepath"], content.get("uem_filepath")])
    elif duration is None:
        raise ValueError("the line has no duration; add it, in seconds")
    else:
        _add_spoken(file, recording, number, (start_s, end_s), content.get("label"), content)


def _add_spoken(
    file: LabelFile,
    recording: str,
    number: int,
    times_s: tuple[float, float],
    label: object,
    content: _Object,
) -> None:
    speaker, text = content.get("speaker"), content.get("text") or ""
    name = next((str(each) for each in (label, speaker) if each not in (None, "")), text)
    is_speaker = label in (None, "") and speaker not in (None, "")
    file.add(recording, number, times_s, name, text=text, is_speaker=is_speaker)


def _add_task(task: _Object, number: int, file: LabelFile) -> None:
    """Of a task's annotations, the one marked as the ground truth counts, or else the last."""
    if not (done := [each for each in task["annotations"] if not each.get("was_cancelled")]):
        return
    results = max(reversed(done), key=lambda each: bool(each.get("ground_truth")))["result"]
    timed = [each for each in results if "start" in each.get("value", {})]
    texts = {each.get("id"): each["value"]["text"] for each in timed if "text" in each["value"]}
    regions = [
        (each["from_name"], each["value"], " ".join(texts.get(each.get("id"), ())))
        for each in timed
        if "labels" in each["value"]
    ]
    _add_regions(task["data"], regions, number, file)


def _add_short_task(task: _Object, number: int, file: LabelFile) -> None:
    """The export that Label Studio calls JSON-MIN. It has a task once for each annotation."""
    regions = [
        (control, value, "")
        for control, values in task.items()
        if isinstance(values, list)
        for value in values
        if isinstance(value, dict) and "start" in value
    ]
    _add_regions(task, regions, number, file)


def _add_regions(
    data: _Object, regions: Iterable[tuple[str, _Object, str]], number: int, file: LabelFile
) -> None:
    """A region is the name of its control, its times and labels, and its text."""
    addresses = (data.get(key) for key in ("audio", "url", "audio_url", "video", *data))
    address = next((each for each in addresses if each and isinstance(each, str)), "")
    recording = unquote(_SERVED_FROM.sub("", address).partition("?")[0])
    file.entry(recording, number).marks.clear()
    for control, value, text in regions:
        times_s = _seconds(value["start"]), _seconds(value["end"])
        tier = "" if control in ("label", "labels") else control
        for label in value.get("labels") or [""]:
            file.add(recording, number, times_s, label, tier, text)
