"""The marks on the `browse` page, in the real Chromium."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

import earmark
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet
from tests.support.curation import answers, item_of

pytestmark = pytest.mark.slow


@dataclass
class Tab:
    """A tab in which every benchmark is opened at one address."""

    page: Page
    address: Path

    def open(self, benchmark):
        self.page.goto(earmark.browse_benchmark(benchmark, self.address).as_uri())
        self.page.wait_for_selector(".card")

    def card(self, id_):
        return self.page.locator(".card", has=self.page.get_by_text(id_, exact=True))

    def control(self, id_, name):
        return self.card(id_).locator(f"[name={name}]")

    def download(self):
        with self.page.expect_download() as download:
            self.page.click("#download")
        download.value.save_as(path := self.address.with_name("errata.csv"))
        return path

    def sheet(self):
        """By id, what the next sheet asks for."""
        if self.page.is_disabled("#download"):
            return {}
        rows = read_table(self.download(), ["id"]).rows
        return {row["id"]: "drop" if row["drop"] else row["answer"] for row in rows}

    def doubtful(self):
        cards = self.page.locator(".card", has_text="needs another look")
        return cards.locator("header code").all_inner_texts()


@pytest.fixture
def tab(page, tmp_path):
    return Tab(page, tmp_path / "page.html")


def imported(folder, name="sounds", ids=("q1", "q2", "q3"), **changes):
    """Import a table into `folder`, or import it again with other cells for its first row."""
    rows = [
        {"id": id_, "question": f"What is {id_}?", "choices": "Rain|Wind|1/2", "answer": "Rain"}
        for id_ in ids
    ]
    write_sheet(source := folder / f"{name}.csv", [rows[0] | changes, *rows[1:]])
    return earmark.import_benchmark(source, folder / name).root


@pytest.fixture
def bench(tmp_path, tab):
    tab.open(root := imported(tmp_path))
    return root


def undo_all(benchmark):
    for correction in earmark.list_corrections(benchmark):
        earmark.undo_correction(benchmark, correction.id)


def test_two_tabs_share_their_marks(bench, tab):
    other = Tab(tab.page.context.new_page(), tab.address)
    other.open(bench)
    tab.control("q1", "answer").select_option("Wind")
    other.control("q2", "drop").check()
    expect(other.control("q1", "answer")).to_have_value("Wind")
    other.control("q1", "reason").fill("Gusts.")
    expect(tab.control("q1", "reason")).to_have_value("Gusts.")
    assert tab.sheet() == other.sheet() == {"q1": "Wind", "q2": "drop"}
    tab.control("q2", "mark").uncheck()
    expect(other.control("q2", "mark")).not_to_be_checked()
    other.control("q3", "drop").check()
    tab.open(bench)
    assert tab.sheet() == {"q1": "Wind", "q3": "drop"}


@pytest.mark.parametrize("changed_by", ["fix", "import"])
def test_a_mark_on_a_changed_item_waits_for_another_look(bench, tab, tmp_path, changed_by):
    tab.control("q1", "answer").select_option("Wind")
    tab.control("q1", "reason").fill("Gusts.")
    tab.control("q2", "drop").check()
    if changed_by == "fix":
        earmark.fix_item(bench, "q1", {"question": "Which weather?"})
    else:
        imported(tmp_path, question="Which weather?")
    tab.open(bench)
    assert (tab.doubtful(), tab.sheet()) == (["q1"], {"q2": "drop"})
    tab.page.click("#look-again")
    expect(tab.page.locator(".card")).to_have_count(1)
    tab.control("q1", "keep").click()
    assert tab.doubtful() == []
    earmark.fix_benchmark(bench, tab.download())
    assert answers(bench) == {"q1": "Wind", "q3": "Rain"}
    assert "Gusts." in [each.reason for each in earmark.list_corrections(bench)]


def test_a_mark_whose_answer_is_gone_cannot_just_be_kept(bench, tab):
    tab.control("q1", "answer").select_option("Wind")
    earmark.fix_item(bench, "q1", {"choices": "Rain|Storm"})
    tab.open(bench)
    assert "“Wind” is no longer an option" in tab.card("q1").inner_text()
    assert (tab.control("q1", "keep").count(), tab.sheet()) == (0, {})


@pytest.mark.parametrize("is_opened_between", [True, False])
def test_an_applied_mark_is_finished_although_it_is_undone(bench, tab, is_opened_between):
    tab.control("q1", "answer").select_option("Wind")
    tab.control("q2", "drop").check()
    earmark.fix_benchmark(bench, tab.download())
    tab.control("q3", "drop").check()
    if is_opened_between:
        tab.open(bench)
    undo_all(bench)
    tab.open(bench)
    assert (tab.doubtful(), tab.sheet()) == ([], {"q3": "drop"})
    tab.control("q1", "answer").select_option("Wind")
    tab.open(bench)
    assert tab.sheet() == {"q1": "Wind", "q3": "drop"}


def test_a_mark_outlasts_another_persons_drop(bench, tab):
    tab.control("q1", "answer").select_option("Wind")
    earmark.fix_item(bench, "q1", drop=True)
    tab.open(bench)
    assert (tab.sheet(), tab.page.inner_text("#absent-marks")[-1]) == ({}, "1")
    undo_all(bench)
    tab.open(bench)
    assert tab.sheet() == {"q1": "Wind"}


def test_a_mark_follows_its_item_to_a_new_id(bench, tab, tmp_path):
    tab.control("q1", "drop").check()
    tab.open(imported(tmp_path, id="first"))
    assert (tab.doubtful(), tab.sheet()) == (["first"], {})


@pytest.mark.parametrize(
    "other", [{"name": "noises"}, {"question": "Who sings?"}], ids=["same items", "same name"]
)
def test_another_benchmark_at_the_address_has_its_own_marks(bench, tab, tmp_path, other):
    tab.control("q1", "answer").select_option("Wind")
    (tmp_path / "other").mkdir()
    tab.open(imported(tmp_path / "other", **other))
    assert (tab.doubtful(), tab.sheet()) == ([], {})
    tab.control("q1", "drop").check()
    tab.page.once("dialog", lambda dialog: dialog.accept())
    tab.page.click("#forget")
    assert tab.sheet() == {}
    tab.open(bench)
    assert tab.sheet() == {"q1": "Wind"}


def test_marks_follow_a_folder_that_is_moved(bench, tab, tmp_path):
    tab.control("q1", "drop").check()
    tab.open(shutil.move(bench, tmp_path / "moved"))
    assert tab.sheet() == {"q1": "drop"}


def test_the_pages_sheet_survives_a_spreadsheet(tab, tmp_path):
    tab.open(bench := imported(tmp_path, ids=["007", "q2"]))
    tab.control("007", "answer").select_option("1/2")
    assert tab.sheet() == {"'007": "'1/2"}
    earmark.fix_benchmark(bench, tab.download())
    assert answers(bench)["007"] == "1/2"


def test_without_storage_the_marks_last_while_the_page_is_open(bench, tab):
    tab.page.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('off'); } })"
    )
    tab.open(bench)
    tab.control("q1", "drop").check()
    assert (tab.sheet(), tab.page.evaluate("onbeforeunload()")) == ({"q1": "drop"}, True)


def test_the_marks_that_5d06800_stored_are_taken_over_once(tab, tmp_path):
    ids = ["open", "changed", "applied", "undone"]
    tab.open(bench := imported(tmp_path, ids=ids))
    digests = {id_: item_of(bench, id_).digest[:16] for id_ in ids}
    stored = {
        f"{id_} {digest}": {"id": id_, "answer": "Wind", "drop": "", "reason": "", "digest": digest}
        for id_, digest in digests.items()
    }
    tab.page.evaluate(
        "(marks) => localStorage.setItem(`earmark errata ${location.pathname}`, marks)",
        json.dumps(stored),
    )
    earmark.fix_item(bench, "undone", {"answer": "Wind"})
    undo_all(bench)
    earmark.fix_item(bench, "applied", {"answer": "Wind"})
    earmark.fix_item(bench, "changed", {"question": "Which weather?"})
    tab.open(imported(tmp_path, "noises", ids))
    tab.open(bench)
    assert (tab.doubtful(), tab.sheet()) == (["changed", "undone"], {"open": "Wind"})
    for id_ in ("open", "changed", "undone"):
        tab.control(id_, "mark").uncheck()
    tab.open(bench)
    assert (tab.doubtful(), tab.sheet()) == ([], {})
