"""The three result files of MMAE's own scorer, with the same fields in the same order."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.audio_references import AudioReference, clips_named
from earmark.core.storage.files import writable, write_json, write_lines
from earmark.suites.mmae.details import listed_operations
from earmark.suites.mmae.scoring.verdicts import RubricVerdict, item_scores

Row = dict[str, Any]

FILE_NAMES = ("results.jsonl", "per_sample.json", "taxonomy.json")

_METRIC_FIELDS = {"instruction_following": "ifr", "consistency": "cr", "exact_match": "emr"}


@dataclass(frozen=True)
class Sample:
    #: Its position in the metadata, from 0.
    index: int
    item: Item
    #: The clips by their names in rubrics. Empty without a usable prediction.
    paths: Mapping[str, Path]
    verdicts: Sequence[RubricVerdict]

    @property
    def labels(self) -> Row:
        return {
            "sample_id": self.item.id,
            "complexity": self.item.tags.get("complexity"),
            "modality": self.item.tags.get("modality"),
            "operations": listed_operations(self.item),
            "has_prediction": bool(self.paths),
        }


def write_upstream_files(folder: Path, samples: Sequence[Sample]) -> Row:
    """Write the files and return the overall scores.

    A rubric without a verdict has a null score.
    """
    results = [
        _result(sample, verdict)
        for sample in sorted(samples, key=lambda sample: sample.index)
        for verdict in sorted(sample.verdicts, key=lambda verdict: verdict.rubric_id)
    ]
    rows = sorted((_per_sample(s) for s in samples if s.verdicts), key=lambda row: row["sample_id"])
    results_path, samples_path, taxonomy_path = (folder / name for name in FILE_NAMES)
    write_lines(results_path, (writable(json.dumps(row, ensure_ascii=False)) for row in results))
    write_json(samples_path, rows)
    write_json(taxonomy_path, _taxonomy(rows))
    return _means(rows)


def _result(sample: Sample, verdict: RubricVerdict) -> Row:
    rubric, paths = verdict.rubric, sample.paths
    sent = {str(AudioReference(n)): str(paths[n]) for n in clips_named(rubric) if n in paths}
    return {
        "sample_index": sample.index,
        **sample.labels,
        **({"audio_map": sent} if paths else {}),
        "rubric_id": verdict.rubric_id,
        "category": rubric.category,
        "question": rubric.question,
        "right_choice": rubric.right_choice,
        "scores": verdict.votes,
        "score": verdict.score("official"),
        "attempts": verdict.attempts,
        "attempts_detail": list(map(asdict, verdict.details)),
        "errors": verdict.errors,
    }


def _per_sample(sample: Sample) -> Row:
    scores = item_scores(sample.verdicts, "official")
    row = sample.labels | {heading: scores.get(name) for heading, name in _METRIC_FIELDS.items()}
    return row | ({"exact_match": int(scores["emr"])} if "emr" in scores else {})


def _taxonomy(rows: Sequence[Row]) -> Row:
    single = [row for row in rows if row["complexity"] == "single"]

    def by_operation(granularity: str) -> Row:
        return _grouped(
            single,
            lambda row: (
                o["operation"] for o in row["operations"] if o["granularity"] == granularity
            ),
        )

    return {
        "overall": _means(rows),
        "by_modality": _grouped(rows, lambda row: [row["modality"]]),
        "by_complexity": _grouped(rows, lambda row: [row["complexity"]]),
        "by_complexity_modality": _grouped(rows, lambda r: [f"{r['complexity']} {r['modality']}"]),
        "single_operations": {each: by_operation(each) for each in ("local", "global")},
    }


def _grouped(rows: Sequence[Row], groups_of: Callable[[Row], Iterable[object]]) -> Row:
    groups = defaultdict(list)
    for row in rows:
        for heading in groups_of(row):
            groups[str(heading)].append(row)
    return {heading: _means(groups[heading]) for heading in sorted(groups)}


def _means(rows: Sequence[Row]) -> Row:
    known = {
        heading: [row[heading] for row in rows if row[heading] is not None]
        for heading in _METRIC_FIELDS
    }
    return {
        "samples": len(rows),
        **{heading: fmean(v) if v else None for heading, v in known.items()},
    }
