"""A folder of recordings that is being labelled, and the records that the queue keeps in it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from earmark.annotation.labelling.regions import UNSURE, Region, regions_of, reviewed_path, within
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.audio.edits import Span
from earmark.core.records import Record
from earmark.core.storage.files import write_json
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import Log
from earmark.corpora.corpus import LabelSettings, Recording, Stretch, read_corpus
from earmark.corpora.timed.meanings import is_fine_tier

#: It is hidden, so that it does not count as a change of the corpus.
_STATE_FOLDER = ".earmark-labelling"
#: A browser decodes a whole clip before it draws it, and a person's attention is limited too.
_LONGEST_PART_S = 300
#: With more sounds than this, a page offers only those of its recording and those of `--label`.
_MOST_SOUNDS = 40
_SPARE_SPEAKERS = 2


class QueueSettings(Record):
    """What the maintainer has asked for so far."""

    format: Literal["earmark-labelling"] = "earmark-labelling"
    format_version: int = 1
    #: The labels to offer besides those that the recordings have.
    offered: tuple[str, ...] = ()
    #: The label file and `speakers` of the manifest, if the queue was started from a benchmark.
    labels: Path | None = None
    speakers: bool | None = None


class Offer(Record):
    """What one task shows."""

    format_version: Literal[1] = 1
    recording: str
    audio_digest: str
    part: Stretch
    regions: tuple[Region, ...]
    #: For each label that is offered, what a new region gets besides its times.
    kinds: tuple[Region, ...]
    #: How often the part had been finished before.
    round: int = 0
    key: str = ""


class Work(Record):
    """One version of a submitted page."""

    format_version: Literal[1] = 1
    id: str
    #: The id that all its versions share.
    annotation: str
    offer: str
    annotator: str
    decision: Literal["labelled", "broken", "skipped", "invalid"]
    regions: tuple[Region, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Part:
    recording: Recording
    whole: Span
    times_s: Stretch
    title: str

    @property
    def regions(self) -> set[Region]:
        return within(regions_of(self.recording, duration_of(self.whole)), self.times_s)


def duration_of(whole: Span) -> float:
    return round(whole.shape.duration_s, 3)


def parts_of(recording: Recording, whole: Span) -> Iterator[Part]:
    duration_s = duration_of(whole)
    count = math.ceil(duration_s / _LONGEST_PART_S)
    edges_s = [*(float(round(duration_s * n / count)) for n in range(count)), duration_s]
    for number, times_s in enumerate(pairwise(edges_s), 1):
        title = recording.name + (f", part {number} of {count}" if count > 1 else "")
        yield Part(recording, whole, times_s, title)


class LabellingFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.state = root / _STATE_FOLDER
        self.review = ReviewFolder(self.state)
        self.offers = Log(self.state / "offers.jsonl", Offer)
        self.work = Log(self.state / "work.jsonl", Work)
        self._settings_path = self.state / "settings.json"

    @property
    def is_started(self) -> bool:
        return self.review.is_started

    def settings(self) -> QueueSettings:
        path = self._settings_path
        return read_header(path, QueueSettings) if path.is_file() else QueueSettings()

    def start(self, settings: QueueSettings) -> None:
        write_json(self._settings_path, settings.model_dump(mode="json"))
        self.review.start()

    def recordings(self, settings: QueueSettings | None = None) -> dict[str, Recording]:
        """By name, with or without labels. Labels that have no recording are left out."""
        settings = settings or self.settings()
        reading = LabelSettings(labels=settings.labels, speakers=settings.speakers)
        found = read_corpus("timed", self.root, "label", labels=reading)
        return {recording.name: recording for recording in found if recording.timing}

    def finished(self) -> dict[tuple[str, str, Stretch], list[Work]]:
        """The work that ended a task, by the recording's name and digest and the part."""
        offers = {offer.key: offer for offer in self.offers.read()}
        found: dict[tuple[str, str, Stretch], list[Work]] = {}
        for work in (w for w in self.work.read() if w.decision in ("labelled", "broken")):
            if offer := offers.get(work.offer):
                found.setdefault((offer.recording, offer.audio_digest, offer.part), []).append(work)
        return found


def is_done(part: Part, finished: Sequence[Work]) -> bool:
    """A recording whose reviewed file was deleted is labelled anew."""
    if not finished or finished[-1].decision == "broken":
        return bool(finished)
    is_blank = {region[:3] for region in part.regions} == {(*part.times_s, UNSURE)}
    was_blank = {region[:3] for region in finished[-1].regions} == {(*part.times_s, UNSURE)}
    return reviewed_path(part.recording.path).exists() and (was_blank or not is_blank)


class LabelKinds:
    """The labels that a recording's page offers, each with the tier that it usually has."""

    def __init__(self, recordings: Sequence[Recording], offered: Sequence[str]) -> None:
        marks = (mark for each in recordings for mark in each.marks if not is_fine_tier(mark.tier))
        counts = Counter(Region(0, 0, m.label, m.is_speaker, m.tier) for m in marks)
        self._usual: dict[str, Region] = {}
        self._tiers: dict[bool, str] = {}
        for kind, _ in counts.most_common():
            self._usual.setdefault(kind.label, kind)
            self._tiers.setdefault(kind.is_speaker, kind.tier)
        sounds = sorted(label for label, kind in self._usual.items() if not kind.is_speaker)
        spelt = {label.casefold(): label for label in self._usual}
        given = [spelt.get(label.casefold(), label) for label in offered]
        self._shared = [*given, *(sounds if len(sounds) <= _MOST_SOUNDS else ())]

    def of(self, recording: Recording) -> list[Region]:
        own = {m.label: m.is_speaker for m in recording.marks if not is_fine_tier(m.tier)}
        speakers = [label for label, is_speaker in own.items() if is_speaker]
        spare = (f"Speaker {number}" for number in range(len(speakers) + 1, len(speakers) + 100))
        new = [label for label in spare if label not in own][: _SPARE_SPEAKERS * bool(speakers)]
        labels = dict.fromkeys([*speakers, *self._shared, *own, *new])
        return [
            self._usual.get(label)
            or Region(0, 0, label, label in new, self._tiers.get(label in new, ""))
            for label in labels
            if label != UNSURE
        ]
