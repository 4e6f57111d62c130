"""Which columns of a table of questions hold the question, options, answer, audio and so on."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.core.errors import InputError
from earmark.core.records import Settings
from earmark.core.text import natural_order
from earmark.formats.columns import Source, named_source, only_candidate
from earmark.formats.option_cells import LIST_COLUMNS, option_columns
from earmark.formats.questions.files import EMBEDDED
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row, Table
from earmark.tables.time_columns import may_cut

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
    "kind": ("kind", "answer_kind"),
    "unit": ("unit",),
    "tolerance": ("tolerance",),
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
CAPTION_COLUMNS = ("caption", "captions")
RARER_QUESTION_COLUMNS = ("question_text", "questiontext")
KINDS = ("choice", "open", "transcript", "number", "span", "set")

_NUMBERED_ANSWER = re.compile(
    r"(?P<stem>answer|reference|ref|caption|ground_truth)_?(?P<number>\d+)"
)
_FURTHER_ANSWERS = re.compile(
    r"(?:accept(?:ed|able)|alt(?:ernat(?:e|ive))?|other)_(?:answer|reference)s?|(?:answer_)?aliases"
)
_WRONG_OPTION = re.compile(
    r"(?:distractor|(?:wrong|incorrect)_(?:answer|option))s?(?:_?\d+)?(?:_answer)?"
)

_ONE_OF_SEVERAL_CLIPS = re.compile(r"(?P<before>.*?)(?:_?\d+|_[a-h])(?P<after>(?:_\w+)?)")


class TableOptions(Settings):
    """Each field's column, or a pattern such as `{task}/{path}`."""

    id: str | None = None
    question: str | None = None
    #: One column that holds a list, or several separated by commas.
    choices: str | None = None
    answer: str | None = None
    #: Several are separated by commas.
    other_answers: str | None = None
    #: Several are separated by commas, in the order heard. "none" means that there is no audio.
    audio: str | None = None
    task: str | None = None
    group: str | None = None
    split: str | None = None
    thinking: str | None = None
    kind: str | None = None
    unit: str | None = None
    tolerance: str | None = None
    #: Where a clip begins and ends in its file. With `start=none`, the whole file is played.
    start: str | None = None
    end: str | None = None
    #: Columns, separated by commas, that become tags however long their cells are.
    tags: str | None = None
    #: The subset of a Hugging Face data set that has several.
    subset: str | None = None
    #: If the answers are indexes, the index of the first option. "none" means that they are not.
    first_index: int | Literal["none"] | None = None
    #: What a row without options asks for.
    answers: Literal["open", "transcript", "number", "span", "set"] | None = None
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
            names = given.split(",") if field in ("choices", "audio", "other_answers") else [given]
            found[field] = [named_source(table, field, name) for name in names]
    named = {column for each in found.values() for source in each for column in source.columns}
    free = [column for column in table.columns if column not in named]
    for field in (field for field in USUAL_COLUMNS if field not in found):
        found[field] = _usual_sources(table, field, free, found)
    return {field: found[field] for field in USUAL_COLUMNS}


def has_a_meaning(column: str) -> bool:
    """Whether a column of this name would be read as more than a tag."""
    patterns = (_NUMBERED_ANSWER, _FURTHER_ANSWERS, _WRONG_OPTION)
    is_usual = any(column in names for names in USUAL_COLUMNS.values())
    return is_usual or may_cut(column) or any(each.fullmatch(column) for each in patterns)


def wrong_option_columns(columns: Iterable[str]) -> list[str]:
    """Columns such as `distractor_1`, which give the options together with the answer."""
    return sorted(filter(_WRONG_OPTION.fullmatch, columns), key=natural_order)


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


def _usual_sources(
    table: Table, field: str, free: list[str], found: dict[str, list[Source]]
) -> list[Source]:
    candidates = [name for name in USUAL_COLUMNS[field] if name in free]
    if field == "audio":
        return _audio_sources(table, candidates, free)
    if field == "id" and "id" in candidates:
        return [Source("id")]
    if field == "kind":  # With other values, the column is a tag.
        candidates = [name for name in candidates if _holds_kinds(table, name)]
    if field == "question" and not candidates:
        candidates = [name for name in RARER_QUESTION_COLUMNS if name in free]
    if field == "other_answers":
        return list(map(Source, _further_answer_columns(table, free, found["answer"])))
    if field == "answer" and not candidates:
        # Beside a question, a transcript is what the clip says, and not the answer.
        transcripts = () if _has_question(table) else TRANSCRIPT_COLUMNS
        candidates = [name for name in (*_RARER_ANSWER_COLUMNS, *transcripts) if name in free]
        candidates = candidates or [name for name in CAPTION_COLUMNS if name in free]
        candidates = candidates or _numbered_answers(free)[:1]
    if source := only_candidate(table, field, candidates):
        return [source]
    lettered = option_columns(free, bare_letters=True) if field == "choices" else {}
    return list(map(Source, lettered))


def _holds_kinds(table: Table, column: str) -> bool:
    """A few other values are typing errors, which the rows then report."""
    values = [row[column].casefold() for row in table.rows if row[column]]
    is_near = (difflib.get_close_matches(value, KINDS, cutoff=0.8) for value in set(values))
    return all(is_near) or 2 * sum(value in KINDS for value in values) > len(values)


def _numbered_answers(columns: Iterable[str]) -> list[str]:
    return sorted(filter(_NUMBERED_ANSWER.fullmatch, columns), key=natural_order)


def _further_answer_columns(table: Table, free: list[str], answer: list[Source]) -> list[str]:
    taken = {column for source in answer for column in source.columns}
    # Captions beside an answer describe the clip.
    has_captions = any(column.startswith("caption") for column in taken)
    numbered = [
        name
        for name in _numbered_answers(free)
        if name not in taken and (has_captions or not name.startswith("caption"))
    ]
    if any(re.fullmatch(r"answer_?[01]", name) for name in numbered):
        listed = ",".join(numbered)
        raise InputError(
            f"{table.path}: the columns {listed} may be options or further answers. Add --option "
            f"choices={listed} or --option other_answers={listed}, or other_answers=none."
        )
    return [*filter(_FURTHER_ANSWERS.fullmatch, free), *numbered]


def _has_question(table: Table) -> bool:
    names = (*USUAL_COLUMNS["question"], *RARER_QUESTION_COLUMNS)
    return any(name in table.columns for name in names)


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
