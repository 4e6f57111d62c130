"""A build from start to end: plan, render, write the folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.corrections import corrections_log, with_corrections, without_dropped
from earmark.benchmark.folder import BenchmarkFolder
from earmark.benchmark.header import Header, tool_versions
from earmark.benchmark.item import Clip
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.selection import spread
from earmark.benchmark.suite_lookup import suite_of
from earmark.builders.audio_notes import audio_notes
from earmark.builders.builder import Services
from earmark.builders.clip_files import ClipFiles
from earmark.builders.correcting import BuildCorrections
from earmark.builders.manifest import Manifest, load_builder
from earmark.builders.planning import Pins, Plan, make_plan
from earmark.builders.summary import BuildSummary, Changes, task_sizes
from earmark.builders.up_to_date import UpToDateCheck
from earmark.core.cache import Cache
from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import EarmarkError, InputError, counted, listing
from earmark.core.file_changes import noting_inputs
from earmark.core.parallel import Workers
from earmark.core.remarks import collecting_remarks


@dataclass(frozen=True)
class BuildOptions:
    limit: int | None = None
    jobs: int | None = None
    scheduler: str | None = None
    dry_run: bool = False
    replan: bool = False
    strict: bool = False


def run_build(manifest: Manifest, folder: BenchmarkFolder, options: BuildOptions) -> BuildSummary:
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
        with Workers(options.jobs, options.scheduler) as workers, noting_inputs() as inputs:
            services = Services(
                cache,
                workers,
                Sources(cache, workers),
                options.dry_run,
                options.limit,
                folder=folder,
                fresh=options.replan,
            )
            summary = _Build(manifest, folder, options, services).run()
        if not options.dry_run:
            up_to_date.record(summary, inputs)
        return summary


class _Build:
    def __init__(
        self, manifest: Manifest, folder: BenchmarkFolder, options: BuildOptions, services: Services
    ) -> None:
        self._manifest = manifest
        self._folder = folder
        self._options = options
        self._services = services
        self._state_at_start = self._records_state()
        self._earlier = self._read_earlier() if folder.is_finished else None
        self._corrections = BuildCorrections(folder.path, suite_of(self._header(Plan((), (), ()))))
        self._pins = Pins() if options.replan else Pins.read(self._earlier, manifest)

    def run(self) -> BuildSummary:
        plan, items, clip_files = self._prepare()
        if self._options.dry_run:
            return self._summary(plan, items, clip_files)
        with self._folder.claimed(self._manifest.name):
            if self._records_state() != self._state_at_start:
                raise EarmarkError(
                    f"another command changed {self._folder.path} while this one was planning, "
                    "so nothing was written. Run it again."
                )
            # Planning reads only the headers of WAV and FLAC files, so damage appears only now.
            while damage := clip_files.write_to(self._folder.path):
                for error in damage:
                    self._services.sources.condemn(error)
                plan, items, clip_files = self._prepare()
            files = clip_files.files()
            plan = replace(plan, notes=[*plan.notes, *_clipping_notes(files)])
            finished = [item.with_files(files) for item in items]
            # The whole plan is stored, so that raising --limit adds items and changes none.
            with self._folder.switching(self._header(plan), finished, plan.items):
                self._folder.source_path.unlink(missing_ok=True)
        return self._summary(plan, items, clip_files)

    def _records_state(self) -> str:
        paths = (self._folder.items_path, corrections_log(self._folder.path).path)
        return digest_of([path.is_file() and file_digest(path) for path in paths])

    def _read_earlier(self) -> Benchmark:
        """Read the last build without its timelines and source lists, to save memory."""
        items = tuple(
            item.replace(timeline=None, audio=[clip.replace(sources=()) for clip in item.audio])
            for item in self._folder.items.uncorrected()
        )
        return Benchmark(self._folder.path, self._folder.read_header(), items)

    def _digests_before(self) -> dict[str, str]:
        """The digests of the items as the folder showed them before this build."""
        corrections = corrections_log(self._folder.path).read()
        items = with_corrections(self._earlier.items if self._earlier else (), corrections)
        return {item.id: item.digest for item in without_dropped(items, corrections)}

    def _prepare(self) -> tuple[Plan, Sequence[PlannedItem], ClipFiles]:
        with collecting_remarks() as remarks:
            plan = make_plan(self._manifest, self._services, self._pins)
        plan = replace(plan, notes=[*remarks, *plan.notes])
        unusable = [str(omission) for omission in plan.left_out if omission.kind == "unusable"]
        if unusable and self._options.strict:
            headline = f"{counted(len(unusable), 'input')} cannot be used. Fix or remove them,"
            raise InputError(listing(f"{headline} or build without --strict", unusable))
        items = plan.items
        if (limit := self._options.limit) and limit < len(items):
            built = self._earlier.items if self._earlier and self._pins.folder else ()
            items = spread(items, limit, self._manifest.seed, {item.id for item in built})
            plan = replace(
                plan, notes=[*plan.notes, f"limited to {limit} of {len(plan.items)} items"]
            )
        plan = replace(plan, notes=[*plan.notes, *self._corrections.notes(items)])
        items = self._corrections.to_render(items)
        clip_files = ClipFiles(items, self._earlier, self._services)
        if missing := clip_files.items_with_missing_sources(items) - self._services.lacking_sources:
            self._services.lacking_sources.update(missing)
            return self._prepare()
        locations = self._services.sources.locations
        on_audio = audio_notes(self._corrections.final(items), locations, self._digests_before)
        return replace(plan, notes=[*plan.notes, *on_audio]), items, clip_files

    def _header(self, plan: Plan) -> Header:
        return Header(
            name=self._manifest.name,
            protocol=load_builder(self._manifest.builder).protocol,
            manifest=self._manifest.model_dump(mode="json"),
            tools=tool_versions(),
            left_out=tuple(plan.left_out),
            notes=tuple(plan.notes),
        )

    def _summary(
        self, plan: Plan, items: Sequence[PlannedItem], clip_files: ClipFiles
    ) -> BuildSummary:
        items = self._corrections.final(items)
        return BuildSummary(
            name=self._manifest.name,
            path=self._folder.path,
            dry_run=self._options.dry_run,
            tasks=task_sizes(items),
            clips=len(clip_files.wanted),
            size_bytes=sum(clip.size_bytes for clip in clip_files.wanted.values()),
            rendered_clips=len(clip_files.to_render),
            rendered_bytes=sum(clip.size_bytes for clip in clip_files.to_render),
            left_out=tuple(plan.left_out),
            notes=tuple(plan.notes),
            changes=Changes.between(self._digests_before(), items) if self._earlier else None,
            coverage={
                name: coverage
                for name, task in self._manifest.tasks.items()
                if (coverage := task.coverage([item for item in items if item.planned_by == name]))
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
