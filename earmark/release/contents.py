"""A benchmark's items, clips and recipes in the form in which others may see them."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.audio.store import ClipPlan
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import BenchmarkFolder, audio_file_name
from earmark.benchmark.stored.header import Header
from earmark.benchmark.withholding import without_answers
from earmark.builders.planning.deciding import plan_decisions
from earmark.core.errors import InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.formats.importing import with_clips
from earmark.release.lock import (
    Lock,
    LockedClip,
    Place,
    decoded_digest,
    source_digests,
    source_names,
    without_span,
)
from earmark.release.privacy.scrubbing import Scrubber, local_paths


@dataclass(frozen=True)
class Contents:
    items: list[Item]
    #: Each clip's file on this machine, by its path in the release.
    files: dict[str, Path]
    #: By their digests. A clip that only withheld items have is not among them.
    recipes: dict[str, ClipPlan]
    #: The names of those recipes' sources, by their digests.
    sources: dict[str, tuple[str, ...]]
    #: The ids of the items from which something local was removed.
    scrubbed: list[str]
    #: For each clip whose tags were removed, by its path: whether the old file's digest is secret.
    untagged: dict[str, bool] = field(default_factory=dict)

    def lock(self, places: Mapping[str, Place], workers: Workers) -> Lock:
        clips = {clip.path: clip for item in self.items for clip in item.clips}
        with_recipe = {c.path: c for i in self.items for c in i.clips if c.recipe_sha256}
        foreign = [
            file
            for path, file in self.files.items()
            if path in clips and not clips[path].samples_sha256
        ]
        decoded = dict(workers.run(decoded_digest, foreign, "Reading clips", batch_size=8))
        locked = {}
        for path, clip in sorted((clips | with_recipe).items()):
            plan = self.recipes.get(clip.recipe_sha256 or "")
            locked[path] = LockedClip(
                sha256=clip.sha256 or "",
                samples_sha256=clip.samples_sha256 or decoded.get(self.files.get(path, Path())),
                recipe_sha256=clip.recipe_sha256,
                hides_original=self.untagged.get(path) or None,
                sources=source_digests(plan) if plan else (),
                place=places.get(path),
            )
        return Lock(sources=self.sources, clips=locked)


def recipes_of(benchmark: Benchmark) -> dict[str, ClipPlan]:
    """The recipes of a built benchmark's clips, with reviewers' cuts, by their digests."""
    planned, log = BenchmarkFolder(benchmark.root).read_plan(), benchmark.decisions.log
    if any(correction.edit.parts_s for correction in log):
        planned += plan_decisions(planned, log, Recordings(), benchmark.suite).recut_items.values()
    used = {clip.recipe_sha256 for item in benchmark.items for clip in item.clips}
    plans = (plan for item in planned for plan in item.clips)
    return {plan.recipe_sha256: plan for plan in plans if plan.recipe_sha256 in used}


def source_files(header: Header, plans: Iterable[ClipPlan]) -> set[tuple[str, Path]]:
    """Each name that these recipes list, with each file of that name in the manifest's folders."""
    roots = {path if path.is_dir() else path.parent for path in local_paths(header)}
    return {
        (name, path)
        for name in {name for plan in plans for name in plan.sources}
        for root in roots
        if os.path.isfile(path := root / without_span(name))  # noqa: PTH113 (takes any name)
    }


def named_sources(
    header: Header, plans: Collection[ClipPlan], sources: Sources
) -> dict[str, tuple[str, ...]]:
    """The names of these recipes' sources, by their digests."""
    candidates = source_files(header, plans)
    probed, digests_of = sources.probe(path for _, path in candidates), defaultdict(set)
    for name, path in candidates:
        if not isinstance(span := probed[path], UnreadableAudio):
            digests_of[name].add(span.digest)
    return source_names(plans, digests_of)


def public_sources(
    benchmark: Benchmark, plans: Collection[ClipPlan], scrubber: Scrubber, sources: Sources
) -> dict[str, tuple[str, ...]]:
    names = named_sources(benchmark.header, plans, sources)
    return {digest: tuple(map(scrubber.text, each)) for digest, each in names.items()}


def _measured_clips(benchmark: Benchmark, sources: Sources) -> dict[str, tuple[Clip, Path]]:
    """By its present path, each clip under a name that tells nothing, and its file."""
    clips = {clip.path: clip for item in benchmark.items for clip in item.clips}
    benchmark.fetch_audio(clips.values())
    paths = {name: benchmark.own_audio_path(clip) for name, clip in clips.items()}
    probed = sources.probe(paths.values())
    measured, problems = {}, []
    for name, path in paths.items():
        if isinstance(span := probed[path], UnreadableAudio):
            problems.append(f"{name}: {span.reason}")
        elif clips[name].sha256 not in (None, span.digest):
            problems.append(f"{name}: it has changed since it was built or imported")
        else:
            suffix = path.suffix.lower() if path.suffix.lower() in AUDIO_SUFFIXES else ".wav"
            new_name, shape = audio_file_name(span.digest, suffix), span.shape._asdict()
            measured[name] = Clip(path=new_name, sha256=span.digest, **shape), path
    if problems:
        headline = f"{counted(len(problems), 'clip')} cannot be released; restore or build again"
        raise InputError(listing(headline, problems, most=20))
    return measured


def public_contents(
    benchmark: Benchmark,
    recipes: Mapping[str, ClipPlan],
    withheld: Collection[str],
    reads_audio: bool,
    scrubber: Scrubber,
    cache: Cache,
    workers: Workers,
) -> Contents:
    measured = _measured_clips(benchmark, Sources(cache, workers, "sha256")) if reads_audio else {}
    files = {name: clip for name, (clip, _) in measured.items()}
    items = [with_clips(item, files) for item in benchmark.items]
    pairs = [(item, scrubber.item(item)) for item in items if item.split not in withheld]
    shown = [public for _, public in pairs]
    shown += without_answers(item for item in items if item.split in withheld).values()
    used = {clip.recipe_sha256 for item in shown for clip in item.clips}
    plans = {key: plan for key, plan in recipes.items() if key in used}
    return Contents(
        items=shown,
        files={clip.path: path for clip, path in measured.values()},
        recipes={
            key: plan.replace(sources=tuple(map(scrubber.text, plan.sources)))
            for key, plan in plans.items()
        },
        sources=public_sources(benchmark, plans.values(), scrubber, Sources(cache, workers)),
        scrubbed=[item.id for item, public in pairs if item != public],
    )
