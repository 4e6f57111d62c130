"""Gathering what all the label files say about each recording."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from earmark.core.errors import InputError, suggestion
from earmark.core.remarks import remark
from earmark.core.text import natural_order
from earmark.corpora.corpus import (
    Corpus,
    LabelSettings,
    Mark,
    MissingCorpus,
    Recording,
    Stretch,
    Timing,
    name_within,
)
from earmark.corpora.timed import meanings
from earmark.corpora.timed.finding import REVIEWED_SUFFIX, label_files
from earmark.corpora.timed.label_file import Entry, LabelFile
from earmark.corpora.timed.matching import RecordingIndex

_LAYOUT = (
    "a folder of recordings with their timed labels beside them, or in the file that `labels` "
    "names: Audacity, TextGrid, RTTM, SRT, WebVTT, Raven, DCASE, Lhotse, NeMo or Label Studio"
)
#: Rounding leaves gaps between stretches that were labelled one after the other.
_NEGLIGIBLE_S = 0.05


@dataclass
class _Gathered:
    marks: list[Mark] = field(default_factory=list)
    unlabelled: list[Stretch] = field(default_factory=list)
    #: Where each file first names the recording. A file that only maps it is not counted.
    places: list[str] = field(default_factory=list)
    group: str | None = None

    def add(self, entry: Entry, file: LabelFile, speakers: bool | None) -> None:
        self.marks += meanings.interpreted(entry.marks, speakers)
        self.unlabelled += [*entry.unlabelled, *_outside(entry.labelled)]
        self.group = entry.group or self.group
        if not file.is_map_only:
            self.places.append(file.place(entry.line))


def read_timed(path: Path, settings: LabelSettings) -> Iterator[Recording]:
    """Yield each whole recording. One without labels, and labels without one, have a `fault`."""
    root, named = (path, settings.labels) if path.is_dir() else (path.parent, path)
    index = RecordingIndex(root)
    if not index.paths and root == path and not named:
        raise MissingCorpus(f"{root} has no audio. Expected {_LAYOUT}.")
    gathered: dict[Path, _Gathered] = {each: _Gathered() for each in index.paths}
    yield from _gather(list(label_files(root, named)), index, gathered, settings.speakers)
    tiers = _chosen_tiers({m.tier for each in gathered.values() for m in each.marks}, settings)
    spellings = _spellings(gathered)
    names = {each: name_within(root, each) for each in gathered}
    groups = _groups(gathered, names)
    for audio_path, name in names.items():
        own = gathered.pop(audio_path)
        yield _recording(audio_path, name, own, tiers, spellings, groups[audio_path])


def _gather(
    files: list[LabelFile],
    index: RecordingIndex,
    gathered: dict[Path, _Gathered],
    speakers: bool | None,
) -> Iterator[Recording]:
    """Fill `gathered`, and yield a faulty recording for each entry that has no audio."""
    audio_paths = {id_: path for file in files for id_, path in file.audio_paths.items()}
    for file in sorted(files, key=_is_reviewed):
        for name in list(file.entries):
            entry = file.entries.pop(name)
            try:
                path = index.find(audio_paths.get(name, name), file)
            except ValueError as error:
                if not file.is_map_only:
                    place, shown = file.place(entry.line), Path(name or file.name)
                    yield Recording(shown, shown.name, listed_at=place, fault=str(error))
                continue
            own = gathered.setdefault(path, _Gathered())
            if _is_reviewed(file):
                if own.places:
                    remark(
                        f"a file that ends in {REVIEWED_SUFFIX} replaces the other labels of its "
                        "recording, so change the labels there"
                    )
                own.marks = [mark for mark in own.marks if meanings.is_fine_tier(mark.tier)]
                own.unlabelled.clear()
            own.add(entry, file, speakers)


def _is_reviewed(file: LabelFile) -> bool:
    return file.name.endswith(REVIEWED_SUFFIX)


def _recording(
    path: Path,
    name: str,
    own: _Gathered,
    tiers: set[str] | None,
    spellings: Mapping[str, str],
    group: str,
) -> Recording:
    present = {mark.tier for mark in own.marks}
    tiers = meanings.default_tiers(present) if tiers is None else tiers
    fault = None
    if not own.places:
        fault = "it has no labels; add a label file with its name, or move it out of the folder"
    for mark in own.marks:
        if fault := _fault_in(mark):
            own.places.insert(0, mark.place)
            break
    marks, unlabelled = [], own.unlabelled
    for mark in sorted(own.marks, key=lambda mark: (mark.start_s, mark.end_s, mark.label)):
        if not meanings.is_unknown(mark.label) or meanings.is_fine_tier(mark.tier):
            label = spellings.get(mark.label, mark.label)
            marks.append(mark if label == mark.label else mark._replace(label=label))
        elif mark.tier in tiers or not mark.tier:
            unlabelled.append(mark.times_s)
    unlabelled = sorted({(start, end) for start, end in unlabelled if end - start > _NEGLIGIBLE_S})
    return Recording(
        path,
        name,
        group=group,
        tags={"folder": name.rpartition("/")[0]} if "/" in name.lstrip("./") else {},
        listed_at=next(iter(own.places), None),
        marks=tuple(marks),
        fault=fault,
        timing=Timing(frozenset(tiers), tuple(unlabelled)),
    )


def _fault_in(mark: Mark) -> str | None:
    start_s, end_s = mark.times_s
    if end_s < start_s:
        return (
            f"the label '{mark.label:.40}' ends at {end_s:g} s, before its start at {start_s:g} s; "
            "swap or correct the times"
        )
    if start_s < -_NEGLIGIBLE_S:
        return f"the label '{mark.label:.40}' starts at {start_s:g} s; correct the time"
    return None


def _outside(stretches: Sequence[Stretch]) -> Iterator[Stretch]:
    """All that the stretches do not cover. No stretches means that all is covered."""
    reached_s = 0.0
    for start_s, end_s in sorted(stretches):
        yield reached_s, start_s
        reached_s = max(reached_s, end_s)
    if stretches:
        yield reached_s, math.inf


def _chosen_tiers(present: set[str], settings: LabelSettings) -> set[str] | None:
    if not settings.tier:
        return None
    spelt = {tier.casefold(): tier for tier in sorted(present)}
    for tier in (tier for tier in settings.tier if tier.casefold() not in spelt):
        named = present - {""}
        remedy = suggestion(tier, named) if named else "They have no tiers, so leave out `tier`."
        raise InputError(f"The labels have no tier '{tier}'. {remedy}")
    wanted = {tier.casefold() for tier in settings.tier}
    return {tier for tier in present if tier.casefold() in wanted}


def _spellings(gathered: Mapping[Path, _Gathered]) -> dict[str, str]:
    """`Dog` and `dog` would otherwise be two sounds. Each becomes the commonest spelling."""
    counts = Counter(
        mark.label
        for own in gathered.values()
        for mark in own.marks
        if not meanings.is_fine_tier(mark.tier)
    )
    commonest: dict[str, str] = {}
    spellings = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        plain = unicodedata.normalize("NFKC", label).casefold().replace("_", " ").rstrip(".")
        if (usual := commonest.setdefault(plain, label)) != label:
            remark(f"the label '{label}' was read as '{usual}'")
            spellings[label] = usual
    return spellings


def _groups(gathered: Mapping[Path, _Gathered], names: Mapping[Path, str]) -> dict[Path, str]:
    """Recordings that share a speaker, or a stated group, get the name of the first of them."""
    from scipy.cluster.hierarchy import DisjointSet

    linked = DisjointSet(gathered)
    sharing: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path, own in gathered.items():
        speakers = {mark.label for mark in own.marks if mark.is_speaker}
        for speaker in (each for each in speakers if not meanings.is_local_id(each)):
            sharing["speaker", speaker].append(path)
        if own.group:
            sharing["group", own.group].append(path)
    for first, *others in sharing.values():
        for other in others:
            linked.merge(first, other)
    groups: dict[Path, str] = {}
    for members in linked.subsets():
        groups |= dict.fromkeys(members, min((names[each] for each in members), key=natural_order))
    return groups


TIMED = Corpus(lambda path, _: read_timed(path, LabelSettings()), _LAYOUT, read_timed=read_timed)
