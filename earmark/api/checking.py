"""Checking a benchmark."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar, cast

from earmark.api.opening import StrPath, open_benchmark
from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.settings.files import qa_settings_of, read_qa_settings
from earmark.benchmark.settings.qa import QaSettings
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.corpora.corpus import audio_files
from earmark.curation.errata import check_errata_path, write_errata
from earmark.evaluate.runs.folder import Run, run_at
from earmark.models.model import ModelSettings, load_model
from earmark.models.runner import Runner
from earmark.qa.files import AudioCollection
from earmark.qa.findings import QaReport
from earmark.qa.report.page import check_qa_page_path, write_qa_page
from earmark.qa.running import chosen_checks, run_checks
from earmark.qa.subject import Subject

T = TypeVar("T")


def check_benchmark(
    benchmark: StrPath | Benchmark,
    *,
    against: Sequence[StrPath | Benchmark] = (),
    runs: Sequence[StrPath | Run] = (),
    recogniser: str | None = None,
    recogniser_settings: ModelSettings | None = None,
    settings: StrPath | QaSettings | None = None,
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    page: StrPath | None = None,
    errata: StrPath | None = None,
    options: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> QaReport:
    """Run the checks on a benchmark folder, published metadata or any table of questions.

    Args:
        against: Benchmarks, and files or folders of training audio, in which to search for this
            benchmark's audio.
        runs: Finished runs, whose replies reveal doubtful answers and items that need no audio.
        recogniser: The spec of a model, such as "whisper:REPO", that checks the transcripts.
        settings: Thresholds and waivers to add to those in the manifest and in the folder's
            `qa.yaml`.
        only: The checks to run. By default all of them run.
        page: Where to write the findings as a page, with their audio.
        errata: Where to write the findings as a sheet for `fix_benchmark`.
        options: The options of the published layout.
    """
    names = chosen_checks(_listed(only), _listed(skip))
    opened = open_benchmark(benchmark, options=options)
    if not opened.items:
        raise InputError(f"{opened.name} in {opened.root} has no items, so nothing was checked.")
    merged_settings = qa_settings_of(opened)
    if settings:
        more = settings if isinstance(settings, QaSettings) else read_qa_settings(Path(settings))
        merged_settings = merged_settings.extended(more)
    if errata:
        check_errata_path(Path(errata))
    collections = [_collection(source, opened) for source in _listed(against)]
    finished = [r if isinstance(r, Run) else run_at(Path(r)).read() for r in _listed(runs)]
    if page:
        check_qa_page_path(Path(page))
    model = load_model(recogniser, recogniser_settings) if recogniser else None
    with Cache() as cache, Workers(jobs, scheduler) as workers:
        runner = Runner(model, cache) if model else None
        subject = Subject(opened, cache, workers, collections, finished, runner)
        report = run_checks(subject, merged_settings, names)
        if page:
            write_qa_page(Path(page), report, subject)
    if errata:
        write_errata(Path(errata), report, opened)
    return report.replace(page=Path(page)) if page else report


def _listed(given: Sequence[T]) -> Sequence[T]:
    """Accept a single path or name in place of a list."""
    return given if isinstance(given, list | tuple | set) else [cast(T, given)]


def _collection(source: StrPath | Benchmark, own: Benchmark) -> AudioCollection:
    """The audio to compare with. It excludes the benchmark's own files, which may be inside."""
    path = (source.root if isinstance(source, Benchmark) else Path(source)).absolute()
    name, is_audio = str(path), path.suffix.lower() in AUDIO_SUFFIXES
    if not path.exists():
        raise InputError(
            f"--against {source} does not exist. Give a benchmark, an audio file or a folder of "
            "audio."
        )
    if (
        isinstance(source, Benchmark)
        or BenchmarkFolder(path).is_finished
        or (path.is_file() and not is_audio)
    ):
        other = open_benchmark(source)
        files = {other.audio_path(clip): item.id for item in other.items for clip in item.audio}
        name = f"the benchmark {other.name}"
    elif path.is_dir():
        files = {
            file: file.relative_to(path).as_posix() for file in audio_files(path, with_own=True)
        }
    else:
        files = {path: path.name}
    ours = {(own.root / clip.path).resolve() for item in own.items for clip in item.clips}
    files = {file: label for file, label in files.items() if file.resolve() not in ours}
    if not any(file.is_file() for file in files):
        raise InputError(
            f"--against {path} holds no audio besides the benchmark's own, so nothing can be "
            "compared. Give a folder of audio, or a benchmark with its clips."
        )
    return AudioCollection(name, files)
