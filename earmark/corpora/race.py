"""`race`: reading comprehension, as one JSON file per passage or one table row per question."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.core.json_text import parse_json
from earmark.core.storage.files import writable
from earmark.core.text import read_text
from earmark.corpora.corpus import files_below, name_within
from earmark.corpora.passages import Passage, PassageCorpus, PassageQuestion
from earmark.tables.rows import Row, Table, read_table

_COLUMNAR_SUFFIXES = {".parquet", ".arrow"}
_SUFFIXES = {".txt", ".json", ".jsonl", ".csv", ".tsv", ".xlsx", *_COLUMNAR_SUFFIXES}
_NOT_DATA = re.compile(r"readme|licen[cs]e|dataset_|state\.json", re.IGNORECASE)
_OPTION_COLUMNS = ("options", "a", "option_a", "choice_a")


def _read(path: Path) -> Iterable[Passage]:
    files = [file for file in files_below(path, _SUFFIXES) if not _NOT_DATA.match(file.name)]
    passages: dict[str, Passage] = {}
    for file in [path] if path.is_file() else files:
        name = file.name if file == path else name_within(path, file)
        for passage in [_from_file(file, name)] if file.suffix == ".txt" else _from_rows(file):
            known = passages.setdefault(passage.name, passage)
            if known.text != passage.text:
                raise InputError(f"{file}: two articles are called '{passage.name}'. Rename one.")
            # Hugging Face has each question twice: under its level, and under `all`.
            questions = tuple(dict.fromkeys([*known.questions, *passage.questions]))
            passages[passage.name] = replace(known, questions=questions)
    return passages.values()


def _from_file(file: Path, name: str) -> Passage:
    """Read one passage. RACE's files end in .txt, but they contain JSON."""
    try:
        content = parse_json(read_text(file), file, strict=False)
        parts = zip(content["questions"], content["options"], content["answers"], strict=True)
        questions = tuple(_question(*part) for part in parts)
        id_ = str(content.get("id") or name)
        return Passage(id_, writable(content["article"]).strip(), questions, _tags(file, id_))
    except (InputError, ValueError, KeyError, TypeError) as error:
        fault = f"it is not RACE's JSON with article, questions, options and answers ({error})"
        return Passage(name, tags=_tags(file, name), fault=fault)


def _from_rows(file: Path) -> list[Passage]:
    def passage_of(row: Row) -> Passage:
        article = row.required("article")
        name = (
            row["example_id"] or f"passage-{digest_of(unicodedata.normalize('NFC', article))[:12]}"
        )
        question = _question(row.required("question"), _options(row), row.required("answer"))
        return Passage(name, article, (question,), _tags(file, name))

    if file.suffix in _COLUMNAR_SUFFIXES:
        return _columnar_table(file).convert(passage_of)
    return read_table(file, ["article", "question", _OPTION_COLUMNS, "answer"]).convert(passage_of)


def _columnar_table(file: Path) -> Table:
    import pyarrow.ipc
    import pyarrow.parquet

    try:
        is_parquet = file.suffix == ".parquet"
        content = (
            pyarrow.parquet.read_table(file)
            if is_parquet
            else pyarrow.ipc.open_stream(file).read_all()
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{file} cannot be read ({error}). Download it again.") from error
    rows = tuple(Row(number, raw) for number, raw in enumerate(content.to_pylist(), 1))
    return Table(file, tuple(content.column_names), rows)


def _options(row: Row) -> list[str]:
    if isinstance(listed := row.raw.get("options"), list):
        return listed
    if not row["options"]:
        cells = (row[x] or row[f"option_{x}"] or row[f"choice_{x}"] for x in ascii_lowercase)
        return list(takewhile(bool, cells))
    listed = row.nested("options")
    return listed if isinstance(listed, list) else []


def _question(text: str, options: list[str], letter: str) -> PassageQuestion:
    letters = list(ascii_uppercase[: len(options)])
    if len(options) < 2:
        raise ValueError('give at least two options, as a list like ["Rain", "Work"]')
    if (answer := str(letter).strip().upper()) not in letters:
        raise ValueError(f"the answer should be a letter from A to {letters[-1]}, not '{letter}'")
    return PassageQuestion(_tidied(text), tuple(map(_tidied, options)), letters.index(answer))


def _tidied(text: object) -> str:
    return writable(" ".join(str(text).split()))


def _tags(file: Path, name: str) -> dict[str, str]:
    place = "/".join([*file.parts[-3:], name]).lower()
    levels = re.findall(r"(?<![a-z])(high|middle)(?![a-z])", place)
    subsets = re.findall(r"(?<![a-z])(train|dev|validation|test)(?![a-z])", place)
    tags = {"level": levels[-1]} if levels else {}
    return tags | ({"subset": subsets[-1].replace("validation", "dev")} if subsets else {})


RACE = PassageCorpus(
    _read,
    layout="<split>/<high|middle>/*.txt from https://www.cs.cmu.edu/~glai1/data/race/, or the "
    "Parquet files of https://huggingface.co/datasets/ehovy/race",
)
