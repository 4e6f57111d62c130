"""A decision follows what it was about. When that is unclear, its item is held back."""

import csv

import pytest

import earmark
from tests.support.corpora import build, digests, write_noise
from tests.support.curation import answers, item_of, wrong_option
from tests.support.releases import released

HEADER = ("audio", "question", "choices", "answer")


def imported_rows(folder, rows, header=HEADER):
    """Import these rows, as the table in that folder. Each `.wav` among them becomes a file."""
    for name in {cell for row in rows for cell in row if cell.endswith(".wav")}:
        if not (folder / name).exists():
            write_noise(folder / name, 0.1)
    with (folder / "q.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return earmark.import_benchmark(folder / "q.csv", folder / "bench")


def row(audio, question, answer="x"):
    return audio, question, "x|y|z", answer


def questions(benchmark):
    return [item.question for item in earmark.open_benchmark(benchmark)]


def states(benchmark):
    return [each.state for each in earmark.list_corrections(benchmark)]


def with_setting(manifest, line):
    manifest.write_text(f"{manifest.read_text()}    {line}\n")


def test_a_corrected_answer_outlives_a_new_wording_of_the_question(manifest, built, tmp_path):
    item = built.items[0]
    earmark.fix_item(built, item.id, {"answer": wrong_option(item)})
    v1 = released(built.root, tmp_path / "v1", "1")
    with_setting(manifest, "question: Where are we?")
    after = item_of(build(manifest), item.id)
    assert (after.question, after.answer) == ("Where are we?", wrong_option(item))
    card = (released(built.root, tmp_path / "v2", "2", previous=v1) / "README.md").read_text()
    assert "taken back" not in card


@pytest.mark.parametrize("piece", [0, -1])
def test_decisions_follow_a_joined_clip_whose_recording_is_renamed(manifest, built, piece):
    dropped, corrected = built.items[:2]
    earmark.fix_item(built, dropped.id, drop=True)
    earmark.fix_item(built, corrected.id, {"answer": wrong_option(corrected)})
    before = sorted(digests(earmark.open_benchmark(built.root)).values())
    for item in (dropped, corrected):
        path = manifest.parent / "scenes" / item.audio[0].sources[piece]
        path.rename(path.with_name(f"new-{path.name}"))
    assert sorted(digests(build(manifest)).values()) == before
    assert states(built.root) == ["applied", "applied"]


def test_a_drop_stays_with_its_row_in_a_table_without_ids(tmp_path):
    rows = [row("a.wav", "One?"), row("b.wav", "Private?"), row("c.wav", "Three?")]
    bench = imported_rows(tmp_path, rows).root
    earmark.fix_item(bench, "row-3", drop=True)
    assert questions(imported_rows(tmp_path, [row("c.wav", "New?"), *rows])) == [
        *("New?", "One?", "Three?")
    ]
    assert [(each.item, each.state) for each in earmark.list_corrections(bench)] == [
        ("row-4", "applied")
    ]
    del rows[1]
    assert questions(imported_rows(tmp_path, rows)) == ["One?", "Three?"]
    assert states(bench) == ["no item"]


def test_other_questions_on_the_same_clip_are_not_taken_for_the_dropped_one(tmp_path):
    rows = [row("a.wav", "One?"), row("a.wav", "Two?"), row("a.wav", "Three?")]
    bench = imported_rows(tmp_path, rows).root
    earmark.fix_item(bench, "row-2", drop=True)
    earmark.fix_item(bench, "row-3", {"question": "The second?"})
    kept = ["The second?", "Three?"]
    assert questions(earmark.select_items(bench, tmp_path / "all")) == kept
    release = released(bench, tmp_path / "v1")
    assert questions(earmark.import_benchmark(release, tmp_path / "theirs")) == kept
    assert questions(imported_rows(tmp_path, rows[1:])) == kept


@pytest.mark.parametrize(("deleted", "left"), [("a", ["b"]), ("b", [])])
def test_a_dropped_duplicate_is_told_from_its_twin(tmp_path, deleted, left):
    rows = {id_: (id_, *row("a.wav", "One?")) for id_ in "ab"}
    bench = imported_rows(tmp_path, list(rows.values()), ("id", *HEADER)).root
    earmark.fix_item(bench, "a", drop=True)
    assert list(answers(bench)) == ["b"]
    del rows[deleted]
    assert list(answers(imported_rows(tmp_path, list(rows.values()), ("id", *HEADER)))) == left


def test_a_correction_that_the_source_took_over_does_not_override_a_newer_one(tmp_path):
    bench = imported_rows(tmp_path, [row("a.wav", "One?", "x")]).root
    earmark.fix_item(bench, "row-2", {"answer": "y"})
    imported_rows(tmp_path, [row("a.wav", "One?", "y")])
    earmark.fix_item(bench, "row-2", {"answer": "x"})
    assert answers(bench) == {"row-2": "x"}
    assert answers(imported_rows(tmp_path, [row("a.wav", "One?", "x")])) == {"row-2": "x"}


@pytest.fixture
def held(tmp_path):
    """The answer of row-2 was corrected from x to y, and then its source changed it to z."""
    rows = [row("a.wav", "One?", "x"), row("b.wav", "Two?")]
    bench = imported_rows(tmp_path, rows).root
    (bench / "review.yaml").write_text("review: none\n")
    earmark.fix_item(bench, "row-2", {"answer": "y"})
    imported_rows(tmp_path, [row("a.wav", "One?", "z"), rows[1]])
    return bench


def test_a_held_item_is_in_nothing_and_each_command_exits_with_1(held, tmp_path, cli):
    (correction,) = earmark.list_corrections(held)
    assert correction.state == "unclear"
    outputs = {
        "bench": ("import", tmp_path / "q.csv"),
        "export": ("export", held, "--format", "table"),
        "selection": ("select", held),
        "varied": ("vary", held, "--by", "snr_db=10", "--force"),
        "release": ("release", held, "--version", "1", "--force"),
        "run": ("eval", held, "--model", "first"),
    }
    for name, command in outputs.items():
        finished = cli(*command, "-o", tmp_path / name)
        assert finished.status == 1, name
        assert all(text in finished.err for text in ("row-2", correction.id, "--confirm")), name
        if name != "run":
            path = tmp_path / name / ("questions.json" if name == "export" else "")
            assert set(questions(path)) == {"Two?"}, name
    assert [line.id for line in earmark.open_run(tmp_path / "run").replies()] == ["row-3"]
    assert cli("release", held, "--version", "1", "-o", tmp_path / "unforced").status == 1
    assert not (tmp_path / "unforced").exists()


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        (("--confirm", "ID"), "y"),
        (("--confirm", "all"), "y"),
        (("--undo", "ID"), "z"),
        (("--id", "row-2", "--set", "answer=x"), "x"),
        (("--id", "row-2", "--drop"), None),
    ],
)
def test_one_fix_settles_a_held_item(held, tmp_path, cli, words, answer):
    (correction,) = earmark.list_corrections(held)
    assert cli("fix", held, *(correction.id if w == "ID" else w for w in words)).status == 0
    assert cli("import", tmp_path / "q.csv", "-o", held).status == 0
    assert answers(held).get("row-2") == answer


