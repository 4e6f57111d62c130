"""The manual's links lead somewhere, and its commands exist. `test_manual.py` runs them."""

import inspect
import re
import tomllib

import pytest
import typer

import earmark
from earmark.cli import app
from scripts import reference
from tests.support.manual import ROOT, commands_in, is_shown_by, steps_in

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    """The file and the anchor of each link within the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in links_in(page):
        assert path.exists()
        assert not anchor or anchor in anchors_in(path), (path, anchor)


def test_the_index_or_a_guide_lists_every_page():
    lists = {page for page in PAGES if page.name == "README.md"}
    assert set(PAGES) - {path for page in lists for path, _ in links_in(page)} <= {PAGES[0]}


def test_pages_that_the_source_names_exist():
    files = [*ROOT.glob("earmark/**/*.py"), *ROOT.glob("earmark/**/*.yaml")]
    text = "".join(
        path.read_text(encoding="utf-8") for path in [*files, *ROOT.glob("manifests/*.*")]
    )
    assert [
        name for name in re.findall(r"docs/[\w/-]+\.md", text) if not (ROOT / name).exists()
    ] == []


@each_page
def test_files_that_a_page_names_exist(page):
    text = page.read_text(encoding="utf-8")
    names = re.findall(r"[` ]((?:earmark|tests|benchmarks|examples)/[\w/]+\.\w+)", text)
    assert [name for name in names if not (ROOT / name).exists()] == []


@each_page
def test_commands_and_flags_exist(page):
    for words in commands_in(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)} <= flags


def test_a_test_follows_every_page_that_has_commands():
    tests = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    followed = set(re.findall(r'follow\(\s*"([\w/.-]+)"', tests))
    assert followed == {page.relative_to(ROOT).as_posix() for page in PAGES if commands_in(page)}


@pytest.mark.parametrize("columns", ["40", "200"])
def test_the_reference_is_up_to_date(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    stored = {path: path.read_text(encoding="utf-8") for path in reference.FOLDER.iterdir()}
    assert stored == reference.pages(), "docs/reference is stale. Run `make reference`."


def test_the_reference_has_every_command():
    page = (reference.FOLDER / "commands.md").read_text(encoding="utf-8")
    assert set(re.findall(r"### `([\w-]+)", page)) == set(typer.main.get_command(app).commands)


def test_the_reference_has_every_public_function_and_class():
    page = (reference.FOLDER / "functions.md").read_text(encoding="utf-8")
    names = [name for name in earmark.__all__ if not inspect.ismodule(getattr(earmark, name))]
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_changelog_begins_with_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.findall(r"^## (\S+)", changelog, re.MULTILINE)[0] == version


def test_output_is_read_from_below_a_prompt(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```console\n$ earmark a  # why\n$ earmark b \\\n  --flag\n...\n  asc  8\n```\nProse.\n"
        "```sh\nearmark c > out.json\npip install .\n```\n"
    )
    assert steps_in(page) == [(["a"], []), (["b", "--flag"], ["...", "  asc  8"]), (["c"], [])]


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        (["Built.", "asc 8", "mc 2"], True),
        (["...", "asc 8", "..."], True),
        (["...", "asc 9", "..."], False),
        (["...", "asc", "..."], False),
        (["Built.", "mc 2"], False),
        (["...", "asc 8"], False),
        (["...", "mc 2", "...", "asc 8", "..."], False),
    ],
)
def test_shown_output_is_compared_line_by_line(shown, matches):
    assert is_shown_by(shown, "Built.\n\n  asc  8\n  mc   2\n") == matches
