"""Review and QA settings that lie in a benchmark's folder, for benchmarks without a manifest."""

from pathlib import Path

from earmark.benchmark.policy import Policy
from earmark.core.yaml_files import YamlFile

REVIEW_SETTINGS, QA_SETTINGS = "review.yaml", "qa.yaml"


def read_review_settings(path: Path) -> Policy:
    """The file's `review:` section, or the whole file if it has no such section."""
    file = YamlFile.read(path)
    has_section = isinstance(file.content, dict) and "review" in file.content
    return (file.section("review") if has_section else file).validated(Policy)
