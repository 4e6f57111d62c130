"""A sheet, an errata sheet and a table read the same answer cell in the same way."""

import pytest

import earmark
from earmark.benchmark.item import Item
from earmark.curation.errata_rows import ErrataParser
from earmark.formats.answer_cells import resolve_answer, typed_answer
from earmark.formats.option_cells import option_columns, typed_options
from earmark.tables.rows import Row
from earmark.tables.sheet_writing import write_sheet


def read_as_sheet(cells):
    row = Row(2, cells)
    return typed_answer(row, typed_options(row, row["answer"])).option


def read_as_erratum(cells):
    item = Item(id="a", task="t", question="What?", choices=("x", "y"), answer="x", group="a")
    return ErrataParser([item], ()).read(Row(2, {"id": "a", **cells})).edit.answer


def read_as_table(cells, folder):
    path = folder / "questions.csv"
    write_sheet(path, [{"question": "What?", **cells}])
    return earmark.open_benchmark(path).items[0].answer


@pytest.mark.parametrize(
    ("options", "cell", "answer"),
    [
        ({"choices": "Rain|Wind"}, "Wind", "Wind"),
        ({"choices": "Rain|Wind"}, "WIND", "Wind"),
        ({"choices": "Rain|Wind"}, "b", "Wind"),
        ({"choices": "Rain|Wind"}, "(B)", "Wind"),
        ({"choices": "Rain|Wind"}, "B.", "Wind"),
        ({"choices": "B|A"}, "a", "A"),
        ({"choices": "Rain, Wind"}, "wind", "Wind"),
        ({"options": '{"A": "Rain", "B": "Wind"}'}, "B", "Wind"),
        ({"choices": "Rain|Caf\u00e9"}, "Cafe\u0301", "Caf\u00e9"),
        ({"choices": "2|1"}, "1", "1"),
        ({"option_1": "Rain", "option_2": "Wind"}, "B", "Wind"),
        ({"choice_a": "Rain", "choice_b": "", "choice_c": "Wind"}, "C", "Wind"),
    ],
)
def test_all_find_the_same_option(tmp_path, options, cell, answer):
    cells = options | {"answer": cell}
    assert (read_as_sheet(cells), read_as_table(cells, tmp_path)) == (answer, answer)
    assert read_as_erratum(cells) == answer


@pytest.mark.parametrize(
    ("options", "cell"),
    [
        ({"choices": "Rain|Wind"}, "Hail"),
        ({"choices": "Rain|Wind"}, "C"),
        ({"choices": "Rain|Wind"}, "1"),
        ({"choices": "Rain|RAIN"}, "rain"),
        ({"choices": "G|A|C"}, "B"),
        ({"choice_a": "Rain", "choice_b": "", "choice_c": "Wind"}, "B"),
    ],
)
def test_a_sheet_refuses_what_names_no_option_and_a_table_keeps_it(tmp_path, options, cell):
    cells = options | {"answer": cell}
    with pytest.raises(ValueError, match="is not one of the options"):
        read_as_sheet(cells)
    assert read_as_table(cells, tmp_path) == cell


def test_a_no_break_space_is_a_space():
    assert resolve_answer("An\xa0alarm", ["Waves", "An alarm"]).option == "An alarm"


def test_with_a_first_index_a_number_is_an_index_even_if_it_is_an_option():
    assert resolve_answer("2", ["2", "3", "4"], first_index=1) == ("3", "index")
    assert resolve_answer("4", ["2", "3", "4"], first_index=1) is None


def test_option_columns_are_in_the_order_of_their_labels():
    columns = ["option_10", "options", "option_2", "a", "choices"]
    assert list(option_columns(columns)) == ["option_2", "option_10"]
    assert list(option_columns(["b", "a", "x"], bare_letters=True)) == ["a", "b"]
