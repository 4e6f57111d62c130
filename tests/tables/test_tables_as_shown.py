"""A table reads as its author saw it, or Earmark says what it assumed."""

import datetime as dt
import re

import openpyxl
import pytest

from earmark import InputError
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.headers import read_header
from earmark.core.text import ENCODING_VARIABLE, read_lines, read_text
from earmark.evaluate.scoring.metrics import Scores
from earmark.tables.rows import Row, read_table
from earmark.tables.sheet_writing import write_sheet
from earmark.tables.time_columns import with_usual_time_columns


def read(path, content=None, encoding="utf-8"):
    """The rows, and the remarks as one text."""
    if content is not None:
        path.write_bytes(content.encode(encoding))
    with collecting_remarks() as remarks:
        return with_usual_time_columns(read_table(path, ["id"])).rows, "\n".join(remarks)


def formatted_row(tmp_path, value, number_format):
    workbook = openpyxl.Workbook()
    workbook.active.append(["id"])
    workbook.active.cell(2, 1, value).number_format = number_format
    workbook.save(tmp_path / "a.xlsx")
    return read(tmp_path / "a.xlsx")[0][0]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.25, "0%", "25%"),
        (0.12345, "0.0%", "12.3%"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (12, r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)', "$12.00"),
        (-3, "#,##0.00 [$€-407]", "-3.00 €"),
        (-3, "0;[Red](0)", "(3)"),
        (42, "00000", "00042"),
        (5550100, "000-0000", "555-0100"),
        (2.5, "0", "3"),
        (0.5, "#.##", ".5"),
        (440, '0.0 "Hz"', "440.0 Hz"),
        (440, 'General" Hz"', "440 Hz"),
        (12000, '0,"k"', "12k"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.25, "# ?/?", "1 1/4"),
        (0.75, "?/8", "6/8"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        (dt.time(0, 45), "h:mm", "0:45"),
        (dt.time(0, 1, 2, 500_000), "mm:ss.0", "01:02.5"),
        (dt.time(13, 5), "h:mm AM/PM", "1:05 PM"),
        (dt.timedelta(hours=25, minutes=30), "[h]:mm:ss", "25:30:00"),
        (dt.datetime(2025, 6, 8), "m/d", "6/8"),
        (dt.datetime(2025, 6, 8), "d-mmm-yy", "8-Jun-25"),
        (dt.datetime(2025, 6, 8), 'yyyy"年"m"月"d"日"', "2025年6月8日"),
        (dt.datetime(2025, 6, 8), "mm-dd-yy", "2025-06-08"),
    ],
)
def test_a_cell_reads_as_it_is_shown(tmp_path, value, number_format, shown):
    assert formatted_row(tmp_path, value, number_format)["id"] == shown


@pytest.mark.parametrize(
    ("value", "number_format", "seconds"),
    [(1.25, "0", 1.25), (dt.time(1, 5), "h:mm", 65), (dt.time(1, 0, 5, 250_000), "mm:ss", 3605.25)],
)
def test_a_time_keeps_its_precision(tmp_path, value, number_format, seconds):
    assert formatted_row(tmp_path, value, number_format).seconds("id") == seconds


def test_other_tabs_with_rows_are_named(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    for name in ("May", "June", "Old"):
        tab = workbook.create_sheet(name)
        tab.append(["id", "label"])
        tab.append([name, "bell"])
    tab.sheet_state = "hidden"
    workbook.save(tmp_path / "a.xlsx")
    rows, remarks = read(tmp_path / "a.xlsx")
    assert [row["id"] for row in rows] == ["May"]
    assert "only the tab 'May' was read, and not 'June', 'Old' (hidden)." in remarks


@pytest.mark.parametrize(
    ("cell", "entries"),
    [
        ("['oboe' \"bird's call\"\n 'a, b']", ("oboe", "bird's call", "a, b")),
        ("array(['oboe', 'harp'], dtype='<U4')", ("oboe", "harp")),
        ("[np.str_('oboe'), np.str_('harp')]", ("oboe", "harp")),
        ('["oboe", "harp" "tuba"]', ("oboe", "harp", "tuba")),
        ("('oboe', 'harp')", ("oboe", "harp")),
        ("[ 1 -2  3.5]", ("1", "-2", "3.5")),
        ("(a) oboe|(b) harp", ("(a) oboe", "(b) harp")),
    ],
)
def test_lists_as_programs_print_them(cell, entries):
    assert Row(1, {"choices": cell}).texts("choices") == entries


@pytest.mark.parametrize("cell", ["['a' ... 'z']", "['it''s']"])
def test_a_list_that_would_lose_something_is_refused(cell):
    with pytest.raises(ValueError, match="write a list as"):
        Row(1, {"choices": cell}).texts("choices")


@pytest.mark.parametrize("closing", ["TOTAL:,17", "Grand total,", ",Sum\nAverage,8.5", "合计,2"])
def test_a_closing_sum_is_left_out_with_a_remark(tmp_path, closing):
    rows, remarks = read(tmp_path / "a.csv", f"id,label\na,bell\nb,horn\n{closing}\n")
    assert [row["id"] for row in rows] == ["a", "b"]
    assert "row 4" in remarks


def test_a_row_that_is_only_called_total_is_kept(tmp_path):
    rows, remarks = read(tmp_path / "a.csv", "id,label\na,bell\ntotal,silence\n")
    assert (len(rows), remarks) == (2, "")


@pytest.mark.parametrize("text", ["'-ly' adverbs", "'+' or '-'", "'@home'", "'=' isn't said"])
def test_a_quotation_keeps_its_apostrophe(tmp_path, text):
    assert read(tmp_path / "a.csv", f"id\n{text}\n")[0][0]["id"] == text


@pytest.mark.parametrize("text", ["-ly' adverbs", "'-ly' adverbs", "- it's 'on'", "=A1", "'=A1"])
def test_written_text_is_no_formula_and_reads_back(tmp_path, text):
    write_sheet(tmp_path / "a.csv", [{"id": text}])
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1].startswith("'")
    assert read(tmp_path / "a.csv")[0][0]["id"] == text


