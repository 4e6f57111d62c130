"""Review and QA settings that lie in a benchmark's folder, for benchmarks without a manifest."""

from pathlib import Path

from pydantic import ValidationError

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.settings.policy import Policy
from earmark.benchmark.settings.qa import QaSettings
from earmark.core.errors import InputError
from earmark.core.records import explain
from earmark.core.yaml_files import YamlFile

REVIEW_SETTINGS, QA_SETTINGS = "review.yaml", "qa.yaml"


def read_review_settings(path: Path) -> Policy:
    """The file's `review:` section, or the whole file if it has no such section."""
    file = YamlFile.read(path)
    has_section = isinstance(file.content, dict) and "review" in file.content
    return (file.section("review") if has_section else file).validated(Policy)


def read_qa_settings(path: Path) -> QaSettings:
    """The file's `qa:` section, or the whole file if it is one."""
    file = YamlFile.read(path)
    if not isinstance(file.content, dict | None):
        raise InputError(
            f"{path} holds no QA settings. Write them under `thresholds:` or `waive:`."
        )
    is_section = file.content and file.content.keys() & {"qa", "builder"}
    return (file.section("qa") if is_section else file).validated(QaSettings)


def qa_settings_of(benchmark: Benchmark) -> QaSettings:
    """The settings in the manifest, together with those in the folder's `qa.yaml`."""
    try:
        settings = QaSettings.model_validate((benchmark.header.manifest or {}).get("qa"))
    except ValidationError as error:
        raise InputError(
            f"the manifest of {benchmark.root}: qa.{explain(error, 'setting')}"
        ) from error
    own_file = benchmark.root / QA_SETTINGS
    return settings.extended(read_qa_settings(own_file)) if own_file.is_file() else settings
