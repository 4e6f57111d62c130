"""The sheets that `qa --errata` writes, and what people and spreadsheets do to them."""

import csv
import json
import re

import pytest

import earmark
from earmark.tables.retyped_text import guarded, unguarded
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet
from tests.support.curation import answers, item_of

#: By id, the answer. A spreadsheet would change each of these texts.
RETYPED = {"007": "1/2", "1e5": "3:10", "1.10": "=1+1", "MAR-1": "TRUE", "'90": "'80"}


@pytest.fixture
def doubtful(tmp_path):
    """QA warns of every item, because each has an option that refers to others."""
    rows = [
        {
            "id": id_,
            "question": f"=Which is heard\x07 in\nclip {id_}?",
            "choices": ["Both B and C", answer, "0.50", "Rain"],
            "answer": answer,
            "language": "en",
        }
        for id_, answer in RETYPED.items()
    ]
    write_sheet(tmp_path / "questions.json", rows)
    return earmark.import_benchmark(tmp_path / "questions.json", tmp_path / "doubtful").root


def qa_sheet(benchmark, path, check="pointing-option"):
    earmark.check_benchmark(benchmark, only=[check], errata=path)
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_an_unknown_column_is_named_and_never_becomes_a_tag(imported, tmp_path):
    rows = [{"id": "a", "answer": "Down", "notes": "ask Anna", "Tag: Room": "hall"}]
    write_sheet(tmp_path / "e.csv", [*rows, {"id": "b", "drop": "yes", "seen by": "Bo"}])
    notes = " ".join(earmark.fix_benchmark(imported, tmp_path / "e.csv").notes)
    assert all(part in notes for part in ("'notes' is not", "tag:notes", "'seen_by' is not"))
    assert (answers(imported)["a"], item_of(imported, "a").tags["room"]) == ("Down", "hall")
    assert not any(b"Anna" in path.read_bytes() for path in imported.rglob("*.json*"))
    assert earmark.fix_benchmark(imported, tmp_path / "e.csv").corrections == ()


@pytest.mark.parametrize("name", ["notes", "qa_advice", "current_answer"])
def test_a_flag_cannot_set_an_unknown_name(imported, name):
    with pytest.raises(earmark.InputError, match=f"write tag:{name}"):
        earmark.fix_item(imported, "a", {name: "x"})
    earmark.fix_item(imported, "a", {f"tag:{name}": "x"})
    assert item_of(imported, "a").tags[name] == "x"


@pytest.mark.parametrize("name", ["e.csv", "e.tsv", "e.xlsx", "e.jsonl"])
def test_untouched_rows_show_the_item_and_revert_nothing(doubtful, tmp_path, name):
    sheet = qa_sheet(doubtful, tmp_path / name)
    first = read_table(sheet, ["id"]).rows[0]
    assert first["current_question"] == "=Which is heard in clip 007?"
    assert json.loads(first["current_choices"]) == ["Both B and C", "1/2", "0.50", "Rain"]
    assert unguarded(first["current_answer"]) == "1/2"
    earmark.fix_item(doubtful, "007", {"answer": "Rain", "question": "What is heard?"})
    earmark.fix_item(doubtful, "1e5", drop=True)
    summary = earmark.fix_benchmark(doubtful, sheet)
    assert (summary.corrections, answers(doubtful)["007"]) == ((), "Rain")
    assert summary.notes == ("5 rows asked for no change, or for one already made.",)


def test_no_cell_of_a_csv_sheet_is_one_that_a_spreadsheet_changes(doubtful, tmp_path):
    rows = rows_of(sheet := qa_sheet(doubtful, tmp_path / "e.csv"))
    assert all(row["id"][0] == row["current_answer"][0] == "'" for row in rows)
    # Saved as a workbook, the cells keep their apostrophes.
    write_sheet(workbook := sheet.with_suffix(".xlsx"), [r | {"answer": "'0.50"} for r in rows])
    earmark.fix_benchmark(doubtful, workbook)
    assert answers(doubtful) == dict.fromkeys(RETYPED, "0.50")


@pytest.mark.parametrize(
    "text",
    [
        *("65e5842667253403", "1234567890123456", "007", "1,000", "50%", "$5", "(5)", ".5"),
        *("10 am", "1 May", "2024-01-02T03:04", "false", "'007", "3月1日"),
    ],
)
def test_what_a_spreadsheet_retypes_is_guarded(text):
    assert (guarded(text), unguarded(guarded(text))) == (f"'{text}", text)


@pytest.mark.parametrize("text", ["7", "a1", "p1", "3 times", "'90s", "65e58426672534ab", "May"])
def test_other_text_is_written_as_it_is(text):
    assert guarded(text) == unguarded(text) == text


def test_a_digest_that_became_a_number_is_explained(imported, tmp_path):
    write_sheet(tmp_path / "e.csv", [{"id": "a", "answer": "Down", "digest": "6.5E+58"}])
    with pytest.raises(earmark.InputError, match=r"row 2: .*took it for a number"):
        earmark.fix_benchmark(imported, tmp_path / "e.csv")


def test_a_correction_typed_over_the_current_value_is_not_lost(doubtful, tmp_path):
    first, *others = rows_of(sheet := qa_sheet(doubtful, tmp_path / "e.csv"))
    save(sheet, [first | {"current_answer": "Rain"}, *others])
    with pytest.raises(earmark.InputError, match=r"row 2: .*write a correction under `answer`"):
        earmark.fix_benchmark(doubtful, sheet)


def test_a_tag_that_qa_filled_in_does_not_revert_a_later_correction(doubtful, tmp_path):
    earmark.fix_item(doubtful, "007", {"language": "cn"})
    sheet = qa_sheet(doubtful, tmp_path / "e.csv", "language")
    earmark.fix_item(doubtful, "007", {"language": "yue"})
    with pytest.raises(earmark.InputError, match="the tag 'language' of 007 has changed"):
        earmark.fix_benchmark(doubtful, sheet)


@pytest.mark.parametrize("advice_column", ["qa_advice", "reason"], ids=["today", "5d06800"])
def test_qas_advice_never_becomes_the_reason(doubtful, tmp_path, advice_column):
    rows = rows_of(sheet := qa_sheet(doubtful, tmp_path / "e.csv"))
    for row in rows:
        assert re.fullmatch(r"pointing-option: .* Write out what it means\.", row["qa_advice"])
        row.update({advice_column: row.pop("qa_advice"), "drop": "yes"})
    rows[0]["reason"] = "unclear: Nobody can tell."
    save(sheet, rows)
    reasons = [each.reason for each in earmark.fix_benchmark(doubtful, sheet).corrections]
    assert reasons == ["unclear: Nobody can tell.", None, None, None, None]
