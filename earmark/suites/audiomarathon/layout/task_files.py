"""Where the release keeps each task, and the names of the fields in its rows."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Any

from earmark.core.errors import InputError
from earmark.core.json_text import parse_json
from earmark.core.text import read_text
from earmark.formats.answer_cells import option_of_equal_value

TRANSCRIPTS = "librispeech-long/test-clean"
#: The entry in a task's first item's `published` that keeps what the file held besides rows.
ENVELOPE = "_file"


@dataclass(frozen=True)
class TaskLayout:
    task: str
    #: The path from the release's root folder.
    file: str
    #: A field that identifies this task's rows.
    unique_field: str
    #: The audio folders, relative to the file. The usual one comes first.
    audio_folders: tuple[str, ...] = ("",)
    #: The name of our tag for the label, and the name of the row's field for it.
    label: tuple[str, str] | None = None
    group_field: str | None = None
    #: If the file holds an object, the field that holds the rows.
    rows_field: str | None = None
    options: int = 4
    answer_is_text: bool = False
    path_field: str = "path"
    answer_field: str = "answer_gt"
    #: The row's `task_name`, where it is known.
    title: str | None = None


LAYOUTS = (
    TaskLayout(
        "scr",
        "race_audio/race_benchmark.json",
        "question_idx",
        group_field="article_id",
        path_field="audio_path",
        answer_field="answer",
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
        rows_field="tasks",
    ),
    TaskLayout(
        "er",
        "VESUS/audio_emotion_dataset.json",
        "emotion_label",
        label=("emotion", "emotion_label"),
        group_field="person_id",
    ),
    TaskLayout(
        "sd",
        "HAD/concatenated_audio/had_audio_classification_task.json",
        "duration_seconds",
        ("", "concatenated_audio"),
        ("authenticity", "category"),
        rows_field="samples",
        options=2,
        answer_is_text=True,
        title="Audio_Authenticity_Classification",
    ),
    TaskLayout(
        "sar",
        "VoxCeleb/concatenated_audio/age_classification_task_meta.json",
        "speaker_age",
        ("wav", ""),
        group_field="speaker_id_original",
        options=5,
        answer_is_text=True,
    ),
    TaskLayout(
        "sgr",
        "VoxCeleb/concatenated_audio/gender_id_task_meta.json",
        "speaker_id_original",
        ("wav", ""),
        group_field="speaker_id_original",
        options=2,
        answer_is_text=True,
        title="Speaker_Gender_Identification_From_Concatenated_Audio",
    ),
)


def task_files(path: Path) -> list[tuple[TaskLayout, Path]]:
    """Find the task files in the release's root or in one task's folder, or recognise one file."""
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
        content = parse_json(read_text(file), file)
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON ({error}). Download it again.") from None
    if isinstance(content, list):
        return content, {}
    for name in ("tasks", "samples", "data") if isinstance(content, dict) else ():
        if isinstance(content.get(name), list):
            return content.pop(name), content
    raise InputError(f"{file} holds no list of rows. Download it again.")


def option_named(answer: str, choices: tuple[str, ...]) -> str:
    """Return the option that the answer names by its letter or text, or else the answer itself."""
    by_letter = dict(zip(ascii_uppercase, choices, strict=False))
    by_text = {choice.strip().casefold(): choice for choice in choices}
    named = by_letter.get(answer.strip().upper()) or by_text.get(answer.strip().casefold())
    return named or option_of_equal_value(answer, choices) or answer


def _layout_of(file: Path) -> TaskLayout | None:
    for layout in LAYOUTS:
        if PurePosixPath(layout.file).name == file.name:
            return layout
    try:
        rows = read_rows(file)[0] if file.suffix.lower() == ".json" else []
    except InputError:
        return None
    fields = set(rows[0]) if rows and isinstance(rows[0], dict) else set()
    return next(
        (k for k in LAYOUTS if {k.unique_field, k.path_field, k.answer_field} <= fields), None
    )
