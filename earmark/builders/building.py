"""A build from start to end: plan, render, write the folder."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.withdrawals import WatchedSources, withdrawals_in
from earmark.benchmark.item import Clip
from earmark.benchmark.selection import spread
from earmark.benchmark.stored.folder import AUDIO_FOLDER, BenchmarkFolder
from earmark.benchmark.stored.header import Header, tool_versions
from earmark.benchmark.suite_lookup import suite_of
from earmark.builders.audio_notes import audio_notes
from earmark.builders.builder import Services
from earmark.builders.clip_files import ClipFiles
from earmark.builders.manifest import Manifest, load_builder
from earmark.builders.planning.deciding import DecidedPlan, decided_plan
from earmark.builders.planning.head_start import HeadStart
from earmark.builders.planning.item_spool import ItemSpool, SpooledItem, loaded
from earmark.builders.planning.plan import LastBuild, Plan, make_plan, with_removed_texts
from earmark.builders.planning.task_plans import DesignKeeper
from earmark.builders.planning.up_to_date import UpToDateCheck
from earmark.builders.summary import BuildSummary, Changes, task_sizes
from earmark.core.digests import file_digest
from earmark.core.errors import EarmarkError, InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.cache import Cache
from earmark.core.storage.file_changes import noting_inputs
from earmark.core.storage.files import partial_path


@dataclass(frozen=True)
class BuildOptions:
    limit: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    dry_run: bool = False
    replan: bool = False
    strict: bool = False


def run_build(
    manifest: Manifest, folder: BenchmarkFolder, options: BuildOptions, keep_designs: DesignKeeper
) -> BuildSummary:
    if options.limit is not None and options.limit < 1:
        raise InputError(f"limit must be at least 1, not {options.limit}.")
    folder.check_writable(manifest.name)
    if folder.is_finished and (parents := folder.read_header().parents):
        raise InputError(
            f"{folder.path} was made from {parents[0].name} with `select` or `merge`, so nothing "
            "was written. Build into another folder."
        )
    with Cache() as cache:
        up_to_date = UpToDateCheck(manifest, folder.path, [options.limit, options.strict], cache)
        may_be_up_to_date = not (options.replan or options.dry_run)
        if may_be_up_to_date and (summary := up_to_date.unchanged_summary()):
            return summary
        folder.check_no_hand_edits()
        # With a limit, a change in one task may bring in items of another, which need its sources.
        may_keep_plans = may_be_up_to_date and options.limit is None
        unchanged_plans = up_to_date.unchanged_plans() if may_keep_plans else {}
        with Workers(options.jobs, options.scheduler) as workers, noting_inputs() as inputs:
            sources = WatchedSources(withdrawals_in(folder.items.log()), cache, workers)
            services = Services(
                cache,
                workers,
                sources,
                options.dry_run,
                options.limit,
                folder=folder,
                fresh=options.replan,
                withdrawn=sources.withdrawn,
            )
            last_build = LastBuild(keep_designs)
            if not options.replan:
                last_build = LastBuild.read(folder, manifest, unchanged_plans, keep_designs)
            if folder.source_path.exists():  # it came from a release
                last_build = with_removed_texts(last_build, manifest, services)
            plan, summary = _Build(manifest, folder, options, services, last_build).run()
        if not options.dry_run:
            up_to_date.record(summary, plan, inputs, services.sources.locations)
        return summary


class _Prepared(NamedTuple):
    plan: Plan
    decided: DecidedPlan
    clip_files: ClipFiles


class _Build:
    def __init__(
        self,
        manifest: Manifest,
        folder: BenchmarkFolder,
        options: BuildOptions,
        services: Services,
        last_build: LastBuild,
    ) -> None:
        self._manifest = manifest
        self._folder = folder
        self._options = options
        self._services = services
        self._state_at_start = self._records_state()
        self._earlier = self._read_earlier() if folder.is_finished else None
        self._suite = suite_of(self._header(Plan({}, ())))
        self._last_build = last_build
        self._spool = ItemSpool(services)
        self._claim = ExitStack()

    def run(self) -> tuple[Plan, BuildSummary]:
        with self._claim:
            with self._head_start() as head_start:
                plan, decided, clip_files = self._prepare()
            if self._options.dry_run:
                return plan, self._summary(plan, decided, clip_files)
            clip_files.take(head_start.finish(), self._claimed_path)
            # Planning reads only the headers of WAV and FLAC files, so damage appears only now.
            while damage := clip_files.write_to(self._claimed_path):
                for error in damage:
                    self._services.sources.condemn(error)
                plan, decided, clip_files = self._prepare()
            files = clip_files.files()
            plan = replace(plan, notes=[*plan.notes, *_clipping_notes(files)])
            summary = self._summary(plan, decided, clip_files)
            finished = (item.with_files(files) for item in decided.to_render)
            # The whole plan is stored, so that raising --limit adds items and changes none.
            plan_lines = (item.line() for item in plan.items)
            with self._folder.switching(self._header(plan), finished, plan_lines):
                self._folder.source_path.unlink(missing_ok=True)
        return plan, summary

    @cached_property
    def _claimed_path(self) -> Path:
        """The folder. It is locked from the first use of this property until the build ends."""
        self._claim.enter_context(self._folder.claimed(self._manifest.name))
        if self._records_state() != self._state_at_start:
            raise EarmarkError(
                f"another command changed {self._folder.path} while this one was planning, "
                "so nothing was written. Run it again."
            )
        return self._folder.path

    @contextmanager
    def _head_start(self) -> Iterator[HeadStart]:
        """Only a folder's first build needs nearly every clip that it plans."""
        head_start = HeadStart(
            self._services, lambda: partial_path(self._claimed_path / AUDIO_FOLDER)
        )
        is_whole = not (self._options.dry_run or self._options.limit)
        if is_whole and self._services.workers.is_local_pool and self._earlier is None:
            self._spool.on_added = head_start.offer
        is_new = not self._folder.path.exists()
        try:
            yield head_start
        except BaseException:
            head_start.discard()
            if is_new and head_start.has_begun:
                self._folder.remove_if_empty()
            raise
        finally:
            self._spool.on_added = None

    def _records_state(self) -> object:
        path = self._folder.items_path
        return path.is_file() and file_digest(path), self._folder.items.log()

    def _read_earlier(self) -> Benchmark:
        items = tuple(self._folder.items.uncorrected())
        return Benchmark(self._folder.path, self._folder.read_header(), items)

    @cached_property
    def _digests_before(self) -> dict[str, str]:
        """The digests of the items as the folder showed them before this build."""
        decisions = self._folder.items.decisions(self._earlier.items if self._earlier else ())
        return {item.id: item.digest for item in decisions.live.values()}

    def _prepare(self) -> _Prepared:
        with collecting_remarks() as remarks:
            plan = make_plan(self._manifest, self._services, self._last_build, self._spool)
        plan = replace(plan, notes=[*remarks, *plan.notes])
        unusable = [str(omission) for omission in plan.left_out if omission.kind == "unusable"]
        if unusable and self._options.strict:
            headline = f"{counted(len(unusable), 'input')} cannot be used. Fix or remove them,"
            raise InputError(listing(f"{headline} or build without --strict", unusable))
        items, on_limit = self._limited(plan.items)
        decided = decided_plan(items, self._folder.items.log(), self._suite, self._spool)
        clip_files = ClipFiles(decided.to_render, self._earlier, self._services)
        if missing := clip_files.items_with_missing_sources() - self._services.lacking_sources:
            self._services.lacking_sources.update(missing)
            return self._prepare()
        noted = loaded([item for item in decided.shown if item.outline.needs_audio_note])
        on_audio = audio_notes(
            noted, self._services.sources.locations, lambda: self._digests_before
        )
        plan = replace(plan, notes=[*plan.notes, *on_limit, *on_audio])
        return _Prepared(plan, decided, clip_files)

    def _limited(self, items: list[SpooledItem]) -> tuple[list[SpooledItem], list[str]]:
        """The items that `--limit` leaves, and a note if those are not all."""
        limit = self._options.limit
        if limit is None or limit >= len(items):
            return items, []
        built = self._earlier.items if self._earlier and self._last_build.folder else ()
        outlines: list[Any] = [item.outline for item in items]  # They have what `spread` reads.
        chosen = spread(outlines, limit, self._manifest.seed, {item.id for item in built})
        ids = {outline.id for outline in chosen}
        note = f"limited to {limit} of {len(items)} items"
        return [item for item in items if item.outline.id in ids], [note]

    def _header(self, plan: Plan) -> Header:
        return Header(
            name=self._manifest.name,
            protocol=load_builder(self._manifest.builder).protocol,
            manifest=self._manifest.model_dump(mode="json"),
            tools=tool_versions(),
            left_out=tuple(plan.left_out),
            notes=tuple(plan.notes),
        )

    def _summary(self, plan: Plan, decided: DecidedPlan, clip_files: ClipFiles) -> BuildSummary:
        items = decided.shown
        outlines = [item.outline for item in items]
        return BuildSummary(
            name=self._manifest.name,
            path=self._folder.path,
            dry_run=self._options.dry_run,
            tasks=task_sizes(outlines),
            clips=len(clip_files.wanted),
            size_bytes=sum(clip.size_bytes for clip in clip_files.wanted.values()),
            rendered_clips=len(clip_files.to_render),
            rendered_bytes=sum(clip.size_bytes for clip in clip_files.to_render),
            left_out=tuple(plan.left_out),
            notes=(*plan.notes, *decided.notes),
            held=tuple(decided.held),
            changes=Changes.between(self._digests_before, outlines) if self._earlier else None,
            coverage={
                name: coverage
                for name, task in self._manifest.tasks.items()
                if (
                    coverage := task.coverage(
                        loaded([i for i in items if i.outline.planned_by == name])
                    )
                )
            },
        )


def _clipping_notes(files: Mapping[str, Clip]) -> list[str]:
    clipped = [clip.clipped_samples for clip in files.values() if clip.clipped_samples]
    if not clipped:
        return []
    return [
        f"{counted(sum(clipped), 'sample')} in {counted(len(clipped), 'clip')} exceeded full "
        "scale and were clipped; see clipped_samples in items.jsonl"
    ]
