"""The `history` folder of a release, from which another machine can continue the benchmark."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import yaml

from earmark.annotation.workflow.status import ReviewStatus
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import Correction
from earmark.benchmark.decisions.inherited_reviews import InheritedReview
from earmark.benchmark.item import Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.history import History
from earmark.core.storage.jsonl import write_records
from earmark.release.privacy import Scrubber


def history_of(benchmark: Benchmark, review: ReviewStatus) -> History:
    """The history in the benchmark's folder, with the result of every finished review."""
    if not BenchmarkFolder(benchmark.root).is_finished:  # published files have no history
        return History()
    reviews = [
        InheritedReview(item=item.id, digest=item.digest, outcome=state, origin=benchmark.name)
        for item in benchmark.items
        if (state := review.states[item.id]) == "approved" or state == "rejected"
    ]
    return replace(History.read(benchmark.root), reviews=reviews)


def public_history(history: History, released: Sequence[Item], scrubber: Scrubber) -> History:
    """Without local paths, servers and the names of people."""
    # Removing a local path from an item changes its digest, so the result is listed for both.
    digests = {item.id: item.digest for item in released}
    reviews = (
        each.replace(digest=digest)
        for each in history.reviews
        for digest in dict.fromkeys([each.digest, digests.get(each.item, each.digest)])
    )
    return History(
        plan=list(map(scrubber.planned_item, history.plan)),
        corrections=[_public_correction(each, scrubber) for each in history.corrections],
        reviews=list(reviews),
        settings={
            name: yaml.safe_dump(scrubber.settings(yaml.safe_load(text)), allow_unicode=True)
            for name, text in history.settings.items()
        },
    )


def write_history(folder: Path, history: History) -> None:
    history.add_to(folder)
    if history.plan:
        write_records(BenchmarkFolder(folder).plan_path, history.plan)


def _public_correction(correction: Correction, scrubber: Scrubber) -> Correction:
    return correction.replace(
        author=None,
        reason=correction.reason and scrubber.text(correction.reason),
        model=correction.model and scrubber.text(correction.model),
        edit=correction.edit.replace(tags=scrubber.content(correction.edit.tags)),
    )
