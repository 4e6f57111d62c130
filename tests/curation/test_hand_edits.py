import pytest

import earmark
from tests.support.corpora import build, digests
from tests.support.curation import answers, edit_by_hand, wrong_option


def test_no_command_passes_over_a_hand_edit(manifest, built, tmp_path, cli):
    item = built.items[0]
    edit_by_hand(built.root, item.id, answer=wrong_option(item))
    for command in (
        ("build", manifest, "-o", built.root),
        ("verify", built.root),
        ("release", built.root, "--version", "1", "--force", "-o", tmp_path / "v1"),
        ("select", built.root, "--limit", 2, "-o", tmp_path / "few"),
        ("fix", built.root, "--id", item.id, "--drop"),
    ):
        finished = cli(*command)
        assert finished.status != 0, command
        assert "--adopt" in finished.out + finished.err, command
    assert answers(built.root)[item.id] == wrong_option(item)


def test_adopted_edits_survive_a_build(manifest, built):
    first, second = built.items[:2]
    edit_by_hand(built.root, first.id, answer=wrong_option(first))
    edit_by_hand(built.root, second.id)
    assert len(earmark.adopt_hand_edits(built.root).corrections) == 2
    rebuilt = answers(build(manifest))
    assert (rebuilt[first.id], second.id in rebuilt) == (wrong_option(first), False)
    assert earmark.verify_benchmark(built.root).differences == ()


def test_an_import_waits_until_the_edits_are_adopted(published, imported):
    edit_by_hand(imported, "a", question="Which way?")
    with pytest.raises(earmark.InputError, match="--adopt"):
        earmark.import_benchmark(published, imported)
    earmark.adopt_hand_edits(imported)
    assert earmark.import_benchmark(published, imported).items[0].question == "Which way?"


def test_discarding_restores_the_items(built):
    edit_by_hand(built.root, built.items[0].id, question="Which way?")
    earmark.discard_hand_edits(built.root)
    assert digests(earmark.open_benchmark(built.root)) == digests(built)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"answer": "Sideways"}, "not one of the options"),
        ({"group": "other"}, "group cannot be corrected"),
    ],
)
def test_an_edit_that_cannot_be_kept_is_named_and_left_in_place(imported, changes, message):
    edit_by_hand(imported, "a", **changes)
    edited = (imported / "items.jsonl").read_text()
    with pytest.raises(earmark.InputError, match=f"a: .*{message}"):
        earmark.adopt_hand_edits(imported)
    assert (imported / "items.jsonl").read_text() == edited


def test_edits_are_noticed_in_a_folder_that_has_no_uncorrected_items(manifest, built):
    """The first release wrote such folders."""
    for name in ("uncorrected.jsonl", ".earmark-written.json"):
        (built.root / name).unlink()
    item = built.items[0]
    edit_by_hand(built.root, item.id, answer=wrong_option(item))
    with pytest.raises(earmark.InputError, match="--adopt"):
        build(manifest)
    earmark.adopt_hand_edits(built.root)
    assert answers(build(manifest))[item.id] == wrong_option(item)
