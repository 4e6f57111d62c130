import json
import shutil

import pytest

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support.corpora import build, digests
from tests.support.curation import answers, item_of, wrong_option

UNTOUCHED = dict.fromkeys("abcd", "Up")


def test_a_correction_applies_at_once_and_records_who_when_and_why(imported, cli):
    cli(
        "fix",
        imported,
        "--id",
        "a",
        "--set",
        "answer=Down",
        "--reason",
        "It falls.",
        "--author",
        "me",
    )
    assert answers(imported) == UNTOUCHED | {"a": "Down"}
    (listed,) = json.loads(cli("fix", imported, "--list", "--json").out)["corrections"]
    assert (listed["item"], listed["author"], listed["reason"]) == ("a", "me", "It falls.")
    assert listed["created_at"].endswith("+00:00")


def test_corrections_and_drops_survive_a_build(manifest, built):
    first, second = built.items[:2]
    earmark.fix_item(built, first.id, {"answer": wrong_option(first)})
    earmark.fix_item(built, second.id, drop=True)
    expected = answers(built.root)
    assert (expected[first.id], second.id in expected) == (wrong_option(first), False)
    assert answers(build(manifest)) == expected


def test_corrections_survive_an_import(published, imported):
    earmark.fix_item(imported, "a", {"answer": "Down", "modality": "music"})
    earmark.import_benchmark(published, imported)
    assert (answers(imported)["a"], item_of(imported, "a").tags["modality"]) == ("Down", "music")


def test_a_dropped_item_is_in_no_run_export_selection_or_release(imported, tmp_path):
    earmark.fix_item(imported, "b", drop=True)
    run = earmark.evaluate_model(imported, "first", tmp_path / "run")
    earmark.export_benchmark(imported, "mmar", tmp_path / "export")
    earmark.select_items(imported, tmp_path / "selection", ids=["a", "b", "c", "d"])
    earmark.release_benchmark(imported, "1", tmp_path / "release", force=True, jobs=1)
    assert run.scores.overall[0].n == 3
    for name in ("export", "selection", "release"):
        assert list(answers(tmp_path / name)) == ["a", "c", "d"]


def test_undo_restores_the_digest_and_keeps_a_later_correction_of_another_field(imported):
    before = digests(earmark.open_benchmark(imported))
    (answer,) = earmark.fix_item(imported, "a", {"answer": "Down"}).corrections
    (question,) = earmark.fix_item(imported, "a", {"question": "Which way?"}).corrections
    (drop,) = earmark.fix_item(imported, "b", drop=True).corrections
    earmark.undo_correction(imported, answer.id)
    assert (answers(imported)["a"], item_of(imported, "a").question) == ("Up", "Which way?")
    earmark.undo_correction(imported, question.id)
    earmark.undo_correction(imported, drop.id[:6])
    assert digests(earmark.open_benchmark(imported)) == before
    with pytest.raises(earmark.InputError, match="already undone"):
        earmark.undo_correction(imported, answer.id)


def test_a_correction_under_a_later_one_of_the_same_field_cannot_be_undone(imported):
    (first,) = earmark.fix_item(imported, "a", {"answer": "Down"}).corrections
    (second,) = earmark.fix_item(imported, "a", {"answer": "Not at all"}).corrections
    with pytest.raises(earmark.InputError, match=f"later correction {second.id}"):
        earmark.undo_correction(imported, first.id)


def test_an_answer_can_be_changed_back_and_forth(published, imported):
    for answer in ("Down", "Up", "Down", "Up"):
        earmark.fix_item(imported, "a", {"answer": answer})
        assert answers(earmark.import_benchmark(published, imported))["a"] == answer


@pytest.mark.parametrize("name", ["errata.csv", "errata.xlsx", "errata.jsonl"])
def test_a_sheet_is_applied_once(imported, tmp_path, name):
    rows = [
        {"id": "a", "answer": "down", "digest": item_of(imported, "a").digest},
        {"id": "b", "drop": "yes", "digest": item_of(imported, "b").digest},
        {"id": "c", "reason": "Only a remark."},
    ]
    write_sheet(tmp_path / name, rows)
    assert len(earmark.fix_benchmark(imported, tmp_path / name).corrections) == 2
    assert earmark.fix_benchmark(imported, tmp_path / name).corrections == ()
    assert answers(imported) == {"a": "Down", "c": "Up", "d": "Up"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "zz", "answer": "Down"}, "no item has the id 'zz'"),
        ({"id": "b", "answer": "Sideways"}, "'Sideways' is not one of the options"),
        ({"id": "b", "answer": "Down", "digest": "0" * 16}, "has changed since this row"),
        ({"id": "b", "choices": ["Left", "Right"]}, "'Up' is not one of the options"),
        ({"id": "b", "drop": "maybe"}, "write yes"),
        ({"id": "b", "anwser": "Down"}, "Did you mean 'answer'"),
        ({"id": "a", "answer": "Not at all"}, "row 2 changes the same item"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_applied(imported, tmp_path, cli, row, message):
    write_sheet(tmp_path / "errata.csv", [{"id": "a", "answer": "Down"}, row])
    finished = cli("fix", imported, tmp_path / "errata.csv")
    assert finished.status == 2
    assert all(part in finished.err for part in ("errata.csv", "row 3", message))
    assert (answers(imported), earmark.list_corrections(imported)) == (UNTOUCHED, [])


def test_a_corrected_answer_follows_a_reworded_question(published, imported):
    earmark.fix_item(imported, "a", {"answer": "Down"})
    published.write_text(published.read_text().replace("pitch a", "the tone"))
    item = earmark.import_benchmark(published, imported)[0]
    assert (item.question, item.answer) == ("How does the tone move?", "Down")


def test_corrections_made_before_the_audio_arrived_still_apply(published, tmp_path):
    audio = published.parent / "audio"
    audio.rename(tmp_path / "later")
    folder = earmark.import_benchmark(published, tmp_path / "bench").root
    earmark.fix_item(folder, "a", {"answer": "Down"})
    earmark.fix_item(folder, "b", drop=True)
    (tmp_path / "later").rename(audio)
    assert answers(earmark.import_benchmark(published, folder)) == {
        "a": "Down",
        "c": "Up",
        "d": "Up",
    }


def test_published_files_cannot_be_fixed_in_place(published):
    with pytest.raises(earmark.InputError, match="earmark import"):
        earmark.fix_item(published, "a", drop=True)


def test_qa_never_overwrites_an_errata_sheet(imported, tmp_path, cli):
    (tmp_path / "errata.csv").write_text("hours of work")
    assert cli("qa", imported, "--errata", tmp_path / "errata.csv").status == 2
    assert (tmp_path / "errata.csv").read_text() == "hours of work"


def test_an_import_keeps_the_clips_that_the_source_has_lost(published, imported):
    before = digests(earmark.open_benchmark(imported))
    shutil.rmtree(published.parent / "audio")
    assert digests(earmark.import_benchmark(published, imported)) == before
    assert len(list((imported / "audio").iterdir())) == 4


def test_an_import_from_another_source_is_refused(published, imported, tmp_path):
    other = shutil.copytree(published.parent, tmp_path / "other") / published.name
    other.write_text(other.read_text().replace("pitch", "tempo"))
    with pytest.raises(earmark.InputError, match="imported from another source"):
        earmark.import_benchmark(other, imported)
    assert item_of(imported, "a").question == "How does pitch a move?"
