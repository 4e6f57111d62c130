"""Which files of a Hugging Face data set hold its rows. It needs only their names and the card."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

import yaml

from earmark.benchmark.stored.item_files import ITEMS
from earmark.core.errors import InputError, suggestion
from earmark.core.text import read_text

CARD = "README.md"
#: For each file, by its name within the data set, its split if that is known.
DataFiles = dict[str, str | None]

_SPLITS = {"train", "validation", "valid", "val", "dev", "test", "eval"}
_SHARD = re.compile(r"(?:(?P<split>.+?)-(?=\d{5}-of-\d{5}))?(?P<number>\d{4,5})(?:-of-.*)?\.\w+")
_FOLDER = r"(?:[^/.][^/]*/)"
#: Without a card, the first of these layouts that has files counts. So a stray file does not.
_LAYOUTS = (
    rf"{_FOLDER}?data-[^/]*-of-[^/]*\.arrow",  # from `save_to_disk`
    rf"{_FOLDER}{{0,2}}[^/]+-\d{{5}}-of-\d{{5}}[^/]*\.parquet",  # from `push_to_hub`
    rf"{_FOLDER}{{1,2}}\d{{4}}\.parquet",  # the Hub's own conversion
    rf"{_FOLDER}?metadata\.(?:csv|jsonl|parquet)",
    rf"{_FOLDER}{{0,2}}(?:{'|'.join(_SPLITS)})\.parquet",
    rf"{_FOLDER}?[^/]+\.parquet",
    rf"data/{_FOLDER}[^/]+\.parquet",
)
_TABLE = re.compile(r".*\.(?:parquet|arrow|csv|tsv|jsonl?)")


def names_in(folder: Path) -> list[str]:
    if (folder / ITEMS).exists() or any(folder.glob(".earmark-*")):
        return []  # A damaged release must not pass for a table.
    found = (path for depth in range(3) for path in folder.glob("*/" * depth + "*"))
    tables = (path for path in found if _TABLE.fullmatch(path.name) and path.is_file())
    return [path.relative_to(folder).as_posix() for path in tables]


def subsets_of(folder: Path, names: Collection[str]) -> dict[str, DataFiles]:
    """The subsets that the card declares, or else those that the files' names show."""
    configs = _configs(folder)
    declared = {str(each.get("config_name", "default")): _files_of(each, names) for each in configs}
    # The Hub's conversion of a data set has none of the files that the card declares.
    return declared if any(declared.values()) else _by_layout(names)


def data_files(
    folder: Path, names: Collection[str], subset: str | None, shown: object
) -> DataFiles:
    """The files of one subset. `shown` is what a message calls the data set."""
    subsets = subsets_of(folder, names)
    if subset is None:
        marked = (str(c.get("config_name")) for c in _configs(folder) if c.get("default"))
        subset = next(iter(subsets)) if len(subsets) == 1 else next(marked, "default")
        if subset not in subsets and subsets:
            raise InputError(
                f"{shown} has several subsets ({', '.join(sorted(subsets))}). Choose one with "
                "--option subset=NAME."
            )
    elif subset not in subsets:
        raise InputError(f"{shown} has no subset '{subset}'. {suggestion(subset, subsets)}")
    if not subsets.get(subset):
        raise InputError(f"{shown} holds no table of the subset '{subset}'. Give the table's path.")
    return subsets[subset]


def row_prefix(file: Path, is_alone: bool) -> str:
    """What sets the rows of a data set's files apart, if they have no ids."""
    shard = _SHARD.fullmatch(file.name)
    split = _split_of(PurePosixPath(file.name)) or (
        file.parent.name if file.parent.name in _SPLITS else None
    )
    parts = [split if split != "test" else None, shard and int(shard["number"]) and shard["number"]]
    return "" if is_alone else "".join(f"{part}-" for part in parts if part)


def is_alone(file: PurePath, names: Collection[str] | None = None) -> bool:
    """False if the file is one of several of a data set, whose folder numbers the rows too.

    `names` are the paths of all files, if these are not on this machine.
    """
    folder = file.parent.parent if file.parent.name in _SPLITS else file.parent
    name = file.relative_to(folder).as_posix()
    if not any(re.fullmatch(layout, name) for layout in _LAYOUTS[:5]):
        return True
    pattern = "*/" * name.count("/") + f"*{file.suffix}"
    paths = Path(folder).glob(pattern) if names is None else map(PurePosixPath, names)
    beside = [each.relative_to(folder).as_posix() for each in paths if each.is_relative_to(folder)]
    return not any(name in files and len(files) > 1 for files in _by_layout(beside).values())


def _by_layout(names: Collection[str]) -> dict[str, DataFiles]:
    for layout in _LAYOUTS:
        subsets: dict[str, DataFiles] = defaultdict(dict)
        for path in (PurePosixPath(name) for name in sorted(names) if re.fullmatch(layout, name)):
            split = _split_of(path)
            folders = [part for part in path.parent.parts if part not in ("data", split)]
            subsets["/".join(folders) or "default"][str(path)] = split
        if subsets:
            return dict(subsets)
    return {}


def _split_of(path: PurePosixPath) -> str | None:
    if (shard := _SHARD.fullmatch(path.name)) and shard["split"] not in (None, "data"):
        return shard["split"]
    if path.stem in _SPLITS:
        return path.stem
    return (
        path.parent.name.removeprefix("partial-") if path.parent.name not in ("", "data") else None
    )


def _configs(folder: Path) -> list[dict[str, Any]]:
    text = read_text(folder / CARD) if (folder / CARD).is_file() else ""
    if not (front := re.match(r"\s*---\n(.*?)\n---", text, re.DOTALL)):
        return []
    try:
        card = yaml.safe_load(front[1])
    except yaml.YAMLError as error:
        raise InputError(
            f"{folder / CARD} begins with faulty YAML. Give the table's path."
        ) from error
    configs = card.get("configs") if isinstance(card, dict) else None
    return [each for each in configs if isinstance(each, dict)] if isinstance(configs, list) else []


def _files_of(config: dict[str, Any], names: Collection[str]) -> DataFiles:
    # `datasets` reads the patterns with this too.
    from fsspec.utils import glob_translate  # type: ignore[import-untyped]

    base = PurePosixPath(str(config.get("data_dir") or "."))
    within = {
        str(PurePosixPath(name).relative_to(base)): name
        for name in sorted(names)
        if _TABLE.fullmatch(name) and PurePosixPath(name).is_relative_to(base)
    }
    if not (entries := config.get("data_files")):
        subsets = _by_layout(within).values()
        return {within[name]: split for files in subsets for name, split in files.items()}
    if isinstance(entries, dict):
        entries = [{"split": split, "path": path} for split, path in entries.items()]
    files: DataFiles = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        split, paths = (
            (entry.get("split"), entry.get("path")) if isinstance(entry, dict) else (None, entry)
        )
        for pattern in paths if isinstance(paths, list) else [paths]:
            glob = re.sub(r"\*\*(?=[^/])", "**/*", str(pattern).removeprefix("./"))
            matches = re.compile(glob_translate(re.sub(r"(?<=[^/])\*\*", "*", glob))).fullmatch
            files |= {within[name]: split and str(split) for name in within if matches(name)}
    return files