def test_stray_quotes_in_a_tsv_merge_no_rows(tmp_path):
    content = 'id\treply\nq1\t"A bell\nq2\tB\nq3\ta horn"\nq4\t"two\nlines"\n'
    rows, remarks = read(tmp_path / "a.tsv", content)
    assert [row["reply"] for row in rows] == ['"A bell', "B", 'a horn"', "two\nlines"]
    assert "a.tsv, line 2" in remarks


def test_stray_quotes_in_a_csv_are_named(tmp_path):
    assert "a.csv, line 2" in read(tmp_path / "a.csv", 'id,reply\nq1,"A bell\nq2,a horn"\n')[1]


@pytest.mark.parametrize("header", ["Start Time,End Time", "start (s),end (s)", "begin,stop_sec"])
def test_other_names_for_start_and_end(tmp_path, header):
    (row,), remarks = read(tmp_path / "a.csv", f"id,{header}\na,3,0:05\n")
    assert (row.seconds("start"), row.seconds("end")) == (3, 5)
    assert "as 'start'" in remarks


def test_times_in_milliseconds_are_converted(tmp_path):
    (row,), remarks = read(tmp_path / "a.csv", "id,start_ms,end_ms\na,300,900\n")
    assert (row.seconds("start"), row.seconds("end")) == (0.3, 0.9)
    assert "'start_ms' as 'start'" in remarks


def test_times_in_samples_are_refused(tmp_path):
    with pytest.raises(InputError, match="start_sample is not in seconds"):
        read(tmp_path / "a.csv", "id,start_sample,end_sample\na,300,900\n")


@pytest.mark.parametrize("word", ["señal", "São João", "Ærø", "“it’s”", "Größe", "£5"])
def test_western_text_is_read_and_the_assumption_named(tmp_path, word):
    (row,), remarks = read(tmp_path / "a.csv", f"id,label\nclip1,{word}\n", "cp1252")
    assert row["label"] == word
    assert re.search(r"cp125\d was assumed, which gives '\S", remarks)


@pytest.mark.parametrize(("word", "encoding"), [("źdźbło", "cp1250"), ("雷声", "gb18030")])
def test_an_encoding_can_be_set(tmp_path, monkeypatch, word, encoding):
    (row,), remarks = read(path := tmp_path / "a.csv", f"id,label\nclip1,{word}\n", encoding)
    assert f"which gives '{row['label']}'" in remarks
    monkeypatch.setenv(ENCODING_VARIABLE, encoding)
    assert (read(path)[0][0]["label"], read(path)[1]) == (word, "")
    monkeypatch.setenv(ENCODING_VARIABLE, "cp1251")
    (tmp_path / "a.csv.encoding").write_text(f"{encoding}\n")
    assert read(path)[0][0]["label"] == word
    assert read(path, f"id,label\nclip1,{word}\n")[0][0]["label"] == word, "UTF-8 always wins"


@pytest.mark.parametrize(
    "text",
    [
        "é",
        "+AGEAYgBj- ~{<:Ky2;S{#~}",
        "\x1b$B$3$s\x1b(B",
        "\x01\x02\x03",
        "\x01\x02\x03é",
        '# coding: cp1251\n<meta charset="gbk">é',
        "%PDF-é",
        pytest.param("x" * 3_000_000 + "雷", id="long"),
    ],
)
def test_valid_utf_8_is_read_right_whatever_it_looks_like(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Czy słychać dzwon kościelny?"),
        ("cp1254", "Kayıtta kaç kişi konuşuyor?"),
        ("cp932", "最初に聞こえる音は何ですか"),
        ("cp1252", "the sound of a café"),
        ("utf-32", "雷声"),
    ],
)
def test_a_code_page_is_recognised(tmp_path, encoding, text):
    (tmp_path / "a.csv").write_bytes(f"id,question\r\nq1,{text}".encode(encoding))
    assert read_text(tmp_path / "a.csv") == f"id,question\nq1,{text}"


def test_earmarks_own_files_must_be_utf_8(tmp_path):
    (path := tmp_path / "own.json").write_bytes('{"name": "é"}'.encode("cp1252"))
    for reader in (lambda: list(read_lines(path)), lambda: read_header(path, Scores)):
        with pytest.raises(InputError, match=r"own\.json is not UTF-8"):
            reader()


@pytest.mark.parametrize("depth", [300, 50_000])
def test_deep_json_names_the_file_and_the_limit(tmp_path, depth):
    with pytest.raises(InputError, match=r"a\.json, line 1.*100 levels"):
        read(tmp_path / "a.json", f'{{"id": {"[" * depth}{"]" * depth}}}')
