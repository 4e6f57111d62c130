"""Two people work on one benchmark folder in real git."""

import subprocess

import pytest

import earmark
from tests.support import needs
from tests.support.corpora import build, digests, label_manifest, write_noise
from tests.support.curation import answers, wrong_option

pytestmark = pytest.mark.slow


def git(folder, *words):
    options = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    options += ["-c", "pull.rebase=false", "-c", "core.autocrlf=true"]
    command = [needs.program("git"), *options, *map(str, words)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "work")


@pytest.fixture
def clones(tmp_path):
    """Two copies of a project, each with its manifest, its recordings and its built folder."""
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    manifest = label_manifest(ours, review="none")
    manifest.write_text(f"{manifest.read_text()}    balance: none\n")
    build(manifest)
    git(ours, "init", "-b", "main")
    commit(ours)
    git(tmp_path, "clone", ours, theirs)
    return ours, theirs


def rebuilt(project):
    return build(project / "manifest.yaml")


def test_git_holds_no_local_path_and_a_build_changes_no_file_in_it(clones, tmp_path):
    ours, theirs = clones
    names = git(ours, "ls-files", "bench").split()
    assert [name for name in names if str(tmp_path) in (ours / name).read_text()] == []
    assert digests(rebuilt(theirs)) == digests(rebuilt(ours))
    assert git(theirs, "status", "--porcelain") == ""


def test_decisions_of_two_branches_are_merged_although_both_have_built(clones):
    ours, theirs = clones
    first, second, *_ = rebuilt(ours).items
    earmark.fix_item(ours / "bench", first.id, {"answer": wrong_option(first)})
    earmark.fix_item(theirs / "bench", first.id, {"question": "Where?"})  # before any build there
    earmark.fix_item(theirs / "bench", second.id, drop=True)
    for project in clones:
        rebuilt(project)
        commit(project)
    git(ours, "pull", theirs)
    for merged in (earmark.open_benchmark(ours / "bench"), rebuilt(ours)):
        assert (merged[0].answer, merged[0].question) == (wrong_option(first), "Where?")
        assert second.id not in answers(merged)


def test_two_corrections_of_one_field_hold_the_item_back(clones):
    ours, theirs = clones
    item = rebuilt(ours)[0]
    for project, question in zip(clones, ("Ours?", "Theirs?"), strict=True):
        earmark.fix_item(project / "bench", item.id, {"question": question})
        commit(project)
    git(ours, "pull", theirs)
    assert item.id not in answers(ours / "bench")
    earmark.confirm_correction(ours / "bench", "all")
    assert earmark.open_benchmark(ours / "bench")[0].question == "Theirs?"


def test_two_branches_that_both_added_recordings_merge_and_ask_for_a_build(clones):
    ours, theirs = clones
    before = rebuilt(ours)
    earmark.fix_item(before, before[0].id, drop=True)
    added = {}
    for project, label in zip(clones, ("park", "tram"), strict=True):
        for number in range(4):
            write_noise(project / f"scenes/{label}/new-{number}.wav", 0.3)
        added |= digests(rebuilt(project))
        commit(project)
    git(ours, "pull", theirs)
    with pytest.raises(earmark.InputError, match="Git has merged two versions"):
        earmark.open_benchmark(ours / "bench")
    del added[before[0].id]
    assert digests(rebuilt(ours)) == added
