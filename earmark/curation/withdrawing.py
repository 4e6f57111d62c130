"""Finding the recording that `fix --withdraw` names, and every copy of it that items use."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.audio.store import ClipPlan
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import Withdrawal
from earmark.benchmark.decisions.withdrawals import WatchedSources, withdrawal_of
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header
from earmark.benchmark.variants import variation_of
from earmark.core.digests import SOURCE_ALGORITHM
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.release.contents import named_sources, source_files
from earmark.release.lock import without_span


def find_withdrawal(benchmark: Benchmark, given: str, cache: Cache, workers: Workers) -> Withdrawal:
    """`given` is the path of a file, or a name that an item's clip lists as its source."""
    plan = BenchmarkFolder(benchmark.root).read_plan()
    recipes = [clip for item in plan if not variation_of(item) for clip in item.clips]
    sources = source_files(benchmark.header, recipes)
    clips = {
        benchmark.audio_path(clip): clip
        for item in benchmark.decisions.sources
        for clip in item.clips
    }
    try:
        withdrawal = _named(given, recipes, benchmark.header, clips, Sources(cache, workers))
    except UnreadableAudio as error:
        raise InputError(f"{error}. Nothing was withdrawn.") from error
    imported = [path for path, clip in clips.items() if not clip.recipe_sha256]
    copies: set[str] = set()
    for algorithm, paths in ((SOURCE_ALGORITHM, [p for _, p in sources]), ("sha256", imported)):
        watched = WatchedSources([withdrawal], cache, workers, algorithm)
        watched.probe(paths)
        copies |= watched.withdrawn
    names = (clip.published_path for clip in clips.values() if clip.sha256 in copies)
    return withdrawal.replace(name=next(filter(None, names), withdrawal.name), files=sorted(copies))


def _named(
    given: str,
    recipes: list[ClipPlan],
    header: Header,
    clips: Mapping[Path, Clip],
    prober: Sources,
) -> Withdrawal:
    if os.path.isfile(given):  # noqa: PTH113 (takes any name)
        clip = clips.get(Path(given).absolute())
        if clip and clip.recipe_sha256 and clip.sources:
            raise InputError(
                f"{given} is a clip that Earmark rendered. Withdraw the recordings that it was "
                f"made from: {', '.join(clip.sources):.300}"
            )
        return withdrawal_of(Path(given), given)
    name = without_span(given)
    # By digest, each recording of that name, with its file if that is still on the disk.
    found: dict[str, Path | None] = {
        clip.sha256: path if path.is_file() else None
        for path, clip in clips.items()
        if clip.sha256 and name == clip.published_path
    }
    for digest, names in named_sources(header, recipes, prober).items():
        if name in map(without_span, names):
            found[digest] = prober.locations.get(digest)
    if len(found) > 1:
        raise InputError(f"'{given}' may mean {len(found)} recordings. Give the path of its file.")
    for digest, file in found.items():
        return withdrawal_of(file, name) if file else Withdrawal(name=name, files=[digest])
    known = {*(n for each in recipes for n in each.sources)}
    known |= {clip.published_path for clip in clips.values() if clip.published_path}
    if name in known:
        return Withdrawal(name=name, files=())  # the folder has never had its audio
    nearest = difflib.get_close_matches(given, known, n=1)
    raise InputError(
        f"'{given}' is neither a file nor the source of an item, so nothing was withdrawn. "
        + (f"Did you mean '{nearest[0]}'?" if nearest else "`earmark browse` shows the sources.")
    )
