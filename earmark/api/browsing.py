"""Looking at a benchmark before any model has run on it."""

from collections.abc import Mapping
from pathlib import Path

from earmark.annotation.workflow.status import status_of
from earmark.api.checking import check_benchmark
from earmark.api.opening import StrPath, default_page, open_with_decisions
from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.curation.browse_page import browse_page
from earmark.curation.correction_list import listed_corrections
from earmark.qa.running import checks_needing_audio
from earmark.release.folder import Release
from earmark.report.page import EMBED_MINUTES, check_page_path, write_page
from earmark.upgrades.marks import marks_upgrade

#: Above either limit, measuring the audio would keep the user waiting.
_MOST_CLIPS_CHECKED, _MOST_HOURS_CHECKED = 500, 1


def browse_benchmark(
    benchmark: StrPath | Benchmark,
    page: StrPath | None = None,
    *,
    options: Mapping[str, object] | None = None,
    check_audio: bool = False,
    embed_minutes: float = EMBED_MINUTES,
) -> Path:
    """Write one HTML page with an overview and every item, and return its path.

    Args:
        page: By default `browse.html` in a benchmark folder, or else a file in the current folder.
        options: The options of the published layout.
        check_audio: Run the checks that measure the audio, even if the benchmark is large.
        embed_minutes: How much audio the page carries inside itself. It links to the rest.
    """
    opened = open_with_decisions(benchmark, options)
    if not opened.items:
        raise InputError(
            f"{opened.name} in {opened.root} has no items, so there is nothing to show."
        )
    path = Path(page) if page else default_page(opened, "browse")
    check_page_path(path, "browse")
    clips = {clip.path: clip for item in opened.items for clip in item.clips}.values()
    if Release.at(opened.root):  # its clips are packed, and a browser needs files
        opened.fetch_audio(clips)
    hours = sum(clip.duration_s or 0 for clip in clips) / 3600
    is_small = (
        len(clips) <= _MOST_CLIPS_CHECKED and hours <= _MOST_HOURS_CHECKED and not opened.supply
    )
    skipped = [] if check_audio or is_small else checks_needing_audio()
    qa = check_benchmark(
        opened, skip=skipped + (["missing-audio"] if skipped and opened.supply else [])
    )
    notes = list(qa.notes)
    if skipped:
        notes.append("QA did not measure the audio. To include those checks, give --check-audio.")
    corrections = listed_corrections(opened)
    content = browse_page(opened, status_of(opened), qa, corrections, notes, marks_upgrade())
    with Cache() as cache, Workers() as workers:
        write_page(path, content, cache, workers, embed_minutes)
    return path