def test_setting_the_sources_own_value_names_the_command_that_keeps_it(held):
    with pytest.raises(earmark.InputError, match=f"--undo {earmark.list_corrections(held)[0].id}"):
        earmark.fix_item(held, "row-2", {"answer": "z"})


def test_a_build_that_holds_an_item_back_says_so_every_time(manifest, built, cli):
    earmark.fix_item(built, built.items[0].id, {"question": "Which place?"})
    with_setting(manifest, "question: Where are we?")
    for _ in range(2):
        finished = cli("build", manifest, "-o", built.root)
        assert (finished.status, built.items[0].id in finished.err) == (1, True)
    assert built.items[0].id not in answers(built.root)


def test_a_drop_that_may_be_about_two_items_holds_both_until_one_is_named(tmp_path):
    bench = imported_rows(tmp_path, [row("a.wav", "Private?"), row("b.wav", "Two?")]).root
    (drop,) = earmark.fix_item(bench, "row-2", drop=True).corrections
    rows = [row("a.wav", "New?"), row("a.wav", "Still private?"), row("b.wav", "Two?")]
    assert questions(imported_rows(tmp_path, rows)) == ["Two?"]
    with pytest.raises(earmark.InputError, match="row-2 or row-3"):
        earmark.confirm_correction(bench, drop.id)
    earmark.confirm_correction(bench, drop.id, item_id="row-3")
    assert questions(bench) == ["New?", "Two?"]


def test_an_answer_that_is_no_option_any_more_cannot_be_confirmed(tmp_path):
    bench = imported_rows(tmp_path, [row("a.wav", "One?")]).root
    earmark.fix_item(bench, "row-2", {"answer": "z"})
    imported_rows(tmp_path, [("a.wav", "One?", "x|y", "x")])
    with pytest.raises(earmark.InputError, match="not be among the options"):
        earmark.confirm_correction(bench, "all")
    earmark.fix_item(bench, "row-2", {"answer": "y"})
    assert answers(bench) == {"row-2": "y"}


