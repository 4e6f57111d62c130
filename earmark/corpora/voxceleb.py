"""`voxceleb`: VoxCeleb 1 and 2, with their gender tables and third parties' age tables."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.text import read_text
from earmark.corpora.corpus import Corpus, MissingCorpus, Recording, audio_files, name_within
from earmark.tables.rows import Row, read_table

_GENDERS = {"male": "Male", "female": "Female"}
_BANDS = {
    "18-30": "Young Adult (18-30)",
    "31-40": "Early Career (31-40)",
    "41-50": "Mid Career (41-50)",
    "51-70": "Senior (51-70)",
    "71+": "Elderly (71+)",
}
_YOUNGEST_IN = {band: int(band[:2]) for band in _BANDS}
_ID_COLUMNS = ("voxceleb1_id", "voxceleb2_id", "voxceleb_id")
_GENDER_TABLE = re.compile(r"vox.*meta.*\.(csv|tsv|txt|xlsx)", re.IGNORECASE)
_AGE_TABLE = re.compile(r"(age|final_dataframe).*\.(csv|tsv|txt|xlsx)|utt2age.*", re.IGNORECASE)


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    genders, subsets = _speakers(_tables(root, _GENDER_TABLE))
    ages = _ages(_tables(root, _AGE_TABLE)) if annotation == "age" else {}
    if annotation == "gender" and not genders:
        raise MissingCorpus(
            f"{root} has no vox1_meta.csv or vox2_meta.csv. Get them from "
            "https://www.robots.ox.ac.uk/~vgg/data/voxceleb/ and put them in that folder."
        )
    if annotation == "age" and not ages:
        raise MissingCorpus(
            f"{root} has no age table, and VoxCeleb itself has no ages. Put age-train.txt and "
            "age-test.txt from https://github.com/hechmik/voxceleb_enrichment_age_gender in that "
            "folder, or AgeVoxCeleb's utt2age files."
        )

    @cache  # A million recordings share a few thousand of these dictionaries.
    def tags_of(speaker: str) -> dict[str, str]:
        return {"speaker": speaker} | ({"subset": subsets[speaker]} if speaker in subsets else {})

    for path in audio_files(root):
        video, speaker = path.parent.name, path.parent.parent.name
        if annotation == "gender":
            label, reason = genders.get(speaker), "no table gives its speaker's gender"
        else:  # a speaker's videos span decades, so an age belongs to one video
            age = ages.get(f"{speaker}/{video}/{path.stem}", ages.get(f"{speaker}/{video}"))
            label = None if age is None else _band_of(age)
            reason = "no table gives its video's age" if age is None else "its speaker is under 18"
        yield Recording(
            path,
            name_within(root, path),
            label=label,
            group=speaker,
            tags=tags_of(speaker),
            excluded=None if label else reason,
        )


def _tables(root: Path, name: re.Pattern[str]) -> list[Path]:
    """Find tables in `root` or one folder below.

    If there are none, look in the two folders above, because `root` may be a sub-folder such as
    VoxCeleb2/test/aac.
    """
    below = [*root.glob("*"), *root.glob("*/*")]
    for candidates in (below, *(folder.glob("*") for folder in root.parents[:2])):
        if found := [path for path in candidates if name.fullmatch(path.name) and path.is_file()]:
            return sorted(found, key=lambda path: path.name)
    return []


def _speakers(tables: list[Path]) -> tuple[dict[str, str], dict[str, str]]:
    """Return each speaker's gender and subset. If the tables disagree, VoxCeleb 2's is used."""
    rows = [
        row
        for path in tables
        for row in read_table(path, [_ID_COLUMNS, "gender"]).convert(_speaker)
    ]
    genders = {speaker: gender for speaker, gender, _ in rows if gender}
    return genders, {speaker: subset for speaker, _, subset in rows if subset}


def _speaker(row: Row) -> tuple[str, str | None, str]:
    spellings = {"m": "male", "f": "female", "male": "male", "female": "female", "": None}
    if (gender := row["gender"].lower()) not in spellings:
        raise ValueError(f"the gender should be m or f, not '{row['gender']}'")
    return _id_in(row), spellings[gender], row["set"]


def _id_in(row: Row) -> str:
    return next(filter(None, (row[column] for column in _ID_COLUMNS)), "")


def _ages(tables: list[Path]) -> dict[str, float]:
    """Return the ages by `speaker/video` or by `speaker/video/utterance`."""
    ages: dict[str, float] = {}
    for path in tables:
        if path.name.lower().startswith("utt2age"):
            ages.update(_utterance_ages(path))
        else:
            table = read_table(path, [_ID_COLUMNS, "video_id", "speaker_age"])
            ages.update(filter(None, table.convert(_video_age)))
    return ages


def _video_age(row: Row) -> tuple[str, float] | None:
    if row["speaker_age"].lower() in ("", "nan", "na", "n/a"):
        return None
    return f"{_id_in(row)}/{row['video_id']}", _years(row["speaker_age"])


def _utterance_ages(path: Path) -> Iterator[tuple[str, float]]:
    for number, words in enumerate(map(str.split, read_text(path).split("\n")), 1):
        try:
            if words:
                yield re.sub(r"\.\w+$", "", words[0]), _years(words[-1])
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}.") from None


def _years(text: str) -> float:
    if not re.fullmatch(r"-?\d{1,3}([.,]\d+)?([eE]\+?0*\d)?", text):
        raise ValueError(f"the age should be a number of years, not '{text}'")
    return float(text.replace(",", "."))


def _band_of(age: float) -> str | None:
    reached = [band for band, youngest in _YOUNGEST_IN.items() if age >= youngest]
    return reached[-1] if reached else None


VOXCELEB = Corpus(
    _read,
    layout="<speaker>/<video>/*.wav or .m4a, with vox1_meta.csv or vox2_meta.csv, from "
    "https://www.robots.ox.ac.uk/~vgg/data/voxceleb/",
    annotations=("gender", "age"),
    wordings={"gender": _GENDERS, "age": _BANDS},
    is_chronological=True,
)
