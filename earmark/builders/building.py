"""A build from start to end: load or plan each task, apply decisions, render, switch."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from earmark.benchmark.decisions.withdrawals import WatchedSources, withdrawals_in
from earmark.benchmark.item import Item
from earmark.benchmark.selection import spread
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header, tool_versions
from earmark.benchmark.stored.writing import FolderWriter
from earmark.benchmark.suite_lookup import suite_of
from earmark.builders.audio_notes import audio_notes
from earmark.builders.builder import Services, Task
from earmark.builders.clip_files import ClipFiles
from earmark.builders.manifest import Manifest, load_builder
from earmark.builders.planning.deciding import DecidedPlan, light_items
from earmark.builders.planning.last_build import DesignKeeper, LastBuild
from earmark.builders.planning.plan import Plan, make_plan, with_removed_texts
from earmark.builders.planning.plan_store import PlanStore
from earmark.builders.planning.task_entries import tasks_in
from earmark.builders.planning.unreachable import refuse_losses
from earmark.builders.summary import BuildSummary, Changes, task_sizes
from earmark.core.errors import InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.cache import Cache


@dataclass(frozen=True)
class BuildOptions:
    limit: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    replan: bool = False
    strict: bool = False
    #: Whether the writer has prepared a release's items and plan, from which the build goes on.
    continues_release: bool = False


def run_build(
    manifest: Manifest, writer: FolderWriter, options: BuildOptions, keeper: DesignKeeper
) -> BuildSummary:
    request = [options.strict]
    with _started(manifest, writer.prepared, options, keeper, dry_run=False) as build:
        store, may_reuse = build.store, not (options.replan or options.continues_release)
        if may_reuse and (summary := store.unchanged_summary(request)):
            return replace(summary, path=writer.path)
        # The folder's own items must not be lost either, if a release has taken their place.
        guarded = [writer.prepared, *([writer.folder] if options.continues_release else [])]
        plan, decided, clip_files = prepared = build.prepare(guarded, may_reuse)
        # Planning reads only the headers of WAV and FLAC files, so damage appears only now.
        while damage := clip_files.write_to(writer.path):
            for error in damage:
                build.services.sources.condemn(error)
            plan, decided, clip_files = prepared = build.prepare(guarded, reuse=False)
        plan = replace(plan, notes=[*plan.notes, *_clipping_notes(clip_files.clipped_samples())])
        summary = build.summary(prepared._replace(plan=plan))
        header = build.header.replace(left_out=plan.left_out, notes=plan.notes)
        # The whole plan is stored, so that raising --limit adds items and changes none.
        writer.set_items(header, map(clip_files.finished, decided.unrendered()), plan.lines())
        writer.switch()
        store.keep_summary(request, summary, {c.path: c.sha256 for c in clip_files.files.values()})
        return summary


def estimate_build(
    manifest: Manifest, folder: BenchmarkFolder, options: BuildOptions, keeper: DesignKeeper
) -> BuildSummary:
    with _started(manifest, folder, options, keeper, dry_run=True) as build:
        return build.summary(build.prepare([folder], reuse=False))


class _Prepared(NamedTuple):
    plan: Plan
    decided: DecidedPlan
    clip_files: ClipFiles


@dataclass
class _Build:
    manifest: Manifest
    folder: BenchmarkFolder
    options: BuildOptions
    keeper: DesignKeeper
    services: Services
    store: PlanStore

    @cached_property
    def header(self) -> Header:
        return Header(
            name=self.manifest.name,
            protocol=load_builder(self.manifest.builder).protocol,
            manifest=self.manifest.stored(),
            tools=tool_versions(),
        )

    def prepare(self, guarded: Sequence[BenchmarkFolder], reuse: bool) -> _Prepared:
        services, locations = self.services, self.services.sources.locations
        with collecting_remarks() as remarks:
            plan = make_plan(self.manifest, services, self._last_build, self.store, reuse)
            for folder in guarded:
                refuse_losses(plan, self.store.unreachable, folder)
            plan.check_has_items()
        unusable = [str(omission) for omission in plan.left_out if omission.kind == "unusable"]
        if unusable and self.options.strict:
            headline = f"{counted(len(unusable), 'input')} cannot be used. Fix or remove them,"
            raise InputError(listing(f"{headline} or build without --strict", unusable))
        items, on_limit = self._limited(list(light_items(plan)))
        decided = DecidedPlan(plan, items, self.folder.items.log(), suite_of(self.header))
        clips = partial(decided.clips, locations=locations)
        clip_files = ClipFiles(decided.clip_sizes(), clips, self.folder, services)
        if lacking := self._lacking(plan, decided, clip_files.to_render) - services.lacking_sources:
            services.lacking_sources.update(lacking)
            return self.prepare(guarded, reuse)
        noted = (i for each in plan.task_plans.values() for i in each.facts.noted_ids)
        digests = {id_: decided.shown[id_].digest for id_ in noted if id_ in decided.shown}
        noted_items = chain.from_iterable(decided.load(digests, locations))
        on_audio = audio_notes(noted_items, locations, digests, lambda: self._digests_before)
        plan = replace(plan, notes=[*remarks, *plan.notes, *on_limit, *on_audio])
        return _Prepared(plan, decided, clip_files)

    def summary(self, prepared: _Prepared) -> BuildSummary:
        plan, decided, clip_files = prepared
        shown, has_earlier = list(decided.shown.values()), self.folder.is_finished
        coverage = {
            name: task.coverage(decided.shown_by(name))
            for name, task in self.manifest.tasks.items()
            if type(tasks_in(task)[0]).coverage is not Task.coverage
        }
        return BuildSummary(
            name=self.manifest.name,
            path=self.folder.path,
            dry_run=self.services.dry_run,
            tasks=task_sizes(shown),
            clips=len(clip_files.sizes),
            size_bytes=sum(clip_files.sizes.values()),
            rendered_clips=len(clip_files.to_render),
            rendered_bytes=sum(clip_files.sizes[key] for key in clip_files.to_render),
            left_out=tuple(plan.left_out),
            notes=(*plan.notes, *decided.notes),
            held=decided.held,
            changes=Changes.between(self._digests_before, shown) if has_earlier else None,
            coverage={name: each for name, each in coverage.items() if each},
        )

    @cached_property
    def _last_build(self) -> LastBuild:
        if self.options.replan:
            return LastBuild(self.keeper)
        last_build = LastBuild.read(self.folder, self.manifest, self.keeper)
        return with_removed_texts(last_build, self.manifest, self.services)

    @cached_property
    def _digests_before(self) -> dict[str, str]:
        """The digests of the items as the folder showed them before this build."""
        items = self.folder.items.uncorrected() if self.folder.is_finished else ()
        decisions = self.folder.items.decisions(item.replace(timeline=None) for item in items)
        return {item.id: item.digest for item in decisions.live.values()}

    def _limited(self, items: list[Item]) -> tuple[list[Item], list[str]]:
        """The items that `--limit` leaves, and a note if those are not all."""
        limit = self.options.limit
        if limit is None or limit >= len(items):
            return items, []
        built = self.folder.items.uncorrected() if self._last_build.folder else ()
        chosen = spread(items, limit, self.manifest.seed, {item.id for item in built})
        return chosen, [f"limited to {limit} of {len(items)} items"]

    def _lacking(self, plan: Plan, decided: DecidedPlan, to_render: Collection[str]) -> set[str]:
        """The ids of the items with a clip to render from a source that is not on this machine."""
        locations, recipes = self.services.sources.locations, set(to_render)
        # The videos and the speech of a loaded plan may have been pruned from the cache.
        doubtful = {
            id_
            for each in plan.task_plans.values()
            for id_ in (each.facts.ids if each.is_loaded else each.facts.sourceless_ids)
        }
        return {
            item.id
            for items in decided.load(doubtful & decided.users_of(recipes), locations)
            for item in items
            for clip in item.clips
            if clip.recipe_sha256 in recipes
            and not (clip.has_sources(locations) and all(locations[f].exists() for f in clip.files))
        }


@contextmanager
def _started(
    manifest: Manifest,
    folder: BenchmarkFolder,
    options: BuildOptions,
    keeper: DesignKeeper,
    dry_run: bool,
) -> Iterator[_Build]:
    with Cache() as cache, Workers(options.jobs, options.scheduler) as workers:
        sources = WatchedSources(withdrawals_in(folder.items.log()), cache, workers)
        services = Services(
            cache,
            workers,
            sources,
            dry_run,
            options.limit,
            folder=folder.path,
            fresh=options.replan,
            withdrawn=sources.withdrawn,
        )
        with PlanStore(manifest, folder.path, services) as store:
            yield _Build(manifest, folder, options, keeper, services, store)


def _clipping_notes(clipped: Sequence[int]) -> list[str]:
    if not clipped:
        return []
    return [
        f"{counted(sum(clipped), 'sample')} in {counted(len(clipped), 'clip')} exceeded full "
        "scale and were clipped; see clipped_samples in items.jsonl"
    ]
