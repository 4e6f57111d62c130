"""Render a recipe-only release from the user's own copies of its sources."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from earmark.audio.decode import AUDIO_SUFFIXES, measure
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Locations
from earmark.audio.render import render
from earmark.audio.store import ClipPlan
from earmark.benchmark.stored.folder import BenchmarkFolder, audio_file_name
from earmark.benchmark.stored.header import Omission, tool_versions
from earmark.benchmark.stored.history import History
from earmark.benchmark.stored.origins import Imported
from earmark.benchmark.stored.writing import writing
from earmark.core.digests import SOURCE_ALGORITHM
from earmark.core.errors import InputError, listing
from earmark.core.parallel import Workers
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.core.storage.jsonl import read_records
from earmark.corpora.corpus import files_below, name_within
from earmark.corpora.downloader import Fetching
from earmark.corpora.links import Link, parse_link
from earmark.corpora.videos import Videos
from earmark.release.folder import RECIPES, Release
from earmark.release.lock import Lock, source_digests, without_span
from earmark.release.verifying import SOURCES_TASK, verify_release

_SUFFIXES = AUDIO_SUFFIXES | {".sofa"}
_DIGEST = re.compile("[0-9a-f]{64}")


@dataclass(frozen=True)
class _RebuildJob:
    plan: ClipPlan
    path: Path
    locations: Locations


def rebuild(
    release: Release,
    history: History,
    roots: Sequence[Path],
    folder: BenchmarkFolder,
    fetch_videos: bool,
    workers: Workers,
) -> None:
    """Render the clips. The items keep the release's digests, so `verify` finds any difference."""
    recipes = _checked_recipes(release, roots)
    benchmark = release.read()
    origin = Imported(
        benchmark.name, [release.path, *roots], benchmark, str(release.path.resolve())
    )
    clips = {clip.path: clip for item in benchmark.items for clip in item.clips}
    with Cache() as cache, writing(folder, origin) as writer:
        plans = {}
        for name, clip in clips.items():
            if not _DIGEST.fullmatch(sha256 := clip.sha256 or "") or (
                name != audio_file_name(sha256) or clip.recipe_sha256 not in recipes
            ):
                raise InputError(
                    f"this Earmark has no recipe that matches {name!r}. Use the version that made "
                    f"the release, {benchmark.header.tools.get('earmark')}."
                )
            if not cache.holds(folder.path / name, sha256):
                plans[folder.path / name] = recipes[clip.recipe_sha256]
        needed = {digest for plan in plans.values() for digest in source_digests(plan)}
        search = _SourceSearch(release.lock, needed, cache)
        search.among_videos(fetch_videos)
        search.below([*roots, *cache.root.glob("speech*")])
        jobs = [_RebuildJob(plan, path, search.locations(plan)) for path, plan in plans.items()]
        list(workers.run(_render, [job for job in jobs if _can_run(job)], "Rendering clips"))
        header = release.header.benchmark.replace(
            tools=tool_versions(),
            left_out=tuple(search.omissions()),
            notes=(f"rebuilt from version {release.header.version}", *_tool_notes(release)),
        )
        writer.add_history(history)
        writer.inherit_settings(history.settings)
        writer.set_items(header, benchmark.items, history.plan or None)
        writer.switch()


def _checked_recipes(release: Release, roots: Sequence[Path]) -> dict[str | None, ClipPlan]:
    if not release.header.recipes_only:
        content = "holds its audio" if release.header.has_audio else "holds no recipes"
        raise InputError(f"this release {content}. Use it as it is, or `earmark import` it.")
    if absent := [str(root) for root in roots if not root.is_dir()]:
        raise InputError(listing("--from needs folders, but these are not folders", absent))
    if differences := verify_release(release).differences:
        raise InputError(
            listing("The release is damaged; fetch it again", [*map(str, differences)])
        )
    return {plan.recipe_sha256: plan for plan in read_records(release.file(RECIPES), ClipPlan)}


