"""Checking a benchmark."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pydantic import ValidationError

from earmark.api.opening import StrPath, open_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.qa_settings import QaSettings
from earmark.builders.manifest import read_qa_settings
from earmark.core.cache import Cache
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.records import explain
from earmark.qa.findings import QaReport
from earmark.qa.running import chosen_checks, run_checks
from earmark.qa.subject import Subject

_SETTINGS_FILE = "qa.yaml"


def check_benchmark(
    benchmark: StrPath | Benchmark,
    *,
    settings: StrPath | QaSettings | None = None,
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
    options: Mapping[str, object] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> QaReport:
    """Run the checks on a benchmark folder, published metadata or any multiple-choice table.

    Args:
        settings: Thresholds and waivers, beyond the manifest's and the folder's `qa.yaml`.
        only: The checks to run, if not all.
        options: The options of the published layout's reader.
    """
    names = chosen_checks(only, skip)
    opened = open_benchmark(benchmark, options=options)
    whole_settings = _settings_of(opened, settings)
    with Cache() as cache, Workers(jobs, scheduler) as workers:
        return run_checks(Subject(opened, cache, workers), whole_settings, names)


def _settings_of(benchmark: Benchmark, given: StrPath | QaSettings | None) -> QaSettings:
    try:
        settings = QaSettings.model_validate((benchmark.header.manifest or {}).get("qa"))
    except ValidationError as error:
        raise InputError(f"the manifest of {benchmark.root}: qa.{explain(error)}") from error
    beside = benchmark.root / _SETTINGS_FILE
    for source in filter(None, [beside if beside.is_file() else None, given]):
        more = source if isinstance(source, QaSettings) else read_qa_settings(Path(source))
        settings = settings.extended(more)
    return settings
