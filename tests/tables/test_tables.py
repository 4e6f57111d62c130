import csv
import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import InputError
from earmark.core.times import parse_seconds
from earmark.tables.rows import read_table

CLEAN = 'path,label\na.wav,café\nb.wav,"rain, ""heavy"""\n'
EXPECTED = [("a.wav", "café"), ("b.wav", 'rain, "heavy"')]
SAVED_AS = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without bom": CLEAN.encode("utf-16-le"),
    "windows": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "semicolon": 'path;label\na.wav;café\nb.wav;"rain, ""heavy"""'.encode(),
    "excel hint": 'sep=;\npath;label\na.wav;café\nb.wav;"rain, ""heavy"""'.encode(),
    "tab": 'path\tlabel\na.wav\tcafé\nb.wav\train, "heavy"\n'.encode(),
    "blank rows": CLEAN.replace("\n", "\n\n,\n").encode(),
    "title": f'The 7" singles, 2026\n\n{CLEAN}'.encode(),
    "fenced": f"```csv\n{CLEAN}```\n".encode(),
    "header case": CLEAN.replace("path,label", " PATH , Label").encode(),
    "padded": 'path, label\na.wav, café\nb.wav, "rain, ""heavy"""\n'.encode(),
    "trailing commas": CLEAN.replace("\n", ",,\n").encode(),
    "repeated header": CLEAN.replace("b.wav", "path,label\nb.wav").encode(),
    "json": b'[{"Path":"a.wav","label":"caf\\u00e9"},{"path":"b.wav","label":"rain, \\"heavy\\""}]',
    "jsonl": '{"path":"a.wav","label":"café"}\n\n'.encode()
    + b'{"path":"b.wav","label":"rain, \\"heavy\\""}',
}


def read(tmp_path, content):
    (tmp_path / "clips.csv").write_bytes(content)
    return read_table(tmp_path / "clips.csv", ["path", "label"])


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    assert [(row["path"], row["label"]) for row in read(tmp_path, SAVED_AS[form]).rows] == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("gb18030", "城市公园里的鸟叫声和远处的汽车声"),
        ("cp1251", "шум дождя на улице большого города"),
    ],
)
def test_other_windows_code_pages(tmp_path, encoding, label):
    assert read(tmp_path, f"path,label\na.wav,{label}\n".encode(encoding)).rows[0]["label"] == label


def test_workbook_with_a_cover_sheet_a_title_merged_cells_and_retyped_values(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    rows = [["Clips"], [], ["Path", "Label", "Start"], ["a.wav", 7.0, datetime.time(0, 1, 2)]]
    for row in [*rows, ["b.wav", None, 1.5]]:
        sheet.append(row)
    sheet.merge_cells("B4:B5")
    workbook.save(tmp_path / "clips.xlsx")
    table = read_table(tmp_path / "clips.xlsx", ["path", "label"])
    found = [(row.number, row["label"], row.seconds("start")) for row in table.rows]
    assert found == [(4, "7", 62), (5, "7", 1.5)]


def test_words_that_other_readers_take_for_missing_values_stay_text(tmp_path):
    table = read(tmp_path, b"path,label\n007,NA\n1e5,null\n")
    assert [(row["path"], row["label"]) for row in table.rows] == [("007", "NA"), ("1e5", "null")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"file,label\na,b\n", "needs a column 'path', but its header has: file, label"),
        (b"path,label,Label\n", "row 1: the column 'label' appears twice"),
        (b"Title\npath,label\na,b\nc,d,e\n", "row 4: 3 cells under 2 headings"),
        (b'path,label\na,"open\nb,c\n', "row 2: a quotation mark is not closed"),
        (b'{"path":"a","label":"b"}\n{"path": \n', "line 3, column 1: not valid JSON"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as .xlsx"),
        (b"PK\x03\x04 torn", "not a readable workbook"),
    ],
)
def test_a_broken_table_names_the_file_the_place_and_the_remedy(tmp_path, content, message):
    with pytest.raises(InputError, match=r"clips\.csv") as raised:
        read(tmp_path, content)
    assert message in str(raised.value)


def test_every_bad_row_is_reported_at_once(tmp_path):
    table = read(tmp_path, b'path,label\na,\nb,"two\nlines"\nc,\n')
    with pytest.raises(InputError, match=r"(?s)2 problems.*row 2: 'label' is empty.*row 4"):
        table.convert(lambda row: row.required("label"))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text('ab ,;"\t\né=', min_size=1), min_size=1), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, labels, delimiter):
    path = tmp_path_factory.mktemp("table") / "a.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("path", "label"), *enumerate(labels)])
    rows = read_table(path, ["path", "label"]).rows
    assert [row["label"] for row in rows] == [label.strip() for label in labels]


@pytest.mark.parametrize("text", ["83.5", "83,5", " 83.5 s", "1:23.5", "00:01:23,500"])
def test_times(text):
    assert parse_seconds(text) == 83.5


@pytest.mark.parametrize("text", ["1,500", "-3", "1:75", "nan", "soon", ""])
def test_doubtful_times_are_refused(text):
    with pytest.raises(ValueError, match=r"ambiguous|not a time"):
        parse_seconds(text)
