"""A benchmark's items, clips and recipes in the form in which others may see them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.audio.store import ClipPlan
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import BenchmarkFolder, audio_file_name
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.withholding import without_keys
from earmark.builders.correcting import corrected
from earmark.core.cache import Cache
from earmark.core.errors import InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.formats.transfer import with_clips
from earmark.release.lock import (
    Lock,
    LockedClip,
    Place,
    decoded_digest,
    source_digests,
    source_names,
)
from earmark.release.privacy import Scrubber


@dataclass(frozen=True)
class Contents:
    items: list[Item]
    #: Each clip's file on this machine, by its path in the release.
    files: dict[str, Path]
    #: By their digests. A clip that only withheld items have is not among them.
    recipes: dict[str, ClipPlan]

    def lock(self, places: Mapping[str, Place], workers: Workers) -> Lock:
        clips = {clip.path: clip for item in self.items for clip in item.clips}
        with_recipe = {c.path: c for i in self.items for c in i.clips if c.recipe_sha256}
        foreign = [self.files[path] for path, clip in clips.items() if not clip.samples_sha256]
        decoded = dict(workers.run(decoded_digest, foreign, "Reading clips", batch_size=8))
        locked = {}
        for path, clip in sorted((clips | with_recipe).items()):
            plan = self.recipes.get(clip.recipe_sha256 or "")
            locked[path] = LockedClip(
                sha256=clip.sha256 or "",
                samples_sha256=clip.samples_sha256 or decoded[self.files[path]],
                recipe_sha256=clip.recipe_sha256,
                sources=source_digests(plan) if plan else (),
                place=places.get(path),
            )
        return Lock(sources=source_names(self.recipes.values()), clips=locked)


def recipes_of(benchmark: Benchmark) -> dict[str, ClipPlan]:
    """The recipes of a built benchmark's clips, with reviewers' cuts, by their digests."""
    planned, _ = corrected(BenchmarkFolder(benchmark.root).read_plan(), benchmark.root)
    used = {clip.recipe_sha256 for item in benchmark.items for clip in item.clips}
    plans = (plan for item in planned for plan in item.clips)
    return {plan.recipe_sha256: plan for plan in plans if plan.recipe_sha256 in used}


def measured_clips(
    benchmark: Benchmark, cache: Cache, workers: Workers
) -> dict[str, tuple[Clip, Path]]:
    """By its present path, each clip under a name that tells nothing, and its file."""
    clips = {clip.path: clip for item in benchmark.items for clip in item.clips}
    benchmark.fetch_audio(clips.values())
    paths = {name: benchmark.own_audio_path(clip) for name, clip in clips.items()}
    probed = Sources(cache, workers).probe(paths.values())
    measured, problems = {}, []
    for name, path in paths.items():
        if isinstance(span := probed[path], UnreadableAudio):
            problems.append(f"{name}: {span.reason}")
        elif clips[name].sha256 not in (None, span.sha256):
            problems.append(f"{name}: it has changed since it was built or imported")
        else:
            suffix = path.suffix.lower() if path.suffix.lower() in AUDIO_SUFFIXES else ".wav"
            new_name, shape = audio_file_name(span.sha256, suffix), span.shape._asdict()
            measured[name] = Clip(path=new_name, sha256=span.sha256, **shape), path
    if problems:
        headline = f"{counted(len(problems), 'clip')} cannot be released; restore or build again"
        raise InputError(listing(headline, problems, most=20))
    return measured


def public_contents(
    benchmark: Benchmark,
    measured: Mapping[str, tuple[Clip, Path]],
    recipes: Mapping[str, ClipPlan],
    withheld: Collection[str],
    scrubber: Scrubber,
) -> Contents:
    files = {name: clip for name, (clip, _) in measured.items()}
    items = [with_clips(item, files) for item in benchmark.items]
    shown = [scrubber.item(item) for item in items if item.split not in withheld]
    shown += without_keys(item for item in items if item.split in withheld).values()
    if leaks := list(scrubber.leaks(shown)):
        headline = "These texts hold a local folder or a token; remove it from each"
        raise InputError(listing(headline, leaks))
    used = {clip.recipe_sha256 for item in shown for clip in item.clips}
    return Contents(
        items=shown,
        files={clip.path: path for clip, path in measured.values()},
        recipes={
            key: plan.replace(sources=tuple(map(scrubber.text, plan.sources)))
            for key, plan in recipes.items()
            if key in used
        },
    )
