"""Whole recordings with their timed labels, from any corpus that has times."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece, whole_pieces
from earmark.core.errors import InputError
from earmark.core.remarks import collecting_remarks, remark
from earmark.core.storage.file_changes import note_input, noting_inputs
from earmark.corpora.corpus import (
    LabelSettings,
    Mark,
    Recording,
    TagFilter,
    Timing,
    load_corpus,
    read_corpus,
)


def timed_recordings(
    corpus: str, path: Path, only: TagFilter, context: PlanContext, labels: LabelSettings
) -> list[Piece]:
    """Return a corpus's usable recordings whole, each with its timed `marks` and its `timing`.

    Tasks in a row share one reading. Each still gets its remarks, and has its files as inputs.
    """
    key = repr([corpus, path, only, *(getattr(labels, n) for n in LabelSettings.model_fields)])
    if key not in (known := context.services.last_reading):
        known.clear()
        with noting_inputs() as inputs, collecting_remarks() as remarks:
            known[key] = _read(corpus, path, only, labels), inputs, remarks
    recordings, inputs, remarks = known[key]
    for name in sorted(inputs):
        note_input(Path(name))
    for text in remarks:
        remark(text)
    return whole_pieces(recordings, context)


def _read(corpus: str, path: Path, only: TagFilter, labels: LabelSettings) -> list[Recording]:
    annotation = (load_corpus(corpus).annotations or ("label",))[0]
    recordings = read_corpus(corpus, path, annotation, only, labels)
    if load_corpus(corpus).read_timed:
        return recordings
    if any(each.end_s is not None for each in recordings):
        # `only` chooses the files. All their rows count, or a sound would seem to be absent.
        chosen = {each.path for each in recordings}
        spans = read_corpus(corpus, path, annotation) if only else recordings
        recordings = list(_gathered([each for each in spans if each.path in chosen]))
    if not any(mark.end_s is not None for each in recordings for mark in each.marks):
        raise InputError(
            f"{path}, read as the corpus '{corpus}', has no labels with times. Use `corpus: timed`."
        )
    return list(map(_with_timing, recordings))


def _gathered(spans: Sequence[Recording]) -> Iterator[Recording]:
    """A table has a row for each labelled span. The rows of one file become its marks."""
    by_path: dict[Path, list[Recording]] = defaultdict(list)
    for span in spans:
        by_path[span.path].append(span)
    for first, *others in by_path.values():
        marks = tuple(Mark(s.label or "", s.start_s or 0, s.end_s) for s in (first, *others))
        yield Recording(first.path, first.name, group=first.group, marks=marks)


def _with_timing(recording: Recording) -> Recording:
    """The marks of another corpus than `timed` are taken to cover the whole recording."""
    if any(mark.end_s is None for mark in recording.marks):
        return replace(recording, excluded="one of its labels has no times")
    is_reversed = any(mark.times_s[1] < mark.times_s[0] for mark in recording.marks)
    fault = "a label ends before it starts; swap or correct its times" if is_reversed else None
    return replace(recording, timing=Timing(), excluded=None, fault=fault)