class _SourceSearch:
    """Finds sources by their digests, trying first the files that have their names."""

    def __init__(self, lock: Lock, needed: set[str], cache: Cache) -> None:
        self._lock = lock
        self._needed = needed
        self._cache = cache
        self._found: dict[str, Path] = {}
        #: Files that have a source's name but other bytes. Their samples may still be the same.
        self._same_name_files: dict[str, Path] = {}
        self._failures: dict[str, str] = {}

    @property
    def _missing(self) -> set[str]:
        return self._needed - self._found.keys()

    def among_videos(self, fetch: bool) -> None:
        videos, links = Videos(self._cache), dict[str, Link]()
        for digest in self._missing:
            if _DIGEST.fullmatch(digest) and (path := videos.with_digest(digest)):
                self._found[digest] = path
                continue
            for name in self._lock.sources.get(digest, ()):
                with suppress(ValueError):
                    if (link := parse_link(name, Path())).path is None:
                        links[digest] = link
        if fetch:
            videos.fetch(links.values(), Fetching())
        for digest, link in links.items():
            if path := videos.find(link):
                self._consider(digest, path)
            else:
                self._failures[digest] = videos.failures.get(link, "fetch it with --fetch-videos")

    def below(self, roots: Sequence[Path]) -> None:
        by_file_name: dict[str, list[tuple[str, Path]]] = defaultdict(list)
        for root in roots if self._missing else ():
            for path in files_below(root, _SUFFIXES, with_own=True):
                name = f"/{name_within(root.absolute().parent, path.absolute())}"
                by_file_name[PurePosixPath(name).name].append((name, path))
        for digest in self._missing:
            for name in map(without_span, self._lock.sources.get(digest, ())):
                for whole_name, path in by_file_name.get(PurePosixPath(name).name, ()):
                    if whole_name.endswith(f"/{name}") and digest not in self._found:
                        self._consider(digest, path)
        others = [path for named in by_file_name.values() for _, path in named]
        missing = self._missing
        with progress("Looking for renamed sources", len(others) if missing else 0) as advance:
            while missing and others:
                path = others.pop()
                if (digest := self._cache.file_digest(path, SOURCE_ALGORITHM)) in missing:
                    self._found[digest] = path
                    missing.remove(digest)
                advance()

    def locations(self, plan: ClipPlan) -> Locations:
        paths = {
            s: self._found.get(s) or self._same_name_files.get(s) for s in source_digests(plan)
        }
        return {digest: path for digest, path in paths.items() if path}

    def omissions(self) -> Iterator[Omission]:
        for digest in sorted(self._missing, key=self._lock.source_name):
            if same_name_file := self._same_name_files.get(digest):
                reason = f"your copy, {same_name_file}, is not the file that the release used"
            else:
                reason = self._failures.get(digest, "it was not found; add its folder with --from")
            name = self._lock.source_name(digest)
            yield Omission(task=SOURCES_TASK, name=name, reason=reason, kind="unusable")

    def _consider(self, digest: str, path: Path) -> None:
        is_same = self._cache.holds(path, digest, SOURCE_ALGORITHM)
        (self._found if is_same else self._same_name_files)[digest] = path


def _can_run(job: _RebuildJob) -> bool:
    return len(job.locations) == len(source_digests(job.plan))


def _render(job: _RebuildJob) -> None:
    """Render one clip without the clip store.

    A file that only has the right name may give other samples, and those must not be cached under
    the recipe's digest.
    """
    with suppress(UnreadableAudio):  # the clip stays missing, and `verify` names it
        if _formats_match(job.plan, job.locations):
            render(job.plan.recipe, job.path, job.plan.encoding, job.locations)


def _formats_match(plan: ClipPlan, locations: Mapping[str, Path]) -> bool:
    forms = {(span.digest, span.rate_hz, span.channels) for span in plan.recipe.find(Span)}
    return all(measure(locations[digest])[:2] == tuple(form) for digest, *form in forms)


def _tool_notes(release: Release) -> Iterator[str]:
    then, now = release.header.benchmark.tools, tool_versions()
    if others := [f"{t} {then[t]} (here {v})" for t, v in now.items() if then.get(t, v) != v]:
        yield f"the release was rendered with {', '.join(others)}"
