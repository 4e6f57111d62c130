"""What lies beyond a stated limit is refused by name, before it costs time or memory."""

import os
import zipfile
from collections import namedtuple

import openpyxl
import pytest

from earmark import InputError
from earmark.core.yaml_files import YamlFile
from earmark.tables.rows import read_table
from tests.support.corpora import label_manifest, write_manifest

DOUBLING = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(DOUBLING, "over 200,000 values", id="aliases"),
        pytest.param("a: &a [*a]", "30 levels", id="cycle"),
        pytest.param("[" * 40 + "]" * 40, "30 levels", id="nested"),
        pytest.param("a:\n" + "- " * 5000 + "x", "30 levels", id="far too nested"),
        pytest.param("#" * 3_000_000, "holds 3 MB", id="large"),
    ],
)
def test_yaml(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        YamlFile.read(tmp_path / "a.yaml")


def test_yaml_pasted_with_no_break_spaces_reads_like_a_clean_file(tmp_path):
    (tmp_path / "a.yaml").write_text("a:\n\xa0\xa0b:\xa01\xa0km\n", encoding="utf-8")
    assert YamlFile.read(tmp_path / "a.yaml").content == {"a": {"b": "1\xa0km"}}


def test_tables(tmp_path, monkeypatch):
    (tmp_path / "huge.csv").touch()
    os.truncate(tmp_path / "huge.csv", 2_000_000_000)
    (tmp_path / "deep.json").write_text('[{"id":' * 100_000)
    (tmp_path / "nul.csv").write_text("id,text\n1,a long enough line of text\n2,padded\0\n")
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "id", " "
    workbook.save(tmp_path / "stray.xlsx")
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(200_000))
    monkeypatch.setattr("earmark.tables.table_files.LARGEST_TEXT_BYTES", 100_000)
    for name, message in {
        "huge.csv": "holds 2,000 MB",
        "deep.json": "nested too deeply",
        "nul.csv": "line 3.*NUL",
        "stray.xlsx": "extends to cell XFD1048576",
        "packed.xlsx": "too large when unpacked",
    }.items():
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            read_table(tmp_path / name, ["id"])


def test_a_clip_of_days(tmp_path, cli):
    manifest = label_manifest(tmp_path, labels=("bus", "park"), files=2)
    lengths = {"min_s": 200_000, "max_s": 300_000, "gap_s": 199_999.9}
    write_manifest(tmp_path, {"asc": {"corpus": "folder", "path": "scenes", **lengths}})
    finished = cli("build", manifest, "-o", tmp_path / "bench")
    assert (finished.status, "over 24 hours" in finished.err) == (2, True)


def test_a_build_that_cannot_fit_renders_nothing(tmp_path, cli, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    finished = cli("build", label_manifest(tmp_path), "-o", tmp_path / "bench", "--jobs", 1)
    assert (finished.status, "cache prune" in finished.err) == (1, True)
    assert not list((tmp_path / "bench").rglob("*.wav"))
