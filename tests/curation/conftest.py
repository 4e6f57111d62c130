import pytest

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmar
from tests.support.corpora import build, label_manifest, write_noise


@pytest.fixture
def manifest(tmp_path):
    return label_manifest(tmp_path, review="none")


@pytest.fixture
def built(manifest):
    return build(manifest)


@pytest.fixture
def published(tmp_path):
    """Metadata in MMAR's layout, with its audio. The answer of each item is "Up"."""
    for id_ in "abcd":
        write_noise(tmp_path / f"published/audio/{id_}.wav", 2)
    rows = [mmar.published_row(id_, question=f"How does pitch {id_} move?") for id_ in "abcd"]
    write_sheet(tmp_path / "published/MMAR-meta.jsonl", rows)
    return tmp_path / "published/MMAR-meta.jsonl"


@pytest.fixture
def imported(published, tmp_path):
    return earmark.import_benchmark(published, tmp_path / "imported").root
