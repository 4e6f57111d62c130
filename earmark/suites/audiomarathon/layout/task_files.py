"""Where the release keeps each task, and what its rows call things."""

import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Any

from earmark.core.errors import InputError
from earmark.core.text import read_text

TRANSCRIPTS = "librispeech-long/test-clean"
#: In the `published` of a task's first item: what its file held besides the rows.
ENVELOPE = "_file"


@dataclass(frozen=True)
class TaskLayout:
    task: str
    #: From the release's root.
    file: str
    #: The key by which its rows are told from the other tasks'.
    telltale: str
    #: Beside the file: where the audio is, and then where else it is found.
    audio_folders: tuple[str, ...] = ("",)
    #: Our tag for the label, and the row's key for it.
    label: tuple[str, str] | None = None
    group_key: str | None = None
    #: If the file is an object, its key for the rows.
    rows_key: str | None = None
    options: int = 4
    key_is_text: bool = False
    path_key: str = "path"
    answer_key: str = "answer_gt"
    #: The row's `task_name`, where it is known.
    title: str | None = None


LAYOUTS = (
    TaskLayout(
        "scr",
        "race_audio/race_benchmark.json",
        "question_idx",
        group_key="article_id",
        path_key="audio_path",
        answer_key="answer",
    ),
    TaskLayout("ser", "SLUE/merged_audio_data.json", "entity_count"),
    TaskLayout(
        "asc",
        "TAU/concatenated_resampled/acoustic_scene_task_meta.json",
        "scene_label",
        ("", "concatenated_resampled"),
        ("scene", "scene_label"),
        title="Acoustic_Scene_Classification",
    ),
    TaskLayout(
        "mc",
        "GTZAN/concatenated_audio/music_genre_classification_meta.json",
        "genre_label",
        ("wav", ""),
        ("genre", "genre_label"),
        title="Music_Genre_Classification",
    ),
    TaskLayout(
        "sed",
        "DESED/DESED_dataset/concatenated_audio/desed_sound_event_detection_task.json",
        "correct_event",
        label=("event", "correct_event"),
        rows_key="tasks",
    ),
    TaskLayout(
        "er",
        "VESUS/audio_emotion_dataset.json",
        "emotion_label",
        label=("emotion", "emotion_label"),
        group_key="person_id",
    ),
    TaskLayout(
        "sd",
        "HAD/concatenated_audio/had_audio_classification_task.json",
        "duration_seconds",
        ("", "concatenated_audio"),
        ("authenticity", "category"),
        rows_key="samples",
        options=2,
        key_is_text=True,
        title="Audio_Authenticity_Classification",
    ),
    TaskLayout(
        "sar",
        "VoxCeleb/concatenated_audio/age_classification_task_meta.json",
        "speaker_age",
        ("wav", ""),
        group_key="speaker_id_original",
        options=5,
        key_is_text=True,
    ),
    TaskLayout(
        "sgr",
        "VoxCeleb/concatenated_audio/gender_id_task_meta.json",
        "speaker_id_original",
        ("wav", ""),
        group_key="speaker_id_original",
        options=2,
        key_is_text=True,
        title="Speaker_Gender_Identification_From_Concatenated_Audio",
    ),
)


def task_files(path: Path) -> list[tuple[TaskLayout, Path]]:
    """Given the release's root, one task's folder, or one task's file under any name."""
    if path.is_file():
        return [(layout, path)] if (layout := _layout_of(path)) else []
    found = []
    for layout in LAYOUTS:
        parts = PurePosixPath(layout.file).parts
        places = [path.joinpath(*parts[first:]) for first in range(len(parts))]
        places.append(path / parts[0] / parts[-1])  # where the generators write two of them
        found += [(layout, place) for place in places if place.is_file()][:1]
    return found


def transcripts_folder(path: Path) -> Path | None:
    folder = path.parent / TRANSCRIPTS if path.name == "librispeech-long" else path / TRANSCRIPTS
    return folder if folder.is_dir() else None


def read_rows(file: Path) -> tuple[list[Any], dict[str, Any]]:
    """The rows, and whatever else the file holds."""
    try:
        content = json.loads(read_text(file))
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON ({error}). Download it again.") from None
    if isinstance(content, list):
        return content, {}
    for key in ("tasks", "samples", "data") if isinstance(content, dict) else ():
        if isinstance(content.get(key), list):
            return content.pop(key), content
    raise InputError(f"{file} holds no list of rows. Download it again.")


def keyed_option(key: str, choices: tuple[str, ...]) -> str:
    """The option that a key names by its text or letter. A faulty key stays as it is."""
    by_letter = dict(zip(ascii_uppercase, choices, strict=False))
    by_text = {choice.strip().casefold(): choice for choice in choices}
    return by_letter.get(key.strip().upper()) or by_text.get(key.strip().casefold(), key)


def _layout_of(file: Path) -> TaskLayout | None:
    for layout in LAYOUTS:
        if PurePosixPath(layout.file).name == file.name:
            return layout
    try:
        rows = read_rows(file)[0] if file.suffix.lower() == ".json" else []
    except InputError:
        return None
    keys = set(rows[0]) if rows and isinstance(rows[0], dict) else set()
    return next((k for k in LAYOUTS if {k.telltale, k.path_key, k.answer_key} <= keys), None)
