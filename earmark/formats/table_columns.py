"""Which columns of a table of questions hold the question, options, answer, audio and so on."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.core.errors import InputError
from earmark.core.records import Settings
from earmark.core.text import natural_order
from earmark.formats.columns import Source, named_source, only_candidate
from earmark.formats.option_cells import LIST_COLUMNS, option_columns
from earmark.formats.table_files import EMBEDDED
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row, Table

TRANSCRIPT_COLUMNS = ("transcript", "transcription")
#: For each field, the columns that hold it unless an option names another.
USUAL_COLUMNS = {
    "id": ("id", "uid", "question_id", "key"),
    "question": ("question", "prompt", "instruction"),
    "choices": LIST_COLUMNS,
    "answer": ("answer", "answer_gt", "correct_answer", "label"),
    "other_answers": ("other_answers",),
    "audio": ("audio_id", "audio_path", "audio", "path", "file_name", "file"),
    "task": ("task",),
    "group": ("group",),
    "split": ("split",),
    "thinking": ("thinking",),
    "kind": ("kind",),
}
#: These names have other uses too, so they count only if a table has no usual column of answers.
_RARER_ANSWER_COLUMNS = (
    "answers",
    "answer_index",
    "answer_idx",
    "reference",
    "references",
    "ground_truth",
)
KINDS = ("choice", "open", "transcript")

_ONE_OF_SEVERAL_CLIPS = re.compile(r"(?P<before>.*?)(?:_?\d+|_[a-h])(?P<after>(?:_\w+)?)")


class TableOptions(Settings):
    """Each field's column, or a pattern such as `{task}/{path}`."""

    id: str | None = None
    question: str | None = None
    #: One column that holds a list, or several separated by commas.
    choices: str | None = None
    answer: str | None = None
    other_answers: str | None = None
    #: Several are separated by commas, in the order heard. "none" means that there is no audio.
    audio: str | None = None
    task: str | None = None
    group: str | None = None
    split: str | None = None
    thinking: str | None = None
    kind: str | None = None
    #: If the answers are indexes, the index of the first option. "none" means that they are not.
    first_index: int | Literal["none"] | None = None
    #: What a row without options asks for.
    answers: Literal["open", "transcript"] | None = None
    #: The folder that the audio paths start from, if it is not the table's.
    audio_root: Path | None = None


def find_sources(table: Table, options: TableOptions) -> dict[str, list[Source]]:
    """For each field, where its values are. Only the options and the audio can have several."""
    found: dict[str, list[Source]] = {}
    for field in USUAL_COLUMNS:
        given: str | None = getattr(options, field)
        if given == "none" and "none" not in table.columns:
            found[field] = []
        elif given is not None:
            names = given.split(",") if field in ("choices", "audio") else [given]
            found[field] = [named_source(table, field, name) for name in names]
    named = {column for each in found.values() for source in each for column in source.columns}
    free = [column for column in table.columns if column not in named]
    return {
        field: found[field] if field in found else _usual_sources(table, field, free)
        for field in USUAL_COLUMNS
    }


def audio_entries(row: Row, column: str) -> list[Any]:
    """The cell's clips. Each is a path, or a mapping as `datasets` writes audio."""
    cell = row.raw.get(column)
    if isinstance(cell, list | dict):
        return [each for each in (cell if isinstance(cell, list) else [cell]) if each]
    text = row[column]
    if looks_like_a_list(text) and not _has_audio_suffix(text):  # "[live] a.wav" is a name
        return list(filter(None, row.texts(column) or ()))
    listed = [each.strip() for each in re.split(r"[\n|;,]", text) if each.strip()]
    return listed if all(map(_has_audio_suffix, listed)) else [text]


def _usual_sources(table: Table, field: str, free: list[str]) -> list[Source]:
    candidates = [name for name in USUAL_COLUMNS[field] if name in free]
    if field == "audio":
        return _audio_sources(table, candidates, free)
    if field == "id" and "id" in candidates:
        return [Source("id")]
    if field == "kind":  # With other values, the column is a tag.
        values = {row["kind"].casefold() for row in table.rows}
        candidates = candidates if values <= {"", *KINDS} else []
    if field == "answer" and not candidates:
        # Beside a question, a transcript is what the clip says, and not the answer.
        transcripts = () if _has_question(table) else TRANSCRIPT_COLUMNS
        candidates = [name for name in (*_RARER_ANSWER_COLUMNS, *transcripts) if name in free]
    if source := only_candidate(table, field, candidates):
        return [source]
    lettered = option_columns(free, bare_letters=True) if field == "choices" else {}
    return list(map(Source, lettered))


def _has_question(table: Table) -> bool:
    return any(name in table.columns for name in USUAL_COLUMNS["question"])


def _audio_sources(table: Table, usual: list[str], free: list[str]) -> list[Source]:
    """Columns are recognised by their content too, so that no clip is left out by its name."""
    not_heard = {"id", "group", "url", *USUAL_COLUMNS["answer"], *USUAL_COLUMNS["choices"]}
    others = [name for name in free if name not in not_heard]
    embedded = [name for name in others if any(EMBEDDED in row[name] for row in table.rows)]
    candidates = embedded or [name for name in others if holds_audio_paths(table, name)]
    candidates = candidates or usual or [n for n in free if re.fullmatch(r"audio_?\d+", n)]
    series = set(map(_series_of, candidates))
    if not embedded and series == set(candidates):
        # A column such as `source` may name the files from which the clips were cut.
        candidates = [name for name in candidates if name in usual] or candidates
    if len(series) == 1:  # such as audio_1 and audio_2, or audio and audio2
        ordered = sorted(candidates, key=lambda name: (name not in series, natural_order(name)))
        return list(map(Source, ordered))
    try:
        source = only_candidate(table, "audio", candidates)
    except InputError as error:
        raise InputError(f"{error} To play them all, write audio={','.join(candidates)}.") from None
    return [source] if source else []


def _series_of(column: str) -> str:
    """The column's name without its number, if it has one."""
    numbered = _ONE_OF_SEVERAL_CLIPS.fullmatch(column)
    return numbered["before"] + numbered["after"] if numbered else column


def holds_audio_paths(table: Table, column: str) -> bool:
    cells = [row[column].rstrip("]})'\" ") for row in table.rows if row[column]]
    paths = [cell for cell in cells if _has_audio_suffix(cell) and "://" not in cell]
    return 2 * len(paths) > len(cells)


def _has_audio_suffix(text: str) -> bool:
    return PureWindowsPath(text[-20:]).suffix.lower() in AUDIO_SUFFIXES
