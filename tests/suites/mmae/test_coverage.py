import pytest

from tests.support.corpora import write_manifest


@pytest.mark.slow
def test_build_names_the_operations_of_all_tasks_together(tmp_path, cli):
    manifest = write_manifest(tmp_path, {"music": {"items": 2}, "speech": {"items": 4}}, "mmae")
    printed = " ".join(cli("build", manifest, "-o", tmp_path / "b", "--dry-run").out.split())
    assert "covers 6 of the 8 operations: local addition, local removal," in printed
    assert "Not covered: local extraction, global background change." in printed
    assert "Coverage of music: modality: music 2 complexity: single 2 granularity:" in printed
