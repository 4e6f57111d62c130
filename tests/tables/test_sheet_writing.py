import csv

import openpyxl
import pytest

from earmark.core.errors import InputError
from earmark.tables.rows import Row, read_table
from earmark.tables.sheet_writing import SUFFIXES, write_sheet

TEXTS = ["=1+1", "+3 dB", "-abNj3", "@me", "'=kept", "'tis", "#N/A", 'a, "b"\nc', "雨", "007"]
ROWS = [{"text": text, "gain": -1.5, "cue": ["a", "=b"]} for text in TEXTS]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_cells_read_back_as_typed(tmp_path, suffix):
    write_sheet(path := tmp_path / f"sheet{suffix}", ROWS)
    rows = read_table(path, ["text"]).rows
    assert [row["text"] for row in rows] == TEXTS
    assert {(row["gain"], row.texts("cue")) for row in rows} == {("-1.5", ("a", "=b"))}


def test_a_spreadsheet_sees_no_formula(tmp_path):
    write_sheet(tmp_path / "a.csv", ROWS, columns=["=heading"])
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for line in csv.reader(file) for cell in line}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-1.5"}
    write_sheet(tmp_path / "a.xlsx", ROWS)
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


@pytest.mark.parametrize(
    ("name", "text"), [("a.xlsx", "x" * 40_000), ("a.xlsx", "\x07"), ("a.doc", "")], ids="abc"
)
def test_what_a_file_cannot_hold_is_refused(tmp_path, name, text):
    with pytest.raises(InputError, match=r"\.csv"):
        write_sheet(tmp_path / name, [{"text": text}])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "cell", [["a", 2], '["a", "2"]', "['a', '2']", "[“a”, “2”]", "a\n2\n", "a | 2", "a; 2"]
)
def test_a_list_in_a_cell(cell):
    assert Row(2, {"cue": cell}).texts("cue") == ("a", "2")


@pytest.mark.parametrize("cell", ['["a", "b"', '[["a"]]'])
def test_a_broken_list_is_not_guessed_at(cell):
    with pytest.raises(ValueError, match="cue is not"):
        Row(2, {"cue": cell}).texts("cue")