def test_a_dropped_clip_is_held_back_when_its_file_and_its_rate_change_at_once(manifest, built):
    item = built.items[0]
    earmark.fix_item(built, item.id, drop=True)
    path = manifest.parent / "scenes" / item.audio[0].sources[0]
    path.rename(path.with_name("new.wav"))
    with_setting(manifest, "rate_hz: 8000")
    assert len(build(manifest)) == len(built) - 1
    assert states(built.root) == ["unclear"]


def test_a_tag_that_repeats_the_answer_follows_it_and_its_undoing(built):
    item = built.items[0]
    (correction,) = earmark.fix_item(built, item.id, {"answer": wrong_option(item)}).corrections
    assert item_of(built.root, item.id).tags["scene"] == wrong_option(item)
    earmark.undo_correction(built, correction.id)
    assert item_of(built.root, item.id) == item


def test_a_tag_follows_an_answer_that_words_it_differently_and_other_tags_stay(tmp_path):
    options = "Street with traffic|Urban park"
    rows = [
        ("a.wav", "Where?", options, "Street with traffic", "street_traffic", "Lyon"),
        ("b.wav", "Where?", options, "Urban park", "park", "Oslo"),
    ]
    bench = imported_rows(tmp_path, rows, (*HEADER, "scene", "city")).root
    earmark.fix_item(bench, "row-3", {"answer": "Street with traffic"})
    assert item_of(bench, "row-3").tags == {"scene": "street_traffic", "city": "Oslo"}


def test_variants_follow_their_original_but_not_the_other_way_round(imported, tmp_path):
    noisy = earmark.vary_benchmark(imported, tmp_path / "noisy", {"snr_db": [0]}, force=True).root
    (correction,) = earmark.fix_item(noisy, "a", {"answer": "Down"}).corrections
    earmark.fix_item(noisy, "b", drop=True)
    earmark.fix_item(noisy, "c--snr_db_0", drop=True)
    expected = {"a": "Down", "a--snr_db_0": "Down", "c": "Up", "d": "Up", "d--snr_db_0": "Up"}
    assert answers(noisy) == expected
    again = earmark.vary_benchmark(imported, noisy, {"snr_db": [0]}, force=True, seed=1)
    assert answers(again) == expected
    earmark.undo_correction(noisy, correction.id)
    assert answers(noisy)["a--snr_db_0"] == "Up"


@pytest.mark.parametrize("through", ["folder", "selection", "release"])
def test_a_merge_leaves_out_what_one_parent_dropped(imported, tmp_path, through):
    older = earmark.select_items(imported, tmp_path / "older").root
    earmark.fix_item(imported, "a", drop=True)
    newer = {
        "folder": lambda: imported,
        "selection": lambda: earmark.select_items(imported, tmp_path / "few", ids=["b"]).root,
        "release": lambda: released(imported, tmp_path / "v1"),
    }[through]()
    assert sorted(answers(earmark.merge_benchmarks([older, newer], tmp_path / "both"))) == [*"bcd"]


def test_a_selection_keeps_its_own_corrections_and_follows_its_parents(imported, tmp_path):
    (parents,) = earmark.fix_item(imported, "b", {"answer": "Down"}).corrections
    selection = earmark.select_items(imported, tmp_path / "all").root
    earmark.fix_item(selection, "a", {"answer": "Down"})
    earmark.fix_item(imported, "a", {"question": "Which way?"})
    earmark.undo_correction(imported, parents.id)
    earmark.select_items(imported, selection)
    assert (item_of(selection, "a").question, answers(selection)["a"]) == ("Which way?", "Down")
    assert answers(selection)["b"] == "Up"


def test_an_object_that_was_opened_before_a_drop_does_not_bring_the_item_back(imported, tmp_path):
    opened = earmark.open_benchmark(imported)
    earmark.fix_item(opened, "a", drop=True)
    earmark.export_benchmark(opened, "mmar", tmp_path / "export")
    earmark.select_items(opened, tmp_path / "selection")
    released(opened, tmp_path / "release")
    for name in ("export", "selection", "release"):
        assert list(answers(tmp_path / name)) == [*"bcd"]
    assert len(earmark.evaluate_model(opened, "first", tmp_path / "run").replies()) == 3
